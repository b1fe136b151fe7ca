//! Tools whose server a replay does not ask, described from the way that the log shows them in use.

use indexmap::IndexMap;
use kernel::{
    Event,
    ports::{Effect, Tool, ToolSpec},
};
use serde_json::{Value, json};

use super::step::INVALID_ARGUMENTS;
use crate::{Recording, story::written};

/// A stand-in for each tool of the log whose name passes `is_absent`.
pub(super) fn stand_ins(recording: &Recording, is_absent: impl Fn(&str) -> bool) -> Vec<Tool> {
    let (mut tools, mut calls) = (IndexMap::new(), IndexMap::new());
    for (_, event) in recording.events() {
        match event {
            Event::RoundFinished { output, .. } => {
                calls.extend(output.calls.iter().map(|call| (&call.id, &call.arguments)));
            }
            Event::ProposalRecorded(it) => {
                let tool = named(&mut tools, &it.tool);
                (tool.effect, tool.title) = (Effect::Write, it.title.clone());
                (tool.spec.description, tool.spec.parameters) =
                    (it.description.clone(), it.schema.clone());
            }
            // A command's words become arguments by the names and types in the schema.
            Event::ReadStarted(read) => {
                let schema = &mut named(&mut tools, &read.tool).spec.parameters;
                for (key, value) in &read.arguments {
                    schema["properties"][key] = match value {
                        _ if !read.call_id.starts_with("command-") => continue,
                        Value::Number(_) => json!({ "type": "number" }),
                        Value::Bool(_) => json!({ "type": "boolean" }),
                        Value::String(_) => json!({ "type": "string" }),
                        _ => json!({}),
                    };
                }
            }
            // What the real schema refused, this one refuses too.
            Event::CallFinished { result, .. } if result.content.starts_with(INVALID_ARGUMENTS) => {
                let refused = &mut named(&mut tools, &result.name).spec.parameters["not"]["enum"];
                let known = refused.as_array().into_iter().flatten().cloned();
                *refused = known.chain(calls.get(&result.call_id).map(|it| written(it))).collect();
            }
            _ => {}
        }
    }
    tools.into_values().filter(|tool| is_absent(&tool.spec.name)).collect()
}

fn named<'a>(tools: &'a mut IndexMap<String, Tool>, name: &str) -> &'a mut Tool {
    tools.entry(name.into()).or_insert_with(|| {
        let parameters = json!({ "type": "object" });
        let spec = ToolSpec { name: name.into(), description: String::new(), parameters };
        Tool { spec, title: name.into(), effect: Effect::Read, timeout: None, calls_per_turn: None }
    })
}
