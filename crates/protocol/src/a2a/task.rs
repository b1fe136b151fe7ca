//! A task, its states, and the events that report its changes.

use crate::{
    Artifact, Message, Struct, Text, Timestamp,
    extensions::{TaskMetadata, UpdateMetadata},
};

enumeration! {
    TaskState {
        "TASK_STATE_UNSPECIFIED",
        "TASK_STATE_SUBMITTED" => Submitted,
        "TASK_STATE_WORKING" => Working,
        "TASK_STATE_COMPLETED" => Completed,
        "TASK_STATE_FAILED" => Failed,
        "TASK_STATE_CANCELED" => Canceled,
        "TASK_STATE_INPUT_REQUIRED" => InputRequired,
        "TASK_STATE_REJECTED" => Rejected,
        "TASK_STATE_AUTH_REQUIRED" => AuthRequired,
    }
}

impl TaskState {
    /// The name without its prefix, such as `INPUT_REQUIRED`.
    pub fn label(self) -> &'static str {
        self.as_str().trim_start_matches("TASK_STATE_")
    }

    pub fn is_terminal(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Canceled | Self::Rejected)
    }

    /// Whether the agent has work in hand, so that more events are due.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Submitted | Self::Working)
    }
}

messages! {
    Task {
        required { id: Text, status: TaskStatus }
        optional {
            context_id: Text,
            artifacts: Vec<Artifact>,
            history: Vec<Message>,
            metadata: TaskMetadata,
        }
    }

    TaskStatus {
        required { state: TaskState }
        optional { message: Option<Message>, timestamp: Option<Timestamp> }
    }

    TaskStatusUpdateEvent {
        required { task_id: Text, context_id: Text, status: TaskStatus }
        optional { metadata: UpdateMetadata }
    }

    TaskArtifactUpdateEvent {
        required { task_id: Text, context_id: Text, artifact: Artifact }
        optional { append: bool, last_chunk: bool, metadata: Struct }
    }
}

oneof! {
    /// One event of a stream.
    StreamResponse {
        task: Task(Task),
        message: Message(Message),
        status_update: StatusUpdate(TaskStatusUpdateEvent),
        artifact_update: ArtifactUpdate(TaskArtifactUpdateEvent),
    }
}

impl StreamResponse {
    /// The task that this event belongs to. A message may belong to none.
    pub fn task_id(&self) -> Option<&Text> {
        Some(self.ids().0).filter(|id| !id.is_empty())
    }

    pub fn context_id(&self) -> Option<&Text> {
        Some(self.ids().1).filter(|id| !id.is_empty())
    }

    fn ids(&self) -> (&Text, &Text) {
        match self {
            Self::Task(task) => (&task.id, &task.context_id),
            Self::Message(message) => (&message.task_id, &message.context_id),
            Self::StatusUpdate(update) => (&update.task_id, &update.context_id),
            Self::ArtifactUpdate(update) => (&update.task_id, &update.context_id),
        }
    }

    /// The task's status, if this event reports it.
    pub fn status(&self) -> Option<&TaskStatus> {
        match self {
            Self::Task(task) => Some(&task.status),
            Self::StatusUpdate(update) => Some(&update.status),
            Self::Message(_) | Self::ArtifactUpdate(_) => None,
        }
    }
}
