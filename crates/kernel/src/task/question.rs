//! Something that a task is waiting to hear from a person.

use a2ui::cards;
use serde::{Deserialize, Serialize};

use crate::{ParticipantId, TaskId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// Also the id of its card, if it has one.
    pub id: String,
    pub text: String,
    pub options: Vec<String>,
    /// Who should answer; `None` is anybody.
    pub to: Option<ParticipantId>,
    /// Where it must be answered instead of here: a remote agent's confirmation.
    pub link: Option<String>,
    /// On a parent's copy: the sub-task that it came from.
    pub via: Option<TaskId>,
}

impl Question {
    pub(crate) fn new(text: String) -> Self {
        let id = format!("question-{}", uuid::Uuid::now_v7());
        Self { id, text, options: Vec::new(), to: None, link: None, via: None }
    }

    /// Whether a question can have had this id.
    pub fn is_id(id: &str) -> bool {
        id.strip_prefix("question-").is_some_and(|id| id.parse::<uuid::Uuid>().is_ok())
    }

    /// Whether `participant` can answer it here. One with a link is answered where that leads.
    pub fn is_for(&self, participant: &ParticipantId) -> bool {
        self.link.is_none() && self.to.as_ref().is_none_or(|to| to == participant)
    }

    /// What follows the question's own message; nothing if it has no options and no link.
    pub(crate) fn card(&self, answer: Option<&str>) -> Vec<a2ui::Message> {
        match &self.link {
            Some(link) => cards::link(&self.id, "It can be answered only there.", "Open it", link),
            None if self.options.is_empty() => Vec::new(),
            None => cards::question(&self.id, &self.options, answer),
        }
    }
}
