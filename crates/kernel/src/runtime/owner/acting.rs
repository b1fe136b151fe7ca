//! Starting and stopping an owner's effects.

use tokio_util::task::AbortOnDropHandle;

use super::{Mail, Owner};
use crate::{
    Batch, Event, ProposalId, Stage,
    runtime::{
        deadline::Deadline,
        effects::{self, Effect},
        round::Round,
    },
};

impl Owner {
    /// Makes the running effects those that the task's state calls for.
    pub(super) fn act(&mut self, started_writes: &[ProposalId]) {
        if let Some(expiry) = self.loaded.task.next_expiry() {
            self.owners.wake_by(expiry);
        }
        let node = self.store().node();
        if std::mem::replace(&mut self.node, node) != node {
            // What a node began before it lost its lease counts no more than if it had crashed.
            self.keep_effects(|_| false);
        }
        let is_ours = self.loaded.task.owner == Some(node);
        let wanted = if is_ours { effects::wanted(&self.loaded.task) } else { Vec::new() };
        self.keep_effects(|effect| wanted.contains(effect));
        let (owners, task) = (&self.owners, &self.loaded.task);
        for effect in wanted {
            let is_fresh = matches!(effect, Effect::Write(id) if started_writes.contains(&id));
            let is_running = self.effects.iter().any(|(running, _)| *running == effect);
            if is_running || owners.is_stopping() && !is_fresh {
                continue;
            }
            match effect {
                Effect::Round(_) => {
                    let awaits_tools =
                        std::mem::replace(&mut self.awaited_tools, task.turns) != task.turns;
                    self.round = Some(Round::start(&owners.setup, task, awaits_tools));
                }
                Effect::Deadline { turn } => self.deadline = Some(Deadline::start(owners, turn)),
                _ => {}
            }
            let handle = effects::work(owners, task, &effect, is_fresh).map(|work| {
                let (owners, id) = (owners.clone(), task.id);
                AbortOnDropHandle::new(tokio::spawn(async move {
                    owners.post(id, Mail::Command(work.await, None));
                }))
            });
            self.effects.push((effect, handle));
        }
    }

    /// Stops the other effects.
    pub(super) fn keep_effects(&mut self, is_kept: impl Fn(&Effect) -> bool) {
        for (effect, _) in self.effects.extract_if(.., |(effect, _)| !is_kept(effect)) {
            match effect {
                Effect::Round(_) => self.round = None,
                Effect::Deadline { .. } => self.deadline = None,
                _ => {}
            }
        }
    }
}

pub(super) fn started_writes(batch: &Batch) -> Vec<ProposalId> {
    let started = batch.events.iter().filter_map(|event| match event {
        Event::ProposalRecorded(it) if it.is_own() && it.stage == Stage::Running => Some(it.id),
        _ => None,
    });
    started.collect()
}
