//! Model providers behind the kernel's port, and the embedders that search may use.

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

pub use config::{Api, Config, Environment, Provider};
pub use connect::{check, check_in, connect, connect_in};
pub use embeddings::{EmbedderConfig, EmbeddingProvider, embedder, embedder_in};
pub use model_free::NO_MODEL_NOTICE;
