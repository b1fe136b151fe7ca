//! Merges a Task into the conversation by id, so that opening and reconnecting are the same.

use std::collections::{HashMap, HashSet};

use protocol::extensions::{Activity, EntryRef, Snapshot};
use protocol::{Artifact, Role, Task};

use super::{Conversation, Key, Mode, Origin, Trace, traced, transcript};

impl Conversation {
    pub(super) fn merge(&mut self, mut task: Task) {
        match task.metadata.activity.take().filter(|snapshot| !snapshot.order.is_empty()) {
            Some(snapshot) => {
                self.drop_withdrawn(&task, &snapshot);
                self.merge_in_order(&task, &snapshot, Mode::Snapshot);
                let newer: Trace = snapshot.trace.into_iter().filter_map(traced).collect();
                self.trace.retain(|key, _| !newer.contains_key(key));
                self.trace.extend(newer);
            }
            None => self.merge_unordered(&task),
        }
        if let Some(message) = &task.status.message {
            self.add_message(message, Mode::Live);
        }
        self.set_state(task.status.state, task.metadata.status, task.metadata.task);
    }

    /// Adds what the snapshots left out, from the whole task.
    pub(crate) fn backfill(&mut self, mut task: Task) {
        if let Some(snapshot) = task.metadata.activity.take().filter(|_| task.id == self.task_id) {
            self.merge_in_order(&task, &snapshot, Mode::Backfill);
            let older = snapshot.trace.into_iter().filter_map(traced).collect();
            let newer = std::mem::replace(&mut self.trace, older);
            self.trace.extend(newer);
            (self.earlier, self.has_gap) = (0, false);
        }
    }

    fn merge_in_order(&mut self, task: &Task, snapshot: &Snapshot, mode: Mode) {
        let messages: HashMap<_, _> = task.history.iter().map(|it| (&it.message_id, it)).collect();
        let artifacts: HashMap<_, _> =
            task.artifacts.iter().map(|it| (&it.artifact_id, it)).collect();
        let mut tools_after: HashMap<_, Vec<_>> = HashMap::new();
        for span in &snapshot.trace {
            if let Activity::Tool(tool) = span {
                tools_after.entry(tool.after.as_ref()).or_default().push(tool);
            }
        }

        let first_new = self.transcript.len();
        let mut order = Vec::new();
        for entry in &snapshot.order {
            let keys = match entry {
                EntryRef::Message(id) => messages.get(id).map(|it| self.add_message(it, mode)),
                EntryRef::Artifact(id) => artifacts.get(id).map(|it| self.merge_artifact(it, mode)),
            };
            self.has_gap |= keys.is_none() && !self.seen.contains(entry);
            order.extend(keys.unwrap_or_default());
            for tool in tools_after.remove(&Some(entry.id())).unwrap_or_default() {
                order.push(self.add_tool(tool, mode));
            }
        }
        transcript::arrange(&mut self.transcript, &order, first_new);
        let total = snapshot.earlier + snapshot.order.len();
        self.earlier = total.saturating_sub(self.seen.len()).min(snapshot.earlier);
    }

    /// Drops the cards and replies that were withdrawn while we were not listening: those that the
    /// snapshot lacks, though it reaches back past them.
    fn drop_withdrawn(&mut self, task: &Task, snapshot: &Snapshot) {
        let named: HashSet<_> = snapshot.order.iter().collect();
        let oldest_held = task.history.iter().find_map(|message| {
            let id = EntryRef::Message(message.message_id.clone());
            self.transcript.get_index_of(&self.key(Origin::Text(id)))
        });
        let Some(from) = oldest_held else { return };
        let withdrawn = self.transcript[from..].keys().filter(|key| match &key.origin {
            Origin::Surface(id) => !named.contains(&EntryRef::Artifact(format!("ui-{id}").into())),
            Origin::Text(id @ EntryRef::Artifact(_)) => !named.contains(id),
            _ => false,
        });
        for key in withdrawn.cloned().collect::<Vec<_>>() {
            self.transcript.shift_remove(&key);
        }
        self.merged.retain(|id, _| named.contains(&EntryRef::Artifact(id.clone())));
    }

    /// Plain A2A does not say how artifacts fall between messages, so new ones go last.
    fn merge_unordered(&mut self, task: &Task) {
        let first_new = self.transcript.len();
        let held_texts: HashSet<_> = (task.artifacts.iter())
            .filter(|it| self.seen.contains(&EntryRef::Artifact(it.artifact_id.clone())))
            .map(|artifact| artifact.text())
            .collect();
        let mut said = HashSet::new();
        let mut order = Vec::new();
        for message in &task.history {
            let text = message.text();
            if message.role == Role::User || text.is_empty() || !held_texts.contains(&text) {
                order.extend(self.add_message(message, Mode::Snapshot));
                said.extend((message.role != Role::User && !text.is_empty()).then_some(text));
            }
        }
        transcript::arrange(&mut self.transcript, &order, first_new);
        for artifact in &task.artifacts {
            let is_text = artifact.parts.iter().all(|part| part.as_text().is_some());
            if !(is_text && said.contains(&artifact.text())) {
                self.merge_artifact(artifact, Mode::Snapshot);
            }
        }
    }

    /// Every turn starts with a snapshot. Reading an unchanged card again would be slow, and where
    /// a surface is spread over artifacts it would undo what was typed.
    fn merge_artifact(&mut self, artifact: &Artifact, mode: Mode) -> Vec<Key> {
        match self.merged.get(&artifact.artifact_id) {
            Some((parts, keys)) if *parts == artifact.parts => keys.clone(),
            _ => {
                let keys = self.add_artifact(artifact, false, mode);
                if mode == Mode::Snapshot {
                    self.merged.insert(
                        artifact.artifact_id.clone(),
                        (artifact.parts.clone(), keys.clone()),
                    );
                }
                keys
            }
        }
    }
}
