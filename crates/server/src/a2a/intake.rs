//! From an A2A message to what it asks of the kernel.

use a2ui::ClientMessage;
use kernel::{Caller, Content, Display, Incoming, TaskId, clip};
use protocol::{ErrorKind, Message, Role, SendMessageRequest, extensions};
use serde_json::Value;

use crate::error::Failure;

#[expect(clippy::large_enum_variant, reason = "the large variant is the usual one")]
pub(super) enum Intake {
    Message(Incoming),
    /// A renderer reported a fault of its own. That is for the log, and changes nothing.
    ErrorReport(TaskId),
}

pub(super) fn read(request: &SendMessageRequest, caller: Caller) -> Result<Intake, Failure> {
    let message = &request.message;
    message.validate()?;
    if message.role != Role::User {
        return Err(Failure::invalid("message.role must be ROLE_USER"));
    }
    let task = (!message.task_id.is_empty()).then(|| task_id(&message.task_id)).transpose()?;
    let Some(content) = content(message, &caller)? else {
        return task
            .map(Intake::ErrorReport)
            .ok_or_else(|| Failure::invalid("an A2UI error needs a taskId"));
    };
    let surfaces =
        message.metadata.a2ui_data_model.as_ref().and_then(|it| it["surfaces"].as_object());
    Ok(Intake::Message(Incoming {
        caller,
        id: (&*message.message_id).into(),
        task,
        context: (!message.context_id.is_empty()).then(|| (&*message.context_id).into()),
        content,
        display: display(request),
        data_models: surfaces.cloned().unwrap_or_default(),
        client_tools: Vec::new(),
        client_results: Vec::new(),
        aside: None,
    }))
}

/// An id that we cannot have made is a task that does not exist.
pub(super) fn task_id(id: &str) -> Result<TaskId, Failure> {
    if id.is_empty() {
        return Err(Failure::invalid("id is required"));
    }
    id.parse().map_err(|_| kernel::Refusal::NotFound.into())
}

/// `None` for a message that holds only A2UI errors.
fn content(message: &Message, caller: &Caller) -> Result<Option<Content>, Failure> {
    let (mut texts, mut actions) = (Vec::new(), Vec::new());
    for part in &message.parts {
        if part.is_complete() {
            if message.parts.len() > 1 {
                return Err(Failure::invalid(
                    "the control that completes a task must be the only part",
                ));
            }
            return Ok(Some(Content::Complete));
        } else if let Some(data) = part.as_a2ui() {
            let data: Value = data.parse().map_err(|error| Failure::invalid(error.to_string()))?;
            for sent in
                ClientMessage::parse_all(&data).map_err(|it| Failure::invalid(it.to_string()))?
            {
                match sent {
                    ClientMessage::Action(action) => actions.push(action),
                    ClientMessage::Error(error) => {
                        let error = error.to_string();
                        tracing::warn!(task = ?clip(&message.task_id, 40), participant = %caller.id, error = ?clip(&error, 500), "a renderer reported an error");
                    }
                }
            }
        } else if &*part.media_type == extensions::EVENT_MEDIA_TYPE {
            return Err(Failure::invalid(
                r#"the only event is {"kind": "control", "action": "complete"}"#,
            ));
        } else if let Some(text) = part.as_text().or(part.as_data().map(|data| data.as_str())) {
            texts.push(text);
        } else {
            return Err(Failure::new(
                ErrorKind::ContentTypeNotSupported,
                "this agent takes text and data, not files",
            ));
        }
    }
    let text = (!texts.is_empty()).then(|| texts.join("\n").into());
    match (actions.pop(), actions.is_empty()) {
        (Some(action), true) => Ok(Some(Content::Action(action.into(), text))),
        (Some(_), false) => Err(Failure::invalid("send each A2UI action in a message of its own")),
        (None, _) => Ok(text.map(Content::Text)),
    }
}

fn display(request: &SendMessageRequest) -> Display {
    let mut catalogs = request
        .message
        .metadata
        .a2ui_capabilities
        .iter()
        .flat_map(|it| it.catalog_ids())
        .peekable();
    let modes = request.configuration.as_ref().map_or(&[][..], |it| &it.accepted_output_modes);
    let accepts = |mode: &protocol::Text| {
        a2ui::is_media_type(mode) || mode.ends_with("/*") && !mode.starts_with("text/")
    };
    if !modes.is_empty() && !modes.iter().any(accepts) && catalogs.peek().is_none() {
        Display::Text
    } else if catalogs.any(|id| id == a2ui::RICH_CATALOG) {
        Display::Rich
    } else {
        Display::Basic
    }
}
