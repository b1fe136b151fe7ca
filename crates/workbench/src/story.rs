//! What an agent did in a turn, read from the events that it committed.

use std::{collections::HashMap, sync::Arc};

use a2ui::Surface;
use indexmap::{IndexMap, IndexSet};
use kernel::{Configuration, Event, FailureCode, Stage, State, TaskId};
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::recording::Logged;

/// Calls, rounds and tokens include those of sub-tasks. The rest is what the person saw.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Story {
    /// Replies and notices, in order.
    pub said: Vec<String>,
    pub calls: Vec<Called>,
    pub proposals: Vec<Called>,
    /// The source of each passage that an answer cited.
    pub citations: Vec<String>,
    pub cards: Vec<Drawn>,
    #[serde(serialize_with = "by_name")]
    pub state: State,
    pub error: Option<(FailureCode, String)>,
    pub rounds: u32,
    pub tokens: u64,
    /// What the model was last given, if it has been called.
    #[serde(skip)]
    pub(crate) given: Option<Arc<Configuration>>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Called {
    pub tool: String,
    pub arguments: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// A card as the turn left it.
#[derive(Debug, Clone, Serialize)]
pub struct Drawn {
    pub id: String,
    pub components: IndexSet<String>,
    #[serde(skip)]
    pub(crate) surface: Surface,
}

fn by_name<S: Serializer>(state: &State, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(state.name())
}

/// Follows a task from turn to turn, since a turn can change an earlier card.
#[derive(Default)]
pub(crate) struct Narrator {
    surfaces: HashMap<String, Surface>,
    state: State,
    given: Option<Arc<Configuration>>,
}

impl Narrator {
    pub(crate) fn tell(&mut self, root: TaskId, log: &[Logged]) -> Story {
        let (mut story, mut touched) = (Story::default(), IndexSet::new());
        let mut calls = IndexMap::new();
        for Logged { task, batch } in log {
            for event in &batch.events {
                story.tokens += event.tokens();
                story.rounds += u32::from(matches!(event, Event::RoundStarted));
                note_call(&mut calls, *task, event);
                if *task == root {
                    self.note_seen(&mut story, &mut touched, event);
                }
            }
        }
        story.said.retain(|text| !text.trim().is_empty());
        let cards = touched.iter().filter_map(|id| self.surfaces.get(id)).map(|surface| Drawn {
            id: surface.id().into(),
            components: surface.components().map(|component| component.kind.clone()).collect(),
            surface: surface.clone(),
        });
        let (calls, cards) = (calls.into_values().collect(), cards.collect());
        Story { calls, cards, state: self.state, given: self.given.clone(), ..story }
    }

    fn note_seen(&mut self, story: &mut Story, touched: &mut IndexSet<String>, event: &Event) {
        match event {
            Event::RoundFinished { output, .. } => story.said.push(output.text.to_string()),
            Event::Noticed { text, error } => {
                story.said.push(text.to_string());
                story.error = error.map(|code| (code, text.to_string())).or(story.error.take());
            }
            Event::Answered { citations } => {
                story.citations.extend(citations.iter().map(|it| it.passage.source.clone()));
            }
            Event::ProposalRecorded(proposal) if proposal.stage == Stage::Pending => {
                story.proposals.push(Called::new(&proposal.tool, proposal.arguments.clone()));
            }
            Event::StatusChanged(state) => self.state = *state,
            Event::Configured(given) => self.given = Some(given.clone()),
            Event::Drawn(messages) => {
                for message in messages {
                    let id = &message.surface_id;
                    touched.insert(id.clone());
                    let mut surface = self.surfaces.remove(id);
                    Surface::follow(&mut surface, message);
                    self.surfaces.extend(surface.map(|surface| (id.clone(), surface)));
                }
            }
            _ => {}
        }
    }
}

/// A person's command starts a call that no round has made.
fn note_call<'a>(calls: &mut IndexMap<(TaskId, &'a str), Called>, task: TaskId, event: &'a Event) {
    match event {
        Event::RoundFinished { output, .. } => calls.extend(output.calls.iter().map(|call| {
            ((task, call.id.as_str()), Called::new(&call.name, written(&call.arguments)))
        })),
        Event::ReadStarted(read) => {
            let called = || Called::new(&read.tool, read.arguments.clone());
            calls.entry((task, &read.call_id)).or_insert_with(called);
        }
        Event::ProposalRecorded(it) if it.stage == Stage::Pending && it.via.is_none() => {
            let called = || Called::new(&it.tool, it.arguments.clone());
            calls.entry((task, &it.call_id)).or_insert_with(called);
        }
        Event::CallFinished { result, .. } if result.is_error => {
            if let Some(called) = calls.get_mut(&(task, result.call_id.as_str())) {
                called.error = Some(result.content.to_string());
            }
        }
        _ => {}
    }
}

/// A model's arguments as JSON, or as a string where they are not.
pub(crate) fn written(arguments: &str) -> Value {
    let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
    serde_json::from_str(arguments).unwrap_or_else(|_| arguments.into())
}

impl Called {
    fn new(tool: &str, arguments: impl Into<Value>) -> Self {
        Self { tool: tool.into(), arguments: arguments.into(), error: None }
    }
}

impl std::fmt::Display for Called {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.tool, kernel::clip(&self.arguments.to_string(), 200))
    }
}
