//! What the people on a recorded task did, made ready to do again.

use std::collections::HashMap;

use a2ui::Action;
use kernel::{
    Body, Caller, ClientResult, Content, Event, Incoming, ParticipantId, Proposal, Stage, State,
    TaskId, Verdict,
};

use super::{lockstep::Progress, step::Step};
use crate::{Recording, recording::edits};

pub(super) enum Input {
    Send(Box<Incoming>),
    Cancel(Caller, TaskId),
}

/// The first press on each card, and the task where it was made.
pub(super) type Presses<'a> = HashMap<&'a str, (TaskId, &'a Action)>;

pub(super) fn presses(recording: &Recording) -> Presses<'_> {
    let mut presses = Presses::new();
    for (task, event) in recording.events() {
        if let Event::MessageReceived { message, .. } = event
            && let Body::Action { action, .. } = &message.body
        {
            presses.entry(&action.surface_id).or_insert((task, action));
        }
    }
    presses
}

/// The input that causes `step`, if a person's does.
pub(super) fn input(
    recording: &Recording,
    presses: &Presses,
    step: &Step,
    progress: &Progress,
) -> Option<Input> {
    let caller = |id: Option<&ParticipantId>| {
        let mut people = recording.participants.iter();
        let it = people.find(|it| id.is_none_or(|id| it.id == *id))?;
        Some(Caller { id: it.id.clone(), kind: it.kind, visitor: it.visitor })
    };
    let send = |from, to, content| {
        Some(Incoming {
            display: step.context.display,
            client_tools: step.context.client_tools.to_vec(),
            ..Incoming::new(caller(from)?, progress.twin(to), content)
        })
    };
    let is_goal = |event: &Event| matches!(event, Event::Created(it) if it.mandate.is_some());
    let incoming = match step.event() {
        _ if step.batch.events.iter().any(is_goal) => return None,
        Event::MessageReceived { message, heard } => {
            let content = match message.body.clone() {
                Body::Action { action, text, .. } => Content::Action(action, text),
                _ => Content::Text(message.text()?.clone()),
            };
            let aside = heard.as_ref().and_then(|heard| heard.aside.clone());
            Incoming { aside, ..send(message.sender(), step.task, content)? }
        }
        Event::ProposalRecorded(then) => match then.stage {
            Stage::Confirmed | Stage::Dismissed => {
                let (to, content) = verdict(presses, then, progress.proposals.get(&then.id)?);
                send(then.answered.as_ref().map(|(by, _)| by), to, content)?
            }
            // An empty message has the task look at the clock.
            Stage::Expired => send(None, step.task, Content::Verdicts(Vec::new()))?,
            _ => return None,
        },
        Event::CallFinished { result, .. }
            if step.context.client_tools.iter().any(|tool| tool.name == result.name) =>
        {
            let content = result.content.split_once('\n').unwrap_or_default().1.into();
            let (call_id, is_error) = (result.call_id.clone(), result.is_error);
            Incoming {
                client_results: vec![ClientResult { call_id, content, is_error }],
                ..send(None, step.task, Content::Verdicts(Vec::new()))?
            }
        }
        Event::EndRequested(State::Completed) => send(None, step.task, Content::Complete)?,
        Event::EndRequested(State::Canceled) if step.task == recording.task => {
            return Some(Input::Cancel(caller(None)?, progress.twin(step.task)?));
        }
        _ => return None,
    };
    Some(Input::Send(incoming.into()))
}

/// A press is repeated as a press, on the task where it was made: it is an entry of that
/// transcript, and later cards are numbered by their place in it.
fn verdict(presses: &Presses, then: &Proposal, now: &Proposal) -> (TaskId, Content) {
    let Some(&(task, action)) = presses.get(&*then.surface_id()) else {
        let approved = then.stage == Stage::Confirmed;
        let verdict = Verdict { proposal: now.id, approved, edits: edits(now, then) };
        return (then.task, Content::Verdicts(vec![verdict]));
    };
    let mut action = Action { surface_id: now.surface_id(), ..Action::clone(action) };
    action.context.insert("token".into(), now.token.clone().into());
    (task, Content::Action(action.into(), None))
}
