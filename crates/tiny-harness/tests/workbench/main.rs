//! `eval`, `replay` and `manual` as a person runs them, on the example agent and with no key.

#![cfg(test)]

#[path = "../program/mod.rs"]
mod program;

use std::{fs, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::program::{BINARY, Process, command};

struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.run(0, &["init", "."]);
        desk
    }

    fn command(&self, args: &[&str]) -> Command {
        command(BINARY, self.0.path(), args)
    }

    /// What it printed: stdout, or stderr for a usage error.
    fn run(&self, exit: i32, args: &[&str]) -> String {
        let output = self.command(args).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(output.status.code(), Some(exit), "{args:?}\n{out}{err}");
        if exit == 2 { err } else { out }
    }

    fn json(&self, exit: i32, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(exit, &[args, &["--json"]].concat())).unwrap()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.0.path().join(file), text).unwrap();
    }

    /// Serves one message, and returns its task.
    fn task(&self, text: &str) -> String {
        let (_server, url) =
            Process::serving(&mut self.command(&["serve", "--bind", "127.0.0.1:0"]));
        self.run(0, &["send", "--url", &url, "--participant", "buyer", text]);
        self.json(0, &["tasks", "list"])[0]["id"].as_str().unwrap().into()
    }
}

#[test]
fn the_examples_golden_set_passes_and_files_no_ticket() {
    let desk = Desk::new();
    let args = ["eval", "golden", "--junit", "out/junit.xml", "--html", "out/report.html"];
    let report = desk.json(0, &args);

    assert_eq!(report["profiles"][0]["passed"], 8);
    assert!(desk.read("out/junit.xml").contains(r#"tests="8" failures="0""#));
    assert!(desk.read("out/report.html").contains("8 cases passed"));
    desk.write(
        "tickets.toml",
        "[[case]]\nname = 'Tickets'\ndisplay = 'text'\n[[case.turn]]\nsay = '/desk__list_tickets'\n\
         expect = { text = 'No tracking update', not_text = 'Copy of an invoice' }",
    );
    desk.run(0, &["eval", "tickets.toml"]);
    assert_eq!(desk.json(0, &["tasks", "list"]), json!([]));
}

#[test]
fn a_suite_saved_on_windows_means_the_same() {
    let desk = Desk::new();
    let saved = format!("\u{feff}{}", desk.read("golden/desk.toml").replace('\n', "\r\n"));
    desk.write("golden/MORE.TOML", &saved);
    desk.write("golden/._desk.toml", "\0");
    assert_eq!(desk.json(0, &["eval", "golden"])["profiles"][0]["passed"], 16);
}

#[test]
fn a_suite_in_utf_16_runs_and_is_not_spoilt_by_a_saved_case() {
    let desk = Desk::new();
    let text = format!("\u{feff}{}", desk.read("golden/desk.toml"));
    let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(desk.0.path().join("wide.toml"), bytes).unwrap();
    let task = desk.task("Hello");
    assert!(desk.run(2, &["replay", &task, "--save", "wide.toml"]).contains("save it as UTF-8"));
    assert_eq!(desk.json(0, &["eval", "wide.toml"])["profiles"][0]["passed"], 8);
}

#[test]
fn an_export_keeps_control_characters_but_never_prints_one() {
    let (desk, text) = (Desk::new(), "é\u{9b}2J\u{1b}[0m\u{7f}計");
    let printed = desk.run(0, &["tasks", "export", &desk.task(text)]);
    assert!(!printed.contains(|it: char| it.is_control() && it != '\n'));
    let export: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(export["state"], "awaiting-next-message");
    assert!(export["log"].to_string().contains(&json!(text).to_string()));
}

#[test]
fn a_live_run_needs_a_model() {
    assert!(Desk::new().run(2, &["eval", "golden", "--live"]).contains("--live: No model"));
}

#[test]
fn profiles_that_name_a_model_are_compared_without_the_scripts() {
    let desk = Desk::new();
    desk.write("compare.toml", "[profile.search]\n[profile.noise]\nmodel.provider = 'synthetic'");
    let report = desk.json(1, &["eval", "golden", "compare.toml", "--case", "RETURN window"]);

    let row = |it: &Value| json!([it["name"], it["provider"], it["scripted"], it["pass_rate"]]);
    let rows: Vec<_> = report["profiles"].as_array().unwrap().iter().map(row).collect();
    assert_eq!(rows, [json!(["search", "none", 0, 1.0]), json!(["noise", "synthetic", 0, 0.0])]);
}

#[test]
fn a_mistake_in_a_suite_is_exit_2_and_names_its_place() {
    let desk = Desk::new();
    let case = "[[case]]\nname = 'A'\n[[case.turn]]\nsay = 'Hi'\n";
    for (text, fault) in [
        (
            format!("{case}expect.citation = 'a.md'"),
            "s.toml:5: case[0].turn[0].expect.citation: unknown key `citation`; did you mean `citations`?",
        ),
        (format!("{case}[[case.turn]]"), "s.toml:5: case[0].turn[1]: a turn has exactly one"),
        (format!("{case}{case}"), "two cases are named \"A\""),
        (case.replace("say = 'Hi'", "decide = 'confirm'"), "must start with a turn that has `say`"),
        (
            format!("[profile.p]\ninstructions_file = 'lost.md'\n{case}"),
            "profile p: agent.instructions_file",
        ),
        ("# To do".into(), "s.toml has no [[case]]"),
    ] {
        desk.write("s.toml", &text);
        let error = desk.run(2, &["eval", "s.toml"]);
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn a_stored_task_replays_until_the_agent_changes_and_becomes_a_case() {
    let desk = Desk::new();
    let task = desk.task("How long do I have to return something?");
    assert!(desk.run(0, &["replay", &task]).contains("steps happened as recorded"));

    let before = desk.read("golden/desk.toml");
    let save = ["replay", &task, "--save", "golden/desk.toml", "--name", "Saved"];
    desk.run(0, &save);
    assert!(desk.run(2, &save).contains("--name"));
    assert!(desk.read("golden/desk.toml").starts_with(&before));
    assert_eq!(desk.json(0, &["eval", "golden"])["profiles"][0]["passed"], 9);

    // Nothing listens at this address, and the key is not set.
    let model = "[model]\nbase_url = 'http://127.0.0.1:9/v1'\nname = 'new'\napi_key_env = 'UNSET'";
    let config = format!("{}\n{model}\n[limits]\nrounds = 1", desk.read("tiny-harness.toml"));
    desk.write("tiny-harness.toml", &config);
    desk.write("prompt.md", &format!("{}\nSpeak Norwegian.", desk.read("prompt.md")));
    let text = desk.run(1, &["replay", &task]);
    for part in
        ["and is openai-compatible/new", "+ Speak Norwegian.", "DIVERGED at turn 1, round 1"]
    {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn completions_and_man_pages_know_the_commands() {
    let desk = Desk::new();
    desk.run(0, &["manual", "share"]);
    for file in ["tiny-harness.bash", "_tiny-harness", "tiny-harness.fish", "_tiny-harness.ps1"] {
        assert!(desk.read(&format!("share/completions/{file}")).contains("junit"), "{file}");
    }
    assert!(desk.read("share/man/tiny-harness.1").contains("tiny\\-harness\\-replay"));
    assert!(desk.read("share/man/tiny-harness-eval.1").contains("junit"));
}
