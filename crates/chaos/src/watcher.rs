//! A client that follows a task to its end from any node, and remembers all that it was told.

use std::collections::{BTreeMap, BTreeSet};

use futures::StreamExt;
use protocol::{
    Artifact, ClientError, ErrorKind, Events, Message, StreamResponse, Task, TaskState, Text,
    extensions::{Activity, UpdateMetadata},
};
use tokio::time::timeout;

use crate::fleet::{Fleet, PATIENCE};

/// What a screen shows of a task.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct View {
    pub state: TaskState,
    pub messages: BTreeSet<Text>,
    pub replies: BTreeMap<Text, String>,
    pub cards: BTreeSet<Text>,
}

impl View {
    pub(crate) fn of(task: &Task) -> Self {
        let messages = task.history.iter().map(|it| it.message_id.clone()).collect();
        let mut view = Self { state: task.status.state, messages, ..Self::default() };
        for artifact in &task.artifacts {
            view.show(artifact, false);
        }
        view.replies.retain(|_, text| !text.is_empty());
        view
    }

    fn show(&mut self, artifact: &Artifact, append: bool) {
        let id = artifact.artifact_id.clone();
        if id.starts_with("reply-") {
            let reply = self.replies.entry(id).or_default();
            reply.replace_range(if append { reply.len() } else { 0 }.., &artifact.text());
        } else {
            self.cards.insert(id);
        }
    }
}

#[derive(Default)]
pub(crate) struct Watcher {
    /// The fold of its last stream. It is terminal if that one lasted to the task's end.
    pub view: View,
    /// Across all of its streams, what it was given as final.
    pub messages: BTreeSet<Text>,
    pub finished_replies: Vec<(Text, String)>,
    /// The replies in which a chunk came twice, out of order, or not at all.
    pub garbled: BTreeSet<Text>,
}

impl Watcher {
    pub(crate) async fn follow(
        mut self,
        fleet: &Fleet,
        task: &str,
        mut open: Option<Events>,
    ) -> Result<Self, ClientError> {
        while !self.view.state.is_terminal() {
            let mut events = match open.take() {
                Some(events) => events,
                None => match fleet.insist(async |client| client.subscribe(task).await).await {
                    // It ended while this watcher was away.
                    Err(error) if error.kind() == Some(ErrorKind::UnsupportedOperation) => break,
                    events => events?,
                },
            };
            fleet.tally.count("streams opened by watchers");
            let silent = |_| ClientError::Unreachable {
                url: "the task".into(),
                cause: "its stream is silent".into(),
            };
            while let Some(Ok(event)) = timeout(PATIENCE, events.next()).await.map_err(silent)? {
                self.fold(event);
            }
        }
        Ok(self)
    }

    fn fold(&mut self, event: StreamResponse) {
        match event {
            StreamResponse::Task(task) => self.view = View::of(&task),
            StreamResponse::Message(_) => {}
            StreamResponse::StatusUpdate(update) => {
                self.view.state = update.status.state;
                let messages = update.status.message.iter().chain(said(&update.metadata));
                self.view.messages.extend(messages.map(|it| it.message_id.clone()));
            }
            StreamResponse::ArtifactUpdate(update) => {
                let id = &update.artifact.artifact_id;
                self.view.show(&update.artifact, update.append);
                let Some(reply) = self.view.replies.get(id) else { return };
                // The synthetic model's chunks are their own numbers, in four hex digits. Only a
                // sub-task's report, which is no number, gets words from it.
                let is_counting = reply.starts_with(|first: char| first.is_ascii_hexdigit());
                if is_counting && !reply.ends_with(&format!("{:04x}", (reply.len() - 1) / 4)) {
                    self.garbled.insert(id.clone());
                }
                if update.last_chunk {
                    self.finished_replies.push((id.clone(), reply.clone()));
                    self.view.replies.retain(|_, text| !text.is_empty());
                }
                return;
            }
        }
        self.messages.extend(self.view.messages.iter().cloned());
    }
}

fn said(metadata: &UpdateMetadata) -> Option<&Message> {
    match &metadata.activity {
        Some(Activity::Message { message }) => Some(message),
        _ => None,
    }
}
