//! Files of A2UI messages, as people and tools save them.

use serde_json::Value;

use crate::invalid::{Invalid, invalid};
use crate::{Message, validate};

/// Reads a JSON array of messages, JSON Lines, one message, or an object with `messages`.
/// It checks each message's envelope, and not its components.
pub fn read_file(text: &str) -> Result<Vec<Message>, Invalid> {
    decode(values(text)?).collect()
}

/// Every fault in such a file, by the rules that a model's cards must meet.
pub fn validate_file(text: &str) -> Vec<Invalid> {
    let (mut messages, mut faults) = (Vec::new(), Vec::new());
    match values(text) {
        Ok(values) => decode(values).for_each(|decoded| match decoded {
            Ok(message) => messages.push(message),
            Err(fault) => faults.push(fault),
        }),
        Err(fault) => faults.push(fault),
    }
    // Without a message that could not be read, the others would show faults that they do not have.
    if faults.is_empty() { validate(&messages) } else { faults }
}

pub(crate) fn documents(text: &str) -> Result<Vec<Value>, Invalid> {
    let stream = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    stream.into_iter().collect::<Result<_, _>>().map_err(|error| invalid!("not JSON: {error}"))
}

fn values(text: &str) -> Result<Vec<Value>, Invalid> {
    let mut values = Vec::new();
    for mut document in documents(text)? {
        match document.get_mut("messages").map(Value::take).unwrap_or(document) {
            Value::Array(messages) => values.extend(messages),
            message => values.push(message),
        }
    }
    if values.is_empty() {
        return Err(invalid!("the file holds no A2UI messages"));
    }
    Ok(values)
}

pub(crate) fn decode(values: Vec<Value>) -> impl Iterator<Item = Result<Message, Invalid>> {
    values.into_iter().zip(1..).map(|(value, number): (Value, usize)| {
        Message::try_from(value).map_err(|error| error.within(format_args!("message {number}")))
    })
}
