//! The workbench on a small shop whose model and tools are scripted.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod eval;
mod golden;
mod races;
mod replay;
mod reports;
mod shop;
