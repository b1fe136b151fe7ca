//! The real binary as others reach it: identity modes, limits, telemetry and stopping.

#![cfg(test)]
#![cfg(unix)]

mod client;
mod jwt;
mod limits;
mod operations;
#[path = "../program/mod.rs"]
mod program;
mod proxy;
mod public;
mod scene;
mod tokens;
