//! What a client sends back: actions, errors and its data model.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::Surface;
use crate::invalid::{Invalid, invalid};
use crate::message::{Fields, VERSION};

/// An event that a person caused on a surface.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Action {
    pub name: String,
    pub surface_id: String,
    pub source_component_id: String,
    /// The client's own clock, in ISO 8601. Nothing may depend on it.
    pub timestamp: String,
    #[serde(default)]
    pub context: Map<String, Value>,
}

/// One client-to-server message.
#[derive(Debug, Clone, PartialEq)]
pub enum ClientMessage {
    Action(Action),
    /// The client's report of a fault, as `{code, surfaceId, message, ...}`.
    Error(Value),
}

impl ClientMessage {
    /// Reads the data of a part: an array of messages, or a single one.
    pub fn parse_all(data: &Value) -> Result<Vec<Self>, Invalid> {
        match data {
            Value::Array(items) if items.is_empty() => Err(invalid!("the A2UI part is empty")),
            Value::Array(items) => items.iter().map(Self::parse).collect(),
            single => Ok(vec![Self::parse(single)?]),
        }
    }

    fn parse(message: &Value) -> Result<Self, Invalid> {
        let mut fields = Fields::of(message.clone(), "an A2UI message")?;
        fields.version()?;
        match (fields.take("action"), fields.take("error")) {
            (Some(action), None) => decode_action(action).map_err(|error| error.within("action")),
            (None, Some(error @ Value::Object(_))) => Ok(Self::Error(error)),
            _ => Err(invalid!("a client's A2UI message holds one object, \"action\" or \"error\"")),
        }
    }
}

fn decode_action(action: Value) -> Result<ClientMessage, Invalid> {
    let mut fields = Fields::of(action, "it")?;
    Ok(ClientMessage::Action(Action {
        name: fields.string("name")?,
        surface_id: fields.string("surfaceId")?,
        source_component_id: fields.string("sourceComponentId")?,
        timestamp: fields.string("timestamp")?,
        context: match fields.take("context") {
            None => Map::new(),
            Some(Value::Object(context)) => context,
            Some(_) => return Err(invalid!("\"context\" must be an object")),
        },
    }))
}

impl Serialize for ClientMessage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Action(action) => json!({"version": VERSION, "action": action}),
            Self::Error(error) => json!({"version": VERSION, "error": error}),
        }
        .serialize(serializer)
    }
}

/// The value for a message's `metadata.a2uiClientDataModel`: the data of each surface that was
/// created with `sendDataModel`, or `None` if there is no such surface.
pub fn client_data_model<'a>(surfaces: impl IntoIterator<Item = &'a Surface>) -> Option<Value> {
    let shared: Map<_, _> = (surfaces.into_iter())
        .filter(|surface| surface.setup().send_data_model)
        .map(|surface| (surface.id().to_owned(), surface.data().clone()))
        .collect();
    (!shared.is_empty()).then(|| json!({"version": VERSION, "surfaces": shared}))
}
