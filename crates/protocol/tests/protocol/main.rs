//! The wire types against the official Rust ones, and the client against servers on loopback.

#![cfg(test)]

mod client;
mod fuzz;
mod jsonrpc;
mod wire;
