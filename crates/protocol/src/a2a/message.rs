//! Messages and artifacts, and the parts that they are made of.

use serde::{
    Serialize, Serializer,
    de::{Error as _, IgnoredAny},
    ser::SerializeMap,
};

use crate::{
    Error, ErrorKind, Json, Struct, Text,
    extensions::{self, MessageMetadata, PartMetadata},
    protojson::{Field, Key},
};

enumeration! {
    Role { "ROLE_UNSPECIFIED", "ROLE_USER" => User, "ROLE_AGENT" => Agent }
}

messages! {
    Message {
        required { message_id: Text, role: Role, parts: Vec<Part> }
        optional {
            context_id: Text,
            task_id: Text,
            metadata: MessageMetadata,
            extensions: Vec<Text>,
            reference_task_ids: Vec<Text>,
        }
    }

    /// An output of a task.
    Artifact {
        required { artifact_id: Text, parts: Vec<Part> }
        optional { name: Text, description: Text, metadata: Struct, extensions: Vec<Text> }
    }
}

impl Message {
    /// A message from a user, under a new id.
    pub fn user(parts: Vec<Part>) -> Self {
        let message_id = uuid::Uuid::new_v4().to_string().into();
        Self { message_id, role: Role::User, parts, ..Self::default() }
    }

    /// The text parts, joined.
    pub fn text(&self) -> String {
        self.parts.iter().filter_map(Part::as_text).collect()
    }

    /// Checks the fields that the specification requires, which reading leaves at their defaults.
    pub fn validate(&self) -> Result<(), Error> {
        let fault = if self.message_id.is_empty() {
            "message.messageId is required"
        } else if self.role == Role::Unspecified {
            "message.role is required"
        } else if self.parts.is_empty() {
            "message.parts needs at least one part"
        } else if self.parts.iter().any(|part| part.content == Content::Missing) {
            "each of message.parts needs one of text, raw, url and data"
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::InvalidParams, fault))
    }
}

impl Artifact {
    /// The text parts, joined.
    pub fn text(&self) -> String {
        self.parts.iter().filter_map(Part::as_text).collect()
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Part {
    pub content: Content,
    pub media_type: Text,
    pub filename: Text,
    pub metadata: PartMetadata,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Content {
    Text(Text),
    /// A file's bytes, still in base64.
    Raw(Text),
    Url(Text),
    Data(Json),
    /// The part holds nothing that this version of A2A knows.
    #[default]
    Missing,
}

impl Part {
    pub fn text(text: impl Into<Text>) -> Self {
        Self { content: Content::Text(text.into()), ..Self::default() }
    }

    pub fn data(media_type: &str, data: Json) -> Self {
        Self { content: Content::Data(data), media_type: media_type.into(), ..Self::default() }
    }

    /// An array of A2UI messages, labelled in both of the places where renderers look.
    pub fn a2ui(messages: Json) -> Self {
        let mut part = Self::data(extensions::A2UI_MEDIA_TYPE, messages);
        part.metadata.mime_type = Some(part.media_type.clone());
        part
    }

    /// The part that completes a task.
    pub fn complete() -> Self {
        let control = serde_json::json!({ "kind": "control", "action": "complete" });
        Self::data(extensions::EVENT_MEDIA_TYPE, Json::of(&control))
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_data(&self) -> Option<&Json> {
        match &self.content {
            Content::Data(data) => Some(data),
            _ => None,
        }
    }

    /// The A2UI message or messages in this part, under either spelling of the media type.
    pub fn as_a2ui(&self) -> Option<&Json> {
        let labelled = self.is(extensions::A2UI_MEDIA_TYPE) || self.is("application/json+a2ui");
        self.as_data().filter(|_| labelled)
    }

    /// Whether this is [`Part::complete`].
    pub fn is_complete(&self) -> bool {
        let data = self.as_data().filter(|_| self.is(extensions::EVENT_MEDIA_TYPE));
        data.and_then(|data| data.parse::<serde_json::Value>().ok())
            .is_some_and(|data| data["kind"] == "control" && data["action"] == "complete")
    }

    fn is(&self, media_type: &str) -> bool {
        let labels = [Some(&self.media_type), self.metadata.mime_type.as_ref()];
        labels.into_iter().flatten().any(|label| label.eq_ignore_ascii_case(media_type))
    }
}

impl Serialize for Part {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        match &self.content {
            Content::Text(text) => map.serialize_entry("text", text)?,
            Content::Raw(base64) => map.serialize_entry("raw", base64)?,
            Content::Url(url) => map.serialize_entry("url", url)?,
            Content::Data(data) => map.serialize_entry("data", data)?,
            Content::Missing => {}
        }
        if !self.media_type.is_empty() {
            map.serialize_entry("mediaType", &self.media_type)?;
        }
        if !self.filename.is_empty() {
            map.serialize_entry("filename", &self.filename)?;
        }
        if !self.metadata.is_unset() {
            map.serialize_entry("metadata", &self.metadata)?;
        }
        map.end()
    }
}

read_object!(Part, |map| {
    let mut part = Part::default();
    while let Some(Key(key)) = map.next_key()? {
        let mut content = None;
        match &*key {
            "text" => content = map.next_value::<Option<_>>()?.map(Content::Text),
            "raw" => content = map.next_value::<Option<_>>()?.map(Content::Raw),
            "url" => content = map.next_value::<Option<_>>()?.map(Content::Url),
            "data" => content = map.next_value::<Option<_>>()?.map(Content::Data),
            "filename" => part.filename = map.next_value::<Option<_>>()?.unwrap_or_default(),
            "metadata" => part.metadata = map.next_value::<Option<_>>()?.unwrap_or_default(),
            "mediaType" | "media_type" => {
                part.media_type = map.next_value::<Option<_>>()?.unwrap_or_default();
            }
            _ => _ = map.next_value::<IgnoredAny>()?,
        }
        if let Some(content) = content
            && std::mem::replace(&mut part.content, content) != Content::Missing
        {
            return Err(A::Error::custom("a part holds only one of text, raw, url and data"));
        }
    }
    Ok(part)
});
