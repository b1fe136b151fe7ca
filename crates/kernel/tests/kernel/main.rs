//! The kernel on in-memory adapters and a paused clock.

#![cfg(test)]

mod cards;
mod commands;
mod conversation;
mod crashes;
mod gate;
mod memory;
mod scene;
mod sub_tasks;
mod turn;
mod watchers;
