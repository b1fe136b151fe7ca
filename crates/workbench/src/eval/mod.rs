//! Running the cases of a suite under one profile.

mod fence;
mod judge;
mod play;
mod stage;

use std::num::NonZero;

use futures::StreamExt;

use crate::{Case, CaseResult, Profile, ProfileResult};

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// The profile's model answers also where a case has a script.
    pub live: bool,
    /// How many cases run at once.
    pub jobs: NonZero<usize>,
}

/// Plays every case, and calls `on_result` as each one ends. No write is ever run.
pub async fn evaluate(
    profile: &Profile,
    cases: &[Case],
    options: Options,
    mut on_result: impl FnMut(&CaseResult),
) -> ProfileResult {
    let play = |(at, case): (usize, _)| async move {
        (at, play::play(profile, case, !options.live && case.is_scripted()).await)
    };
    let running = futures::stream::iter(cases.iter().enumerate()).map(play);
    let ended = running.buffer_unordered(options.jobs.get()).inspect(|(_, it)| on_result(it));
    let mut results: Vec<_> = ended.collect().await;
    results.sort_by_key(|(at, _)| *at);
    ProfileResult::new(profile, results.into_iter().map(|(_, result)| result).collect())
}
