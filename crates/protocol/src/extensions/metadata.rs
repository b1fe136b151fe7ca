//! The `metadata` of each A2A type: the keys that we know as typed fields, and the rest as they came.

use serde::{Deserialize, Serialize, Serializer, ser::SerializeMap};
use serde_json::Value;

use super::{
    ACTIVITY_URI, Activity, MessageActivity, STATUS_KEY, Snapshot, StatusDetails, TASK_KEY,
    TaskDetails,
};
use crate::{
    Struct, Text,
    protojson::{Field, Key},
};

macro_rules! metadata {
    ($(
        $(#[$doc:meta])*
        $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty = $key:expr,)* }
    )*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: Option<$type>,)*
            /// Keys that we do not know, and known keys whose value has another shape. A peer
            /// with another version of an extension so loses that detail and not the event.
            pub other: Struct,
        }

        impl Field for $name {
            fn is_unset(&self) -> bool {
                $(self.$field.is_none() &&)* self.other.is_empty()
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut map = serializer.serialize_map(None)?;
                $(if let Some(value) = &self.$field {
                    map.serialize_entry($key, value)?;
                })*
                for (key, value) in &self.other {
                    map.serialize_entry(key, value)?;
                }
                map.end()
            }
        }

        read_object!($name, |map| {
            let mut metadata = $name::default();
            while let Some((Key(key), value)) = map.next_entry::<_, Value>()? {
                $(if key == $key && let Ok(known) = Deserialize::deserialize(&value) {
                    metadata.$field = known;
                    continue;
                })*
                metadata.other.insert(key.into_owned(), value);
            }
            Ok(metadata)
        });
    )*};
}

metadata! {
    TaskMetadata {
        task: Box<TaskDetails> = TASK_KEY,
        status: StatusDetails = STATUS_KEY,
        activity: Snapshot = ACTIVITY_URI,
    }

    /// On a status update. `task` and `status` are there only when they changed.
    UpdateMetadata {
        task: Box<TaskDetails> = TASK_KEY,
        status: StatusDetails = STATUS_KEY,
        activity: Activity = ACTIVITY_URI,
    }

    MessageMetadata {
        /// Who sent a user's message.
        participant_id: Text = "participant_id",
        activity: Box<MessageActivity> = ACTIVITY_URI,
        a2ui_capabilities: ClientCapabilities = "a2uiClientCapabilities",
        /// The data of the surfaces that asked for it with `sendDataModel`.
        a2ui_data_model: Box<Value> = "a2uiClientDataModel",
    }

    PartMetadata {
        mime_type: Text = "mimeType",
    }
}

/// The A2UI catalogs that a renderer draws, by protocol version.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientCapabilities {
    #[serde(rename = "v0.9", skip_serializing_if = "Option::is_none")]
    v0_9: Option<Catalogs>,
    #[serde(rename = "v0.9.1", skip_serializing_if = "Option::is_none")]
    v0_9_1: Option<Catalogs>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Catalogs {
    supported_catalog_ids: Vec<Text>,
}

impl ClientCapabilities {
    pub fn new(catalog_ids: impl IntoIterator<Item = impl Into<Text>>) -> Self {
        let supported_catalog_ids = catalog_ids.into_iter().map(Into::into).collect();
        Self { v0_9: Some(Catalogs { supported_catalog_ids }), v0_9_1: None }
    }

    /// The catalogs that are listed under either version.
    pub fn catalog_ids(&self) -> impl Iterator<Item = &str> {
        let versions = self.v0_9.iter().chain(&self.v0_9_1);
        versions.flat_map(|version| &version.supported_catalog_ids).map(|id| &**id)
    }
}
