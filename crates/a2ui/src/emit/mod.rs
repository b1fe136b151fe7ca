//! The `emit_ui` tool: A2UI messages written by a model.

mod description;
pub(crate) mod draft;
mod reader;
mod repair;

pub use description::{description, parameters};

use crate::invalid::{Invalid, invalid, quoted};
use crate::validate::RESERVED;
use crate::validate::tree::Progress;
use crate::{Canvas, Message, file};

/// The prefixes of the server's confirmations, questions and tool forms.
pub const RESERVED_SURFACES: [&str; 3] = [RESERVED, "question-", "form-"];
const MAX_ID_BYTES: usize = 256;

/// Reads the raw arguments of a call, and returns the messages to publish or why none may be.
///
/// Creating a surface that the task already has replaces it: a deletion comes first.
pub fn accept(arguments: &str, canvas: &Canvas<'_>) -> Result<Vec<Message>, Invalid> {
    let written = repair::messages(reader::Reader::read(arguments)?)?;
    let messages = file::decode(written).collect::<Result<Vec<_>, _>>()?;
    if messages.is_empty() {
        return Err(invalid!("\"messages\" must be an array of one or more A2UI messages"));
    }
    messages.iter().try_for_each(check_id)?;
    Ok(canvas.admit(messages, Progress::Whole)?.messages)
}

fn check_id(message: &Message) -> Result<(), Invalid> {
    let id = message.surface_id();
    match RESERVED_SURFACES.iter().find(|prefix| id.starts_with(**prefix)) {
        Some(prefix) => {
            Err(invalid!("surface {}: an id may not start with \"{prefix}\"", quoted(id)))
        }
        None if id.len() > MAX_ID_BYTES => {
            Err(invalid!("a surface's id may have at most {MAX_ID_BYTES} bytes"))
        }
        None => Ok(()),
    }
}
