//! The references that are generated from the code. `UPDATE=1` writes them again.

use std::{env, fmt::Write, fs, path::Path};

use clap::{Command, CommandFactory};
use schemars::generate::SchemaSettings;
use serde_json::Value;
use tiny_harness::{Config, cli::Cli};

const MARK: &str =
    "<!-- The rest of this page is generated: UPDATE=1 cargo test --test library references -->\n";

/// Holds a file to `generated`: all of it, or in a page what follows the mark.
fn check(path: &str, generated: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    let found = fs::read_to_string(&file).unwrap_or_default();
    let written = found.split_once(MARK).map(|(written, _)| format!("{written}{MARK}"));
    let expected = written.unwrap_or_default() + generated;
    if env::var_os("UPDATE").is_some() {
        return fs::write(file, expected).expect("the checkout can be written");
    }
    assert!(found == expected, "{path} is out of date; run this test with UPDATE=1");
}

fn schema() -> Value {
    let mut settings = SchemaSettings::draft07();
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().into_root_schema_for::<Config>().to_value();
    tidy(&mut schema);
    schema
}

/// TOML has no null, and a doc comment's line breaks are not the reader's.
fn tidy(schema: &mut Value) {
    match schema {
        Value::Array(items) => {
            items.retain(|item| !item.is_null() && item != "null" && item["type"] != "null");
            items.iter_mut().for_each(tidy);
        }
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(tidy);
            if let Some(Value::String(description)) = fields.get_mut("description") {
                *description = description.replace('\n', " ");
            }
        }
        _ => {}
    }
}

#[test]
fn the_schema_for_editors_is_current() {
    check("schemas/config.json", &format!("{:#}\n", schema()));
}

#[test]
fn the_configuration_reference_is_current() {
    let mut page = String::new();
    for (name, section) in schema()["properties"].as_object().into_iter().flatten() {
        describe_table(&mut page, name, section);
    }
    check("docs/configuration.md", &page);
}

fn describe_table(page: &mut String, name: &str, table: &Value) {
    let (name, keys) = match table["additionalProperties"]["properties"].as_object() {
        Some(keys) => (format!("{name}.NAME"), Some(keys)),
        None => (name.to_owned(), table["properties"].as_object()),
    };
    let is_table = |value: &Value| value["additionalProperties"]["properties"].is_object();
    let _ = write!(
        page,
        "\n## `[{name}]`\n\n{}\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n",
        about(table)
    );
    for (key, value) in keys.into_iter().flatten().filter(|(_, value)| !is_table(value)) {
        let default = value
            .get("default")
            .map(Value::to_string)
            .filter(|it| !["[]", "{}"].contains(&it.as_str()));
        let default = default.map(|it| format!("`{it}`")).unwrap_or_default();
        let _ = writeln!(
            page,
            "| `{key}` | {} | {default} | {} |",
            kind(value),
            about(value).replace('|', "\\|")
        );
    }
    for (key, value) in keys.into_iter().flatten().filter(|(_, value)| is_table(value)) {
        describe_table(page, &format!("{name}.{key}"), value);
    }
}

fn about(value: &Value) -> &str {
    let inner = || value["anyOf"][0]["description"].as_str();
    value["description"].as_str().or_else(inner).unwrap_or_default()
}

fn kind(value: &Value) -> String {
    if let Some(choices) = ["oneOf", "anyOf", "enum"].iter().find_map(|key| value[key].as_array()) {
        return choices.iter().map(kind).collect::<Vec<_>>().join(", ");
    }
    if let Some(word) = value.as_str().or(value["const"].as_str()) {
        return format!("`{word}`");
    }
    match value["type"].as_str().or(value["type"][0].as_str()).unwrap_or_default() {
        "string" if value["examples"][0] == "8s" => "time".into(),
        "array" => "list".into(),
        "object" => "table".into(),
        other => other.into(),
    }
}

#[test]
fn the_command_line_reference_is_current() {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.clone().debug_assert();
    command.build();
    let mut page = String::new();
    describe_command(&mut page, "tiny-harness", &mut command);
    check("docs/cli.md", &page);
}

fn describe_command(page: &mut String, name: &str, command: &mut Command) {
    if name == "tiny-harness" || !command.has_subcommands() {
        let help = command.render_help().to_string();
        let is_shared = |line: &&str| {
            name.contains(' ')
                && (line.contains("--config <FILE>  ") || line.contains("-h, --help"))
        };
        let help: Vec<_> =
            help.lines().filter(|line| !is_shared(line)).map(str::trim_end).collect();
        let _ = write!(
            page,
            "\n## `{name}`\n\n```text\n{}\n```\n",
            help.join("\n").trim_end_matches("Options:").trim_end()
        );
    }
    for child in command.get_subcommands_mut().filter(|child| !child.is_hide_set()) {
        describe_command(page, &format!("{name} {}", child.get_name()), child);
    }
}
