//! The workbench: golden sets, profile comparison and replay, on the kernel with no listener.
//!
//! [`evaluate`] plays the [`Case`]s of a suite under a [`Profile`], and a [`Report`] compares
//! several such runs. A [`Recording`] is a stored task, which can be [`replay`]ed or turned into a
//! case. Nothing here runs a write, or leaves anything in a store.

mod eval;
mod golden;
mod profile;
mod recording;
mod replay;
mod report;
mod story;
mod suite;

pub use self::{
    eval::{Options, evaluate},
    golden::Golden,
    profile::Profile,
    recording::Recording,
    replay::{Change, Divergence, Line, Replay, replay},
    report::{CaseResult, ProfileResult, Report, Spread, TurnResult},
    story::{Called, Drawn, Story},
    suite::{Case, SuiteFile},
};
