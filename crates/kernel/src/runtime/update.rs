//! What a task's watchers are told, in terms that belong to no protocol.

use std::sync::Arc;

use crate::{Details, Message, Status, Trace};

#[derive(Debug, Clone, PartialEq)]
pub enum Update {
    Status {
        status: Status,
        /// Present when they have changed.
        details: Option<Arc<Details>>,
        activity: Option<Activity>,
    },
    /// Text of a round's reply. Without `append` the reply starts again.
    Reply { number: u32, text: String, append: bool, last: bool },
    /// Messages for one surface. Without `append` they replace all earlier ones.
    Card { id: String, messages: Vec<a2ui::Message>, append: bool },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Activity {
    Message(Arc<Message>),
    Trace(Arc<Trace>),
}
