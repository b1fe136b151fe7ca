//! Turning a stored task into the text of a golden case.

use std::collections::HashMap;

use kernel::{
    Body, Display, Event, Proposal, ProposalId, Stage, State, TaskId,
    ports::{Arguments, Output, RemoteState, ToolOutput},
};
use serde_json::{Value, json};

use crate::{
    Recording,
    recording::{Logged, edits, is_verdict},
    story::{Narrator, Story, written},
};

/// How much of an answer becomes the expected text.
const EXPECTED_WORDS: usize = 8;

#[derive(Debug)]
pub struct Golden {
    /// One `[[case]]`, to append to a suite file.
    pub toml: String,
    pub turns: usize,
    /// Why the case ends before the task does.
    pub cut_short: Option<&'static str>,
}

impl Recording {
    /// A case that scripts the model, cans the tools, and expects what happened.
    /// The error is why not even the first turn can be one.
    pub fn to_golden(&self, name: &str) -> Result<Golden, &'static str> {
        let mut writer = Writer::of(self);
        let starts: Vec<_> = (self.log.iter().enumerate())
            .filter_map(|(at, logged)| Some((at, writer.input(logged)?)))
            .collect();
        let (mut turns, mut cut_short) = (Vec::new(), None);
        for (number, (start, input)) in starts.iter().enumerate() {
            let end = starts.get(number + 1).map_or(self.log.len(), |(at, _)| *at);
            match input.clone().and_then(|input| writer.turn(&input, &self.log[*start..end])) {
                Ok(turn) => turns.push(turn),
                Err(reason) if turns.is_empty() => return Err(reason),
                Err(reason) => {
                    cut_short = Some(reason);
                    break;
                }
            }
        }

        let mut head = format!("[[case]]\nname = {}\n", literal(&name.into()));
        let display = self.events().find_map(|(_, event)| match event {
            Event::MessageReceived { heard: Some(heard), .. } => Some(heard.display),
            Event::DisplayChanged(display) => Some(*display),
            _ => None,
        });
        head += &line("display", json!(display.unwrap_or(Display::Basic)));
        head += &line("participant", json!(self.participants.first().map(|it| &it.id)));
        let count = turns.len();
        let sections: Vec<_> = [head].into_iter().chain(turns).chain(writer.results).collect();
        Ok(Golden { toml: sections.join("\n"), turns: count, cut_short })
    }
}

struct Writer<'a> {
    recording: &'a Recording,
    narrator: Narrator,
    proposed: HashMap<ProposalId, &'a Proposal>,
    arguments: HashMap<&'a str, &'a Arguments>,
    /// The name of each sub-task, and its remote agent.
    sub_tasks: HashMap<TaskId, (&'a str, Option<&'a str>)>,
    results: Vec<String>,
}

impl<'a> Writer<'a> {
    fn of(recording: &'a Recording) -> Self {
        let (mut proposed, mut arguments, mut sub_tasks) =
            (HashMap::new(), HashMap::new(), HashMap::new());
        for (_, event) in recording.events() {
            match event {
                Event::ProposalRecorded(it) => {
                    proposed.entry(it.id).or_insert(&**it);
                    arguments.insert(it.call_id.as_str(), &it.arguments);
                }
                Event::ReadStarted(it) => drop(arguments.insert(&it.call_id, &it.arguments)),
                Event::SubTaskSpawned(it) => {
                    sub_tasks.insert(it.id, (it.name.as_str(), it.mandate.agent.as_deref()));
                }
                _ => {}
            }
        }
        let (narrator, results) = (Narrator::default(), Vec::new());
        Self { recording, narrator, proposed, arguments, sub_tasks, results }
    }

    /// The lines for what a person did in this commit, if anything.
    fn input(&self, Logged { task, batch }: &Logged) -> Option<Result<String, &'static str>> {
        let from = |id| match self.recording.participants.first() {
            Some(first) if first.id == id => String::new(),
            _ => line("from", json!(id)),
        };
        let mut decided = Vec::new();
        for event in &batch.events {
            match event {
                Event::MessageReceived { message, .. } if *task == self.recording.task => {
                    let said = match &message.body {
                        Body::Action { action, .. } if is_verdict(action) => continue,
                        Body::Action { action, .. } if action.name == a2ui::cards::ANSWER => {
                            line("say", json!(action.context.get("answer")))
                        }
                        Body::Action { action, .. } => {
                            let context = data(action.context.clone().into());
                            line("press", json!({ "event": action.name, "context": context }))
                        }
                        _ => line("say", json!(message.text())),
                    };
                    return Some(Ok(from(message.sender()?.clone()) + &said));
                }
                Event::ProposalRecorded(it) if it.via.is_none() && it.answered.is_some() => {
                    let is_decision = matches!(it.stage, Stage::Confirmed | Stage::Dismissed);
                    decided.extend(is_decision.then_some(it));
                }
                _ => {}
            }
        }
        let first = decided.first()?;
        let is_confirmed = first.stage == Stage::Confirmed;
        let mut lines = from(first.answered.clone()?.0);
        lines += &line("decide", json!(if is_confirmed { "confirm" } else { "dismiss" }));
        if let [only] = decided[..] {
            let proposed = self.proposed.get(&only.id)?;
            lines += &line("proposal", call(&only.tool, proposed.arguments.clone().into()));
            lines += &line("edits", json!(edits(proposed, only)));
        } else if decided.iter().any(|it| it.stage != first.stage) {
            return Some(Err("one message both confirmed and dismissed"));
        }
        Some(Ok(lines))
    }

    fn turn(&mut self, input: &str, log: &[Logged]) -> Result<String, &'static str> {
        let root = self.recording.task;
        // Complete and Cancel are not the agent's doing.
        let is_ending = |it: &Logged| {
            it.task == root && matches!(it.batch.events.first(), Some(Event::EndRequested(_)))
        };
        let log = log.split(is_ending).next().unwrap_or_default();
        let (mut script, mut results) = (Vec::new(), Vec::new());
        for Logged { task, batch } in log {
            for event in &batch.events {
                match event {
                    Event::RoundCut { .. } => return Err("the model failed or was cut off"),
                    Event::ClientCalled(_) => return Err("the model called a tool of the client"),
                    Event::RoundFinished { output, .. } => script.push(self.round(*task, output)),
                    _ => results.extend(self.result(*task, event)),
                }
            }
        }
        let story = self.narrator.tell(root, log);
        if !story.state.is_at_rest() {
            return Err("the agent had not finished when the next thing happened");
        }
        self.results.extend(results);
        let answer = script.iter().rev().find_map(Value::as_str).map(str::to_owned);
        Ok(format!(
            "[[case.turn]]\n{input}{}{}",
            line("script", script.into()),
            expectations(&story, answer.as_deref())
        ))
    }

    fn round(&self, task: TaskId, output: &Output) -> Value {
        let sub_task = self.sub_tasks.get(&task).map(|(name, _)| name);
        let calls = output.calls.iter().map(|it| call(&it.name, written(&it.arguments)));
        match &calls.collect::<Vec<_>>()[..] {
            [] if sub_task.is_none() => json!(output.text),
            calls => json!({
                "sub_task": sub_task,
                "text": Some(&output.text).filter(|text| !text.is_empty()),
                "call": match calls { [] => Value::Null, [one] => one.clone(), _ => calls.into() },
            }),
        }
    }

    fn result(&self, task: TaskId, event: &Event) -> Option<String> {
        let lines = match event {
            Event::CallFinished { result, kept: Some((_, output)), .. } => {
                let ToolOutput { text, structured, is_error, .. } = &**output;
                let arguments = Value::from((*self.arguments.get(&*result.call_id)?).clone());
                let structured =
                    structured.clone().filter(|it| written(text) != *it || text.is_empty());
                line("tool", json!(result.name))
                    + &line("arguments", data(arguments))
                    + &line("text", json!(Some(text).filter(|text| !text.is_empty())))
                    + &line("data", structured.map_or(Value::Null, |it| it.to_string().into()))
                    + &line("fails", json!(is_error.then_some(true)))
            }
            Event::RemoteReported(report) => {
                let agent = line("agent", json!(self.sub_tasks.get(&task)?.1));
                match &report.state {
                    RemoteState::Answered { text } => agent + &line("text", json!(text)),
                    RemoteState::Failed { cause } => {
                        agent + &line("text", json!(cause)) + &line("fails", json!(true))
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(format!("[[case.result]]\n{lines}"))
    }
}

fn expectations(story: &Story, answer: Option<&str>) -> String {
    let opening = answer.unwrap_or_default().split_whitespace().take(EXPECTED_WORDS);
    let opening = opening.collect::<Vec<_>>().join(" ");
    let tools = story.calls.iter().filter(|it| it.error.is_none()).map(|it| json!(it.tool));
    let proposals = story.proposals.iter().map(|it| call(&it.tool, it.arguments.clone()));
    // Every card has rows, columns and text, so its rarest component says the most about it.
    let is_telling = |kind: &&String| !["Card", "Column", "Row", "Text"].contains(&kind.as_str());
    let cards = story.cards.iter().filter_map(|card| {
        card.components.iter().rfind(is_telling).or(card.components.first()).map(|it| json!(it))
    });
    let some = |list: Vec<Value>| json!(Some(list).filter(|list| !list.is_empty()));
    let state = Some(story.state).filter(|state| *state != State::AwaitingMessage);
    [
        ("text", json!(Some(opening).filter(|text| !text.is_empty()))),
        ("tools", some(tools.collect())),
        ("proposals", proposals.collect()),
        ("citations", some(story.citations.iter().map(|it| json!(it)).collect())),
        ("cards", some(cards.collect())),
        ("state", json!(state.map(State::name))),
        ("error", json!(story.error.as_ref().map(|(code, _)| code))),
    ]
    .map(|(key, value)| line(&format!("expect.{key}"), value))
    .concat()
}

fn call(tool: &str, arguments: Value) -> Value {
    match arguments.as_object() {
        Some(none) if none.is_empty() => tool.into(),
        _ => json!({ "tool": tool, "arguments": data(arguments) }),
    }
}

/// An object as it is if TOML can hold it, and anything else as JSON in a string.
fn data(value: Value) -> Value {
    fn fits(value: &Value) -> bool {
        match value {
            Value::Null => false,
            Value::Number(number) => number.is_i64() || number.is_f64(),
            Value::Array(items) => items.iter().all(fits),
            Value::Object(fields) => fields.values().all(fits),
            Value::Bool(_) | Value::String(_) => true,
        }
    }
    if value.is_object() && fits(&value) { value } else { value.to_string().into() }
}

/// A key with its value, or nothing for `null`. A long list gets a line for each item.
fn line(key: &str, value: Value) -> String {
    let short = literal(&value);
    match value {
        Value::Null => String::new(),
        Value::Array(items) if key.len() + short.len() > 96 => {
            let rows: String = items.iter().map(|it| format!("  {},\n", literal(it))).collect();
            format!("{key} = [\n{rows}]\n")
        }
        _ => format!("{key} = {short}\n"),
    }
}

fn literal(value: &Value) -> String {
    to_toml(value).map(|value| value.to_string()).unwrap_or_default()
}

/// A `null` is left out.
fn to_toml(value: &Value) -> Option<toml::Value> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(it) => it.as_i64().map(Into::into).or(it.as_f64().map(Into::into))?,
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => toml::Value::Array(items.iter().filter_map(to_toml).collect()),
        Value::Object(fields) => toml::Value::Table(
            fields.iter().filter_map(|(key, it)| Some((key.clone(), to_toml(it)?))).collect(),
        ),
    })
}
