//! Turns a model, MCP tools and a folder of documents into an agent that people can trust with
//! writes. This is the library behind the `tiny-harness` command.
//!
//! ```no_run
//! use tiny_harness::{Agent, Tool};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Order {
//!     /// Such as "oak stool".
//!     product: String,
//! }
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let order = Tool::write("order", "Order a product", async |order: Order| {
//!     Ok::<_, String>(format!("Ordered {}", order.product))
//! });
//! let agent = Agent::builder().name("Shop").tool(order).start().await?;
//!
//! let app = axum::Router::new().nest("/agent", agent.router());
//! tiny_harness::serve(tokio::net::TcpListener::bind("127.0.0.1:3000").await?, app, std::future::pending()).await?;
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]

mod agent;
mod builder;
#[doc(hidden)]
pub mod cli;
mod config;
mod error;
mod tool;
mod toolset;

/// For implementing the [`ports`].
pub use async_trait::async_trait;
/// Tasks and their parts, for using [`Agent::harness`].
pub use kernel;
/// What an agent needs from the world. Each can be supplied to a [`Builder`].
pub use kernel::ports;
/// In-memory adapters for your tests.
pub use kernel::testing;
pub use knowledge::isolate_pdf_reading;
pub use server::serve;

pub use self::{agent::Agent, builder::Builder, config::Config, error::Error, tool::Tool};
