//! Turns a server's definitions into the kernel's tools: their names, effects and limits.

use std::collections::{BTreeMap, btree_map::Entry};

use kernel::ports::{Effect, Tool, ToolSpec};
use serde::Deserialize;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::McpConfig;

const MAX_NAME: usize = 64;

/// What one server offers, sorted by the server's names so that the prompt never depends on the
/// order of a listing.
#[derive(Default)]
pub(super) struct Offer {
    pub tools: BTreeMap<String, Tool>,
    pub warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Definition {
    name: String,
    title: Option<String>,
    description: Option<String>,
    input_schema: Option<Map<String, Value>>,
    annotations: Option<Annotations>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Annotations {
    title: Option<String>,
    read_only_hint: Option<bool>,
}

impl Offer {
    pub(super) fn new(server: &str, config: &McpConfig, definitions: Vec<Value>) -> Self {
        let Self { mut tools, mut warnings } = Self::default();
        for definition in definitions {
            let label = definition["name"].to_string();
            let added = read(server, config, definition).and_then(|(name, tool)| {
                let Entry::Vacant(entry) = tools.entry(name) else {
                    return Err("it is listed twice".into());
                };
                entry.insert(tool);
                Ok(())
            });
            warnings.extend(added.err().map(|why| format!("the tool {label} is left out: {why}")));
        }

        let settings = [&config.read_only, &config.confirm, &config.exclude].into_iter().flatten();
        for setting in settings.chain(config.tools.keys()) {
            if !tools.iter().any(|(name, tool)| means(setting, name, &tool.spec.name)) {
                warnings.push(format!("it has no tool {setting:?}, which the configuration names"));
            }
        }
        tools.retain(|name, tool| {
            !config.exclude.iter().any(|setting| means(setting, name, &tool.spec.name))
        });
        Self { tools, warnings }
    }
}

fn read(server: &str, config: &McpConfig, definition: Value) -> Result<(String, Tool), String> {
    let Definition { name, title, description, input_schema, annotations } =
        serde_json::from_value(definition).map_err(|error| error.to_string())?;
    let annotations = annotations.unwrap_or_default();
    let mut schema = input_schema.unwrap_or_default();
    if *schema.entry("type").or_insert("object".into()) != "object" {
        return Err("its arguments are not an object".into());
    }

    let alias = alias(server, &name);
    let is_in = |list: &[String]| list.iter().any(|setting| means(setting, &name, &alias));
    let is_hinted = config.trust_hints.unwrap_or(config.command.is_some())
        && annotations.read_only_hint == Some(true);
    let is_read = !is_in(&config.confirm) && (is_hinted || is_in(&config.read_only));
    let own = config.tools.get(&name).or(config.tools.get(&alias)).cloned().unwrap_or_default();
    let title = title.or(annotations.title).filter(|title| !title.trim().is_empty());
    let title = title.unwrap_or_else(|| name.clone());

    let tool = Tool {
        spec: ToolSpec {
            name: alias,
            description: description.unwrap_or_else(|| title.clone()),
            parameters: schema.into(),
        },
        title,
        effect: if is_read { Effect::Read } else { Effect::Write },
        timeout: own.timeout.or(config.timeout).map(|period| period.0),
        calls_per_turn: own.calls_per_turn.or(config.calls_per_turn),
    };
    Ok((name, tool))
}

/// A setting may use the server's name for a tool or the model's.
fn means(setting: &str, name: &str, alias: &str) -> bool {
    setting == name || setting == alias
}

/// `<server>__<tool>` where every provider takes that and it can mean nothing else. Any other name
/// is made legal and ends in a hash of the original, so it never depends on which tools exist.
fn alias(server: &str, tool: &str) -> String {
    let name = format!("{server}__{tool}");
    let mut legal = tool_prefix(server) + &tool.replace(is_illegal, "_");
    if legal == name && name.len() <= MAX_NAME && name.find("__") == Some(server.len()) {
        return name;
    }
    let hash = Sha256::digest(format!("{server}\0{tool}"));
    let suffix = format!("_{:08x}", u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]));
    legal.truncate(MAX_NAME - suffix.len());
    legal + &suffix
}

/// How the model's name for each of a server's tools begins.
pub fn tool_prefix(server: &str) -> String {
    let guard = if server.starts_with(|c: char| c.is_ascii_digit() || c == '-') { "_" } else { "" };
    format!("{guard}{}__", server.replace(is_illegal, "_"))
}

fn is_illegal(c: char) -> bool {
    !(c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}
