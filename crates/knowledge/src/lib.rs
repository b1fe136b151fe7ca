//! Document ingestion and hybrid search behind the kernel's port.
//!
//! Each process searches an index in its own memory. The file on disk keeps only what is costly to
//! make again, text and vectors, so any number of processes can share it and none depends on it.

mod bm25;
mod cache;
mod config;
mod document;
mod embedding;
mod formats;
mod indexer;
mod library;
mod passages;
mod progress;
mod ranking;
mod reading;
mod shelf;
mod terms;
mod walk;
mod watch;

pub use config::{CollectionConfig, Config};
pub use formats::isolate_pdf_reading;
pub use library::Library;
pub use progress::{Progress, Stage};
pub use ranking::Ranking;
