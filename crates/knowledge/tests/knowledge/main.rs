//! The library, on real files in temporary folders.

#![allow(clippy::unwrap_used, reason = "a failed step should fail its test")]

mod access;
mod changes;
mod formats;
mod hybrid;
mod samples;
mod scene;
mod search;
