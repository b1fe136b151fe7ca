//! A run's input, as far as we read it.

use a2ui::Action;
use kernel::{ClientResult, Display, Refusal, ports::ToolSpec};
use protocol::extensions::ClientCapabilities;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Input {
    pub thread_id: String,
    pub run_id: String,
    pub parent_run_id: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub messages: Vec<Message>,
    #[serde(default, deserialize_with = "or_default")]
    pub resume: Vec<Resume>,
    #[serde(default, deserialize_with = "or_default")]
    tools: Vec<Tool>,
    #[serde(default, deserialize_with = "or_default")]
    context: Vec<Context>,
    /// Any JSON at all, so only what we know of it is read, and later.
    #[serde(default)]
    forwarded_props: Value,
}

/// A message of the thread. It goes back to the client as it came.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Message {
    pub id: String,
    pub role: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub content: Value,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<String>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Resume {
    pub interrupt_id: String,
    pub status: Resolution,
    #[serde(default)]
    pub payload: Value,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Resolution {
    Resolved,
    Cancelled,
}

#[derive(Deserialize)]
struct Tool {
    name: String,
    #[serde(default)]
    description: String,
    parameters: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
struct Context {
    description: String,
    value: String,
}

/// The Python SDK writes an absent list as `null`.
fn or_default<'de, D, T>(input: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(input).map(Option::unwrap_or_default)
}

impl Input {
    pub(super) fn tools(&self) -> Vec<ToolSpec> {
        let spec = |tool: &Tool| ToolSpec {
            name: tool.name.clone(),
            description: tool.description.clone(),
            parameters: (tool.parameters.clone())
                .map_or_else(|| json!({ "type": "object", "properties": {} }), Value::Object),
        };
        self.tools.iter().map(spec).collect()
    }

    pub(super) fn tool_names(&self) -> impl Iterator<Item = &str> {
        self.tools.iter().map(|tool| tool.name.as_str())
    }

    pub(super) fn result_of(&self, call_id: &str) -> Option<ClientResult> {
        let mut messages = self.messages.iter().rev();
        let message = messages.find(|it| it.tool_call_id.as_deref() == Some(call_id))?;
        let error = message.rest.get("error").and_then(Value::as_str).filter(|it| !it.is_empty());
        Some(ClientResult {
            call_id: call_id.into(),
            content: error.map_or_else(|| message.text(), str::to_owned),
            is_error: error.is_some(),
        })
    }

    pub(super) fn aside(&self) -> Option<String> {
        let line = |it: &Context| format!("[Application context] {}: {}", it.description, it.value);
        let lines: Vec<_> = self.context.iter().map(line).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    pub(super) fn action(&self) -> Result<Option<Action>, Refusal> {
        let Value::Object(sent) = &self.forwarded_props["a2uiAction"]["userAction"] else {
            return Ok(None);
        };
        let mut sent = sent.clone();
        sent.entry("timestamp").or_insert_with(|| jiff::Timestamp::now().to_string().into());
        Action::deserialize(Value::Object(sent)).map(Some).map_err(|error| {
            Refusal::Invalid(format!("forwardedProps.a2uiAction.userAction: {error}"))
        })
    }

    pub(super) fn display(&self) -> Display {
        let declared =
            ClientCapabilities::deserialize(&self.forwarded_props["a2uiClientCapabilities"]);
        let is_rich = declared.is_ok_and(|it| it.catalog_ids().any(|id| id == a2ui::RICH_CATALOG));
        if is_rich { Display::Rich } else { Display::Basic }
    }

    pub(super) fn data_models(&self) -> Map<String, Value> {
        let surfaces = &self.forwarded_props["a2uiClientDataModel"]["surfaces"];
        surfaces.as_object().cloned().unwrap_or_default()
    }
}

impl Message {
    pub(super) fn new(id: &str, role: &str, content: &str) -> Self {
        Self { id: id.into(), role: role.into(), content: content.into(), ..Self::default() }
    }

    /// Its text, be that the whole content or some of its parts.
    pub(super) fn text(&self) -> String {
        let parts = self.parts().filter_map(|part| part["text"].as_str());
        self.content.as_str().into_iter().chain(parts).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn has_files(&self) -> bool {
        self.parts().any(|part| part["type"] != "text")
    }

    fn parts(&self) -> impl Iterator<Item = &Value> {
        self.content.as_array().into_iter().flatten()
    }
}
