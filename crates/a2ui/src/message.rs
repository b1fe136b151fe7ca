//! Server-to-client messages, and their encoding in A2UI 0.9.

use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::invalid::{Invalid, invalid, listed, quoted};

/// The media type of a part that holds A2UI messages.
pub const MEDIA_TYPE: &str = "application/a2ui+json";
/// The id of A2UI's own catalog.
pub const BASIC_CATALOG: &str = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
/// The id of the catalog that adds tables, charts and more to the basic one.
pub const RICH_CATALOG: &str = "urn:tiny-harness:catalog:rich:v1";

/// The one spelling that every published 0.9.x schema accepts.
pub(crate) const VERSION: &str = "v0.9";
pub(crate) const KINDS: [&str; 4] =
    ["createSurface", "updateComponents", "updateDataModel", "deleteSurface"];
const BASIC_SPELLINGS: [&str; 2] = [
    "https://a2ui.org/specification/v0_9_1/catalogs/basic/catalog.json",
    "https://a2ui.org/specification/v0_9/basic_catalog.json",
];

/// Whether a part of this media type holds A2UI messages, in either spelling.
pub fn is_media_type(media_type: &str) -> bool {
    let essence = media_type.split(';').next().unwrap_or_default().trim();
    [MEDIA_TYPE, "application/json+a2ui"].iter().any(|known| essence.eq_ignore_ascii_case(known))
}

/// One change to one surface.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub struct Message {
    pub surface_id: String,
    pub change: Change,
}

/// What a [`Message`] does.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    Create(Setup),
    /// Adds components, and replaces those of the same id.
    Components(Vec<Arc<Component>>),
    /// Replaces the value at a path of the data model, or with `None` removes it.
    Data {
        path: String,
        value: Option<Arc<Value>>,
    },
    Delete,
}

/// What is fixed when a surface is created.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// Every spelling of the basic catalog's id is read as [`BASIC_CATALOG`].
    pub catalog_id: String,
    pub theme: Option<Value>,
    pub send_data_model: bool,
}

/// A component of any kind, known to a catalog or not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Component {
    pub id: String,
    #[serde(rename = "component")]
    pub kind: String,
    #[serde(flatten)]
    pub properties: Map<String, Value>,
}

impl Component {
    /// A property, or `null` when it is absent.
    pub fn get(&self, name: &str) -> &Value {
        self.properties.get(name).unwrap_or(&Value::Null)
    }

    /// A property that is a literal string, such as `variant` or `child`.
    pub fn str(&self, name: &str) -> Option<&str> {
        self.get(name).as_str()
    }

    /// The name of the event that pressing it, or one of its rows, sends.
    pub(crate) fn event(&self) -> Option<&str> {
        let action = self.properties.iter().find_map(|(name, value)| match name.as_str() {
            "action" => Some(value),
            "rowAction" => value.get("action"),
            _ => None,
        });
        action?["event"]["name"].as_str()
    }

    pub(crate) fn new(id: impl Into<String>, kind: &str, properties: Value) -> Arc<Self> {
        let mut properties = if let Value::Object(map) = properties { map } else { Map::new() };
        // No property may be null, so builders write null for one that they leave out.
        properties.retain(|_, value| !value.is_null());
        Arc::new(Self { id: id.into(), kind: kind.to_owned(), properties })
    }
}

impl Setup {
    pub(crate) fn of(catalog_id: &str) -> Self {
        Self { catalog_id: catalog_id.to_owned(), theme: None, send_data_model: false }
    }
}

impl Message {
    pub fn new(surface_id: &str, change: Change) -> Self {
        Self { surface_id: surface_id.to_owned(), change }
    }

    pub fn delete(surface_id: &str) -> Self {
        Self::new(surface_id, Change::Delete)
    }

    pub(crate) fn data(surface_id: &str, path: &str, value: Value) -> Self {
        let path = if path.is_empty() { "/" } else { path }.to_owned();
        Self::new(surface_id, Change::Data { path, value: Some(value.into()) })
    }

    pub fn surface_id(&self) -> &str {
        &self.surface_id
    }

    pub fn is_create(&self) -> bool {
        matches!(self.change, Change::Create(_))
    }

    pub fn is_delete(&self) -> bool {
        matches!(self.change, Change::Delete)
    }
}

/// An object that is taken apart field by field, so that what is left over can be named.
pub(crate) struct Fields(Map<String, Value>);

impl Fields {
    pub(crate) fn of(value: Value, what: &str) -> Result<Self, Invalid> {
        match value {
            Value::Object(map) => Ok(Self(map)),
            _ => Err(invalid!("{what} must be an object")),
        }
    }

    pub(crate) fn take(&mut self, name: &str) -> Option<Value> {
        self.0.shift_remove(name)
    }

    pub(crate) fn string(&mut self, name: &str) -> Result<String, Invalid> {
        match self.take(name) {
            Some(Value::String(text)) => Ok(text),
            Some(_) => Err(invalid!("\"{name}\" must be a string")),
            None => Err(invalid!("\"{name}\" is missing")),
        }
    }

    pub(crate) fn version(&mut self) -> Result<(), Invalid> {
        match self.take("version").as_ref().and_then(Value::as_str) {
            Some(VERSION | "v0.9.1") => Ok(()),
            _ => Err(invalid!("\"version\" must be \"{VERSION}\"")),
        }
    }

    fn finish(self) -> Result<(), Invalid> {
        self.0.keys().next().map_or(Ok(()), |key| Err(invalid!("{} is not allowed", quoted(key))))
    }
}

impl TryFrom<Value> for Component {
    type Error = Invalid;

    fn try_from(value: Value) -> Result<Self, Invalid> {
        let mut fields = Fields::of(value, "a component")?;
        let id = fields.string("id").map_err(|error| error.within("a component"))?;
        if id.is_empty() {
            return Err(invalid!("a component's \"id\" is empty"));
        }
        let kind = fields.string("component").map_err(|error| error.within(quoted(&id)))?;
        Ok(Self { id, kind, properties: fields.0 })
    }
}

impl TryFrom<Value> for Message {
    type Error = Invalid;

    fn try_from(value: Value) -> Result<Self, Invalid> {
        let mut envelope = Fields::of(value, "a message")?;
        let (kind, body) = (KINDS.iter())
            .find_map(|&kind| Some((kind, envelope.take(kind)?)))
            .ok_or_else(|| invalid!("a message needs one of {}", listed(KINDS)))?;
        envelope.version()?;
        envelope.finish().map_err(|error| error.within(format_args!("beside {kind}")))?;
        decode(kind, Fields::of(body, kind)?).map_err(|error| error.within(kind))
    }
}

fn decode(kind: &str, mut body: Fields) -> Result<Message, Invalid> {
    let surface_id = body.string("surfaceId")?;
    if surface_id.is_empty() {
        return Err(invalid!("\"surfaceId\" is empty"));
    }
    let change = match kind {
        "createSurface" => {
            let id = body.string("catalogId")?;
            let send_data_model = (body.take("sendDataModel").map_or(Some(false), |v| v.as_bool()))
                .ok_or_else(|| invalid!("\"sendDataModel\" must be true or false"))?;
            let catalog_id =
                if BASIC_SPELLINGS.contains(&id.as_str()) { BASIC_CATALOG.to_owned() } else { id };
            Change::Create(Setup { catalog_id, theme: body.take("theme"), send_data_model })
        }
        "updateComponents" => match body.take("components") {
            Some(Value::Array(items)) if !items.is_empty() => {
                let components = items.into_iter().map(|item| item.try_into().map(Arc::new));
                Change::Components(components.collect::<Result<_, _>>()?)
            }
            _ => return Err(invalid!("\"components\" must be an array of one or more components")),
        },
        "updateDataModel" => {
            let path = if body.0.contains_key("path") { body.string("path")? } else { "/".into() };
            Change::Data { path, value: body.take("value").map(Arc::new) }
        }
        _ => Change::Delete,
    };
    body.finish()?;
    Ok(Message { surface_id, change })
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    surface_id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    catalog_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    theme: Option<&'a Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    send_data_model: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    components: Option<&'a [Arc<Component>]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a Value>,
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut body = Body { surface_id: &self.surface_id, ..Body::default() };
        let kind = match &self.change {
            Change::Create(setup) => {
                body.catalog_id = Some(&setup.catalog_id);
                body.theme = setup.theme.as_ref();
                body.send_data_model = setup.send_data_model;
                "createSurface"
            }
            Change::Components(components) => {
                body.components = Some(components);
                "updateComponents"
            }
            Change::Data { path, value } => {
                (body.path, body.value) = (Some(path.as_str()), value.as_deref());
                "updateDataModel"
            }
            Change::Delete => "deleteSurface",
        };
        let mut envelope = serializer.serialize_map(Some(2))?;
        envelope.serialize_entry("version", VERSION)?;
        envelope.serialize_entry(kind, &body)?;
        envelope.end()
    }
}
