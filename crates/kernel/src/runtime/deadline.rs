//! The time that a turn may take. Its owner watches it, so that a turn spawns nothing.

use std::{pin::Pin, sync::Arc};

use tokio::time::{Sleep, sleep};

use super::owners::Owners;
use crate::decide::Command;

pub(super) struct Deadline {
    turn: u32,
    timer: Pin<Box<Sleep>>,
    /// Counts the turn as running.
    _ticket: Arc<()>,
}

impl Deadline {
    pub(super) fn start(owners: &Owners, turn: u32) -> Self {
        let timer = Box::pin(sleep(owners.setup.limits().turn_deadline.0));
        Self { turn, timer, _ticket: owners.turn_ticket.clone() }
    }

    /// Resolves once, when `deadline` passes.
    pub(super) async fn passing(deadline: &mut Option<Self>) -> Command {
        let Some(Self { turn, timer, .. }) = deadline else { return std::future::pending().await };
        timer.await;
        let passed = Command::DeadlinePassed { turn: *turn };
        *deadline = None;
        passed
    }
}
