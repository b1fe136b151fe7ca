//! Model providers behind the kernel's port, and the embedders that search may use.

mod built_in;
mod concession;
mod config;
mod connect;
mod embeddings;
mod endpoint;
mod failure;
mod frames;
mod model_free;
mod remote;
mod reply;
mod schema;
mod synthetic;
mod turns;
mod wire;

pub use config::{Api, Config, ENVIRONMENT, Environment, Provider};
pub use connect::{check, connect};
pub use embeddings::{EmbedderConfig, EmbeddingProvider, embedder};
pub use model_free::NO_MODEL_NOTICE;
