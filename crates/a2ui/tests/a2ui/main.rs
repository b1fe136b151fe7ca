//! The crate through its public API, beside Ajv and `@a2ui/web_core`.
#![cfg(test)]

mod cards;
mod draft;
mod emit;
mod expressions;
mod oracle;
#[path = "../peers/mod.rs"]
mod peers;
mod schemas;
mod support;
mod surfaces;
mod views;
