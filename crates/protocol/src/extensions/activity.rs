//! The activity extension: the order of a conversation, its trace, and what an answer cites.

use serde::{Deserialize, Serialize};

use super::Progress;
use crate::{Message, Text};

/// On a Task.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot {
    /// Messages and artifacts in their common order, oldest first. An entry that is named here
    /// and has no body was too big; GetTask has it.
    pub order: Vec<EntryRef>,
    /// How many older entries are left out.
    pub earlier: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<Activity>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EntryRef {
    #[serde(rename = "messageId")]
    Message(Text),
    #[serde(rename = "artifactId")]
    Artifact(Text),
}

impl EntryRef {
    pub fn id(&self) -> &Text {
        let (Self::Message(id) | Self::Artifact(id)) = self;
        id
    }
}

/// On a status update, and in a snapshot's trace. A span replaces an earlier one of the same id.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Activity {
    Message {
        message: Box<Message>,
    },
    Tool(ToolSpan),
    Round(RoundSpan),
    Compaction(CompactionSpan),
    /// A kind from a newer server.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolSpan {
    pub id: Text,
    pub name: Text,
    pub state: Progress,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<u64>,
    /// In a snapshot: the id of the entry that this follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Text>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RoundSpan {
    pub id: Text,
    pub round: u32,
    pub state: Progress,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_token_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cached_tokens: Option<u64>,
    /// In a snapshot: the id of the entry that this follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Text>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CompactionSpan {
    pub id: Text,
    pub state: Progress,
    /// In a snapshot: the id of the entry that this follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Text>,
}

/// On a message. A client sets `surface`; the rest is on the message that closes a turn.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MessageActivity {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub surface: Option<Surface>,
    /// The reply that this message repeats.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifact_id: Option<Text>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub citations: Vec<Citation>,
    /// The code of what failed the turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Text>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Surface {
    pub modality: Text,
}

impl Surface {
    pub fn text() -> Self {
        Self { modality: "text".into() }
    }
}

/// The passage behind the marker `[n]`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Citation {
    pub n: u32,
    pub source: Text,
    pub title: Text,
    pub quote: Text,
}
