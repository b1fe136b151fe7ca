//! A write that waits for a person, and the signed token that names it.

use a2ui::cards::{self, Confirmation};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::Sha256;

use crate::{
    ParticipantId, ProposalId, TaskId,
    ports::{Arguments, Tool},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub id: ProposalId,
    /// The task that would run it.
    pub task: TaskId,
    pub call_id: String,
    pub tool: String,
    pub title: String,
    pub description: String,
    pub schema: Value,
    /// Exactly what runs. A confirmation's edits are merged in.
    pub arguments: Arguments,
    pub token: String,
    pub expires_at: Timestamp,
    pub stage: Stage,
    /// Who confirmed or dismissed it, and when.
    pub answered: Option<(ParticipantId, Timestamp)>,
    pub reference: Option<String>,
    /// Why it did not commit.
    pub cause: Option<String>,
    /// On a parent's copy: the sub-task that it came from, and that one's name.
    pub via: Option<(TaskId, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Pending,
    /// A person has confirmed it, and it has certainly not been dispatched.
    Confirmed,
    /// It may have been dispatched.
    Running,
    Committed,
    Failed,
    Unknown,
    Dismissed,
    Expired,
}

impl Stage {
    pub fn is_open(self) -> bool {
        self == Self::Pending || self.is_under_way()
    }

    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Confirmed | Self::Running)
    }

    /// The stage as a card shows it.
    pub fn status(self) -> cards::Status {
        match self {
            Self::Pending => cards::Status::Pending,
            Self::Confirmed | Self::Running => cards::Status::Running,
            Self::Committed => cards::Status::Committed,
            Self::Failed => cards::Status::Failed,
            Self::Unknown => cards::Status::Unknown,
            Self::Dismissed => cards::Status::Dismissed,
            Self::Expired => cards::Status::Expired,
        }
    }
}

impl Proposal {
    pub fn surface_id(&self) -> String {
        format!("harness-{}", self.id)
    }

    /// The card, which has buttons only if they are asked for and it is pending.
    pub fn card(&self, buttons: bool) -> Vec<a2ui::Message> {
        let answered = self.answered.as_ref().map(|(by, _)| match self.stage {
            Stage::Dismissed => format!("Dismissed by {by}"),
            _ => format!("Confirmed by {by}"),
        });
        cards::confirmation(&Confirmation {
            surface_id: &self.surface_id(),
            title: &self.title,
            tool: &self.tool,
            description: &self.description,
            schema: &self.schema,
            arguments: &self.arguments,
            token: (buttons && self.stage == Stage::Pending).then_some(&self.token),
            expires_at: self.expires_at,
            origin: self.via.as_ref().map(|(_, name)| name.as_str()),
            status: self.stage.status(),
            reference: self.reference.as_deref(),
            detail: self.cause.as_deref().or(answered.as_deref()),
        })
    }

    pub(crate) fn is_own(&self) -> bool {
        self.via.is_none()
    }

    /// Whether `tool` is still what the card describes.
    pub(crate) fn describes(&self, tool: &Tool) -> bool {
        self.description == tool.spec.description && self.schema == tool.spec.parameters
    }

    pub(crate) fn sign(&mut self, key: &[u8]) {
        let signature = BASE64_URL_SAFE_NO_PAD.encode(self.mac(key).finalize().into_bytes());
        self.token = format!("{}.{signature}", self.id);
    }

    /// Whether `token` was signed for this task, this tool and these arguments.
    pub(crate) fn is_named_by(&self, token: &str, key: &[u8]) -> bool {
        token
            .strip_prefix(&format!("{}.", self.id))
            .and_then(|signature| BASE64_URL_SAFE_NO_PAD.decode(signature).ok())
            .is_some_and(|signature| self.mac(key).verify_slice(&signature).is_ok())
    }

    fn mac(&self, key: &[u8]) -> Hmac<Sha256> {
        let signed = ("proposal", self.task, self.id, &self.tool, &self.arguments);
        let mut mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
        mac.update(&crate::json::encode(&signed));
        mac
    }
}
