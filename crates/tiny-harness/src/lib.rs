//! Turns a model, MCP tools and a folder of documents into an agent that people can trust with
//! writes.

mod agent;
#[doc(hidden)]
pub mod cli;
mod config;
mod error;

pub use agent::Agent;
pub use config::Config;
pub use error::Error;
