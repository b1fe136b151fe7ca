//! The adapters, against aimock and against a server that misbehaves to order.

#![allow(clippy::unwrap_used, reason = "a failed step should fail its test")]

mod aimock;
mod built_in;
mod calls;
mod config;
mod embeddings;
mod failures;
mod live;
mod reasoning;
mod requests;
mod scene;
mod schemas;
