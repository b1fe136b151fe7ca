//! Carrying a round's live deltas from the node that runs it to the nodes that watch it.
//!
//! The round's journal is a stream of bytes. A watching node asks for it from an offset, so a late
//! start and a lost piece are the same case. Nothing is sent while no other node has asked.

use std::{collections::HashSet, time::Duration};

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{Update, live::Live};
use crate::{
    NodeId, TaskId,
    ports::{Cluster, MAX_WHISPER_BYTES},
    task::{Phase, Task},
};

/// How long a snapshot waits for the text so far. Only an owner that has died takes this long.
const PATIENCE: Duration = Duration::from_millis(300);
const HEADER_BYTES: usize = 256;

/// One node's attempt at one round.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Attempt {
    owner: NodeId,
    round: u32,
}

/// The first line of a whisper.
#[derive(Debug, Serialize, Deserialize)]
enum Header {
    Follow {
        node: NodeId,
        attempt: Attempt,
        offset: usize,
    },
    Unfollow {
        node: NodeId,
    },
    /// The rest of the whisper is the journal from `offset`. There was no more if it `is_last`.
    Piece {
        attempt: Attempt,
        offset: usize,
        is_last: bool,
    },
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
enum Interest {
    #[default]
    None,
    Asked(Instant),
    Current,
}

#[derive(Default)]
pub(super) struct Relay {
    attempt: Option<Attempt>,
    /// How much of the attempt's journal has been sent, or else received.
    offset: usize,
    followers: HashSet<NodeId>,
    interest: Interest,
    /// The start of a line whose end has not come yet.
    partial: String,
}

/// A task's place in the cluster.
pub(super) struct Link<'a> {
    pub cluster: &'a dyn Cluster,
    pub node: NodeId,
    pub task: &'a Task,
}

impl Relay {
    /// Keeps in step with the task, and follows another node's round while that `is_wanted`.
    pub(super) fn track(&mut self, link: &Link, live: &mut Live, is_wanted: bool) -> Vec<Update> {
        let (task, mut updates) = (link.task, Vec::new());
        let runner = task.owner.filter(|_| task.phase() == Some(Phase::InRound));
        let attempt = runner.map(|owner| Attempt { owner, round: task.rounds });
        if !is_wanted && std::mem::take(&mut self.interest) != Interest::None {
            whisper(link.cluster, task.id, &Header::Unfollow { node: link.node }, "");
        }
        if attempt != self.attempt {
            // What is still shown belongs to an attempt that will never be committed.
            live.restart(&mut updates);
            live.journal = (runner == Some(link.node)).then(String::new);
            *self = Self { attempt, ..Self::default() };
        }
        if is_wanted && self.interest == Interest::None {
            self.ask(link, live);
        }
        updates
    }

    /// Until when a snapshot should wait for the text that another node has written so far.
    pub(super) fn awaited_until(&self) -> Option<Instant> {
        let Interest::Asked(at) = self.interest else { return None };
        Some(at + PATIENCE).filter(|until| *until > Instant::now())
    }

    /// Whispers may have been lost, so the next [`Self::track`] asks again.
    pub(super) fn doubt(&mut self) {
        self.interest = Interest::None;
    }

    /// Sends what the round has added, if any node follows it.
    pub(super) fn send(&mut self, link: &Link, live: &Live) {
        let length = live.journal.as_ref().map_or(self.offset, String::len);
        if length > self.offset && !self.followers.is_empty() {
            self.send_from(self.offset, link, live);
        }
        self.offset = length;
    }

    /// Takes another node's whisper, and returns what it shows.
    pub(super) fn hear(&mut self, whisper: &str, link: &Link, live: &mut Live) -> Vec<Update> {
        let (header, piece) = whisper.split_once('\n').unwrap_or((whisper, ""));
        let mut updates = Vec::new();
        match serde_json::from_str(header) {
            Ok(Header::Follow { node, attempt, offset }) if self.attempt == Some(attempt) => {
                self.followers.insert(node);
                self.send_from(offset, link, live);
            }
            Ok(Header::Unfollow { node }) => drop(self.followers.remove(&node)),
            Ok(Header::Piece { attempt, offset, is_last })
                if self.attempt == Some(attempt) && self.interest != Interest::None =>
            {
                let Some(known) = self.offset.checked_sub(offset) else {
                    if self.awaited_until().is_none() {
                        self.ask(link, live);
                    }
                    return updates;
                };
                let new = piece.get(known..).unwrap_or_default();
                self.offset += new.len();
                self.partial.push_str(new);
                if let Some(unfinished) = new.rsplit_once('\n').map(|(_, rest)| rest.len()) {
                    let lines = self.partial.drain(..self.partial.len() - unfinished);
                    live.replay(link.task, attempt.round, lines.as_str(), &mut updates);
                }
                if is_last {
                    self.interest = Interest::Current;
                }
            }
            _ => {}
        }
        updates
    }

    fn ask(&mut self, link: &Link, live: &Live) {
        let Some(attempt) = self.attempt.filter(|_| live.journal.is_none()) else { return };
        self.interest = Interest::Asked(Instant::now());
        let header = Header::Follow { node: link.node, attempt, offset: self.offset };
        whisper(link.cluster, link.task.id, &header, "");
    }

    fn send_from(&self, mut offset: usize, link: &Link, live: &Live) {
        let Some((attempt, journal)) = self.attempt.zip(live.journal.as_ref()) else { return };
        while let Some(rest) = journal.get(offset..) {
            let piece = &rest[..rest.floor_char_boundary(MAX_WHISPER_BYTES - HEADER_BYTES)];
            let is_last = piece.len() == rest.len();
            whisper(link.cluster, link.task.id, &Header::Piece { attempt, offset, is_last }, piece);
            if is_last {
                break;
            }
            offset += piece.len();
        }
    }
}

fn whisper(cluster: &dyn Cluster, task: TaskId, header: &Header, piece: &str) {
    if let Ok(header) = serde_json::to_string(header) {
        cluster.whisper(task, format!("{header}\n{piece}"));
    }
}
