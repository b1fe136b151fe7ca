//! The kernel's values in A2A's types and in those of our extensions.

use std::sync::Arc;

use a2ui::size_of_json;
use kernel::{
    Body, Details, EntryId, Kind, Lifecycle, QUOTE_BYTES, Role, Snapshot, State, Status, StepState,
    Trace, TraceKind, TraceState, clip,
};
use protocol::{
    Artifact, Json, Message, Part, TaskState, TaskStatus, Text,
    extensions::{self as x, Activity, MessageActivity, Progress, StatusDetails, SubState},
};

/// What an event may hold besides its envelope and a task's details, of the 1 MiB that it may be.
pub(super) const EVENT_BYTES: usize = 800 << 10;
const MAX_CITATIONS: usize = 100;

/// The ids that every message and event of a task carries.
#[derive(Clone)]
pub(super) struct Ids {
    pub task: Text,
    pub context: Text,
}

impl Ids {
    pub(super) fn of(task: &Snapshot) -> Self {
        Self { task: task.id.to_string().into(), context: task.context.as_str().into() }
    }

    pub(super) fn message(&self, message: &kernel::Message) -> Message {
        let mut wire = Message {
            message_id: message.id.as_str().into(),
            role: if message.sender().is_some() {
                protocol::Role::User
            } else {
                protocol::Role::Agent
            },
            parts: message.text().cloned().map(Part::text).into_iter().collect(),
            task_id: self.task.clone(),
            context_id: self.context.clone(),
            ..Message::default()
        };
        wire.metadata.participant_id = message.sender().map(|sender| sender.as_str().into());
        wire.metadata.activity = match &message.body {
            Body::Text { .. } | Body::Notice { error: None, .. } => None,
            Body::Action { action, .. } => {
                let action = a2ui::ClientMessage::Action(a2ui::Action::clone(action));
                wire.parts.push(Part::a2ui(Json::of(&[action])));
                None
            }
            Body::Answer { reply, citations, .. } => Some(Box::new(MessageActivity {
                artifact_id: Some(reply_id(*reply)),
                citations: self::citations(citations),
                ..MessageActivity::default()
            })),
            Body::Notice { error: Some(code), .. } => Some(Box::new(MessageActivity {
                error: Some(code.name().into()),
                ..MessageActivity::default()
            })),
        };
        wire
    }

    pub(super) fn status(&self, status: &Status) -> TaskStatus {
        TaskStatus {
            state: state(status.state),
            message: status.message.as_deref().map(|message| self.message(message)),
            timestamp: Some(status.at.into()),
        }
    }
}

/// Cuts a message down until it is at most `bytes` of JSON. GetTask has all of it.
pub(super) fn fit(message: &mut Message, bytes: usize) {
    let is_short = |part: &Part| part.as_text().is_some_and(|text| text.len() < 4_096);
    let cites = message.metadata.activity.as_ref().is_some_and(|it| !it.citations.is_empty());
    if message.parts.iter().all(is_short) && !cites {
        return;
    }
    while size_of_json(message) > bytes {
        let text = message.text();
        if text.len() < 100 {
            message.metadata.activity.iter_mut().for_each(|activity| activity.citations.clear());
        }
        message.parts = vec![Part::text(clip(&text, text.len() / 4 * 3))];
    }
}

pub(super) fn state(state: State) -> TaskState {
    match state {
        State::Working => TaskState::Working,
        State::AwaitingMessage | State::AwaitingAnswer | State::AwaitingConfirmation => {
            TaskState::InputRequired
        }
        State::Completed => TaskState::Completed,
        State::Canceled => TaskState::Canceled,
        State::Failed => TaskState::Failed,
    }
}

pub(super) fn sub_state(state: State) -> StatusDetails {
    let sub_state = match state {
        State::AwaitingMessage => Some(SubState::AwaitingNextMessage),
        State::AwaitingAnswer => Some(SubState::AwaitingAnswer),
        State::AwaitingConfirmation => Some(SubState::AwaitingConfirmation),
        State::Working | State::Completed | State::Canceled | State::Failed => None,
    };
    StatusDetails { sub_state }
}

pub(super) fn reply_id(number: u32) -> Text {
    format!("reply-{number}").into()
}

const CARD_ID_PREFIX: &str = "ui-";

pub(super) fn card_id(surface: &str) -> Text {
    format!("{CARD_ID_PREFIX}{surface}").into()
}

pub(super) fn is_confirmation(artifact_id: &str) -> bool {
    artifact_id.strip_prefix(CARD_ID_PREFIX).is_some_and(a2ui::cards::is_confirmation)
}

pub(super) fn reply(number: u32, text: Text) -> Artifact {
    let (artifact_id, name) = (reply_id(number), x::REPLY_ARTIFACT.into());
    Artifact { artifact_id, name, parts: vec![Part::text(text)], ..Artifact::default() }
}

pub(super) fn card(surface: &str, messages: &[a2ui::Message]) -> Artifact {
    let (artifact_id, name) = (card_id(surface), x::A2UI_ARTIFACT.into());
    Artifact {
        artifact_id,
        name,
        parts: vec![Part::a2ui(Json::of(messages))],
        ..Artifact::default()
    }
}

/// `placed` says which entry the trace follows, which a stream shows by its order.
pub(super) fn trace(trace: &Trace, placed: bool) -> Activity {
    let (id, ms) = (trace.id.as_str().into(), trace.ms);
    let after = trace.after.as_ref().filter(|_| placed).map(|entry| match entry {
        EntryId::Message(id) => id.as_str().into(),
        EntryId::Reply(number) => reply_id(*number),
        EntryId::Card(surface) => card_id(surface),
    });
    let state = match trace.state {
        TraceState::Running => Progress::Running,
        TraceState::Proposed => Progress::Proposed,
        TraceState::Done => Progress::Done,
        TraceState::Failed => Progress::Failed,
    };
    match &trace.kind {
        TraceKind::Tool { name, .. } => {
            Activity::Tool(x::ToolSpan { id, name: clip(name, 100).into(), state, ms, after })
        }
        TraceKind::Compaction => Activity::Compaction(x::CompactionSpan { id, state, after }),
        &TraceKind::Round { round, first_token_ms, usage } => Activity::Round(x::RoundSpan {
            id,
            round,
            state,
            ms,
            first_token_ms,
            input_tokens: usage.map(|usage| usage.input),
            output_tokens: usage.map(|usage| usage.output),
            cached_tokens: usage.map(|usage| usage.cached),
            after,
        }),
    }
}

pub(super) fn details(details: &Arc<Details>) -> Box<x::TaskDetails> {
    let parent = details
        .parent
        .map(|id| x::TaskRef { task_id: id.to_string().into(), ..x::TaskRef::default() });
    let sub_tasks = details.sub_tasks.iter().map(|(id, it)| x::TaskRef {
        task_id: id.to_string().into(),
        state: Some(state(*it).label().into()),
        sub_state: sub_state(*it).sub_state,
    });
    Box::new(x::TaskDetails {
        name: details.name.as_str().into(),
        goal: details.goal.as_str().into(),
        participants: details.participants.iter().map(participant).collect(),
        parent_tasks: parent.into_iter().collect(),
        sub_tasks: sub_tasks.collect(),
        plan: details
            .plan
            .as_ref()
            .map(|plan| x::Plan { steps: plan.steps.iter().map(step).collect() }),
        lifecycle: Some(match details.lifecycle {
            Lifecycle::Conversation => x::Lifecycle::Conversation,
            Lifecycle::Delegated => x::Lifecycle::Delegated,
        }),
        ..x::TaskDetails::default()
    })
}

fn participant(participant: &kernel::Participant) -> x::Participant {
    x::Participant {
        id: participant.id.as_str().into(),
        kind: match participant.kind {
            Kind::Human => x::ParticipantKind::Human,
            Kind::Agent => x::ParticipantKind::Agent,
        },
        role: match participant.role {
            Role::Reporter => x::ParticipantRole::Reporter,
            Role::Assignee => x::ParticipantRole::Assignee,
            Role::Watcher => x::ParticipantRole::Watcher,
            Role::Admin => x::ParticipantRole::Admin,
        },
    }
}

fn step(step: &kernel::Step) -> x::Step {
    x::Step {
        id: step.name.as_str().into(),
        name: step.name.as_str().into(),
        description: step.description.as_str().into(),
        depends_on: step.depends_on.iter().map(|name| name.as_str().into()).collect(),
        state: match step.state {
            StepState::Pending => x::StepState::Pending,
            StepState::Active => x::StepState::Active,
            StepState::Done => x::StepState::Done,
            StepState::Failed => x::StepState::Failed,
        },
        output: step.output.as_deref().map(Text::from),
    }
}

pub(crate) fn citations(cited: &[kernel::ports::Citation]) -> Vec<x::Citation> {
    cited.iter().take(MAX_CITATIONS).map(citation).collect()
}

fn citation(citation: &kernel::ports::Citation) -> x::Citation {
    let passage = &citation.passage;
    x::Citation {
        n: citation.n,
        source: passage.source.as_str().into(),
        title: passage.title.as_str().into(),
        quote: clip(&passage.text, QUOTE_BYTES).into(),
    }
}
