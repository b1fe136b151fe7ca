//! What a person does in the TUI, through a real pseudo-terminal and against the real binary.

#![cfg(test)]
#![cfg(unix)]

mod access;
mod cards;
mod conversation;
#[path = "../program/mod.rs"]
mod program;
mod scene;
mod send;
mod terminal;
