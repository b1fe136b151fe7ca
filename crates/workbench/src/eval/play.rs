//! Playing one case: the person's side of the conversation, on a kernel of its own.

use std::{sync::Arc, time::Duration};

use a2ui::{Action, Locale, Surface};
use futures::StreamExt;
use jiff::Timestamp;
use kernel::{
    Caller, Content, Entry, Event, Harness, Incoming, Refusal, Snapshot, State, Update, Verdict,
};

use super::{fence::Fence, judge, stage::Stage};
use crate::{
    CaseResult, Profile, TurnResult,
    profile::in_memory,
    story::Narrator,
    suite::{Case, Decision, Input, Press, Turn},
};

/// Stops at the first turn that fails, since the later ones build on it.
pub(super) async fn play(profile: &Profile, case: &Case, is_scripted: bool) -> CaseResult {
    let (began, stage) = (Timestamp::now(), Arc::new(Stage::default()));
    let fence = Arc::new(Fence::new(profile, &case.results));
    let model = if is_scripted { stage.clone() } else { profile.model.clone() };
    let mut ports = in_memory(model);
    ports.tools = profile.tools.is_some().then(|| fence.clone() as _);
    ports.agents = Some(fence);
    (ports.knowledge, ports.skills) = (profile.knowledge.clone(), profile.skills.clone());
    ports.observer = Some(stage.clone());
    let harness = Harness::start(profile.unthrottled(), ports);

    let mut player = Player { harness, stage, case, narrator: Narrator::default(), task: None };
    let mut turns: Vec<TurnResult> = Vec::new();
    for turn in &case.turns {
        let script = turn.script.as_deref().filter(|_| is_scripted);
        player.stage.begin_turn(script.unwrap_or_default());
        let result = player.take(turn).await.unwrap_or_else(|fault| TurnResult {
            input: turn.input.to_string(),
            faults: vec![fault],
            ..TurnResult::default()
        });
        if !turns.push_mut(result).faults.is_empty() {
            break;
        }
    }
    let ms = milliseconds(began, Timestamp::now());
    player.harness.shut_down(Duration::ZERO).await;
    CaseResult::new(case, is_scripted, ms, turns)
}

struct Player<'a> {
    harness: Harness,
    stage: Arc<Stage>,
    case: &'a Case,
    narrator: Narrator,
    /// The task as the last turn left it.
    task: Option<Snapshot>,
}

#[derive(Default)]
struct Firsts {
    token: Option<Timestamp>,
    card: Option<Timestamp>,
}

impl Player<'_> {
    async fn take(&mut self, turn: &Turn) -> Result<TurnResult, String> {
        let from = turn.from.as_ref().unwrap_or(&self.case.participant);
        let (task, content) = (self.task.as_ref().map(|task| task.id), self.content(&turn.input)?);
        let incoming = Incoming {
            display: self.case.display,
            ..Incoming::new(Caller::person(from.as_str()), task, content)
        };
        let (sent, mut firsts) = (Timestamp::now(), Firsts::default());
        let settled = self.send(incoming, &mut firsts).await;
        let root =
            self.task.insert(settled.map_err(|cause| format!("it was refused: {cause}"))?).id;

        let (log, unused) = self.stage.end_turn();
        // A card that answers a command is there before any stream is.
        let draws = |event: &Event| matches!(event, Event::Drawn(_));
        let drawn = log.iter().find(|it| it.task == root && it.batch.events.iter().any(draws));
        let first_card = firsts.card.into_iter().chain(drawn.map(|it| it.batch.at)).min();
        let story = self.narrator.tell(root, &log);
        let mut faults = judge::faults(&turn.expect, &story);
        if unused > 0 {
            faults.push(format!("the turn ended with {unused} of its script's rounds unused"));
        }
        Ok(TurnResult {
            input: turn.input.to_string(),
            faults,
            first_token_ms: firsts.token.map(|at| milliseconds(sent, at)),
            first_card_ms: first_card.map(|at| milliseconds(sent, at)),
            story,
        })
    }

    /// Resolves when neither the task nor a sub-task has anything left to do.
    async fn send(&self, incoming: Incoming, firsts: &mut Firsts) -> Result<Snapshot, Refusal> {
        let (task, mut watch) = self.harness.stream(incoming).await?;
        while let Some(burst) = watch.next().await {
            for update in &burst?.updates {
                let first = match update {
                    Update::Reply { text, .. } if !text.is_empty() => &mut firsts.token,
                    Update::Card { append: false, .. } => &mut firsts.card,
                    _ => continue,
                };
                first.get_or_insert_with(Timestamp::now);
            }
        }
        loop {
            let task = self.harness.peek(None, task.id).await?;
            let mut states = task.details.sub_tasks.iter().map(|(_, state)| *state);
            if task.status.state.is_at_rest() && states.all(State::is_at_rest) {
                return Ok(task);
            }
            self.stage.committed.notified().await;
        }
    }

    fn content(&self, input: &Input) -> Result<Content, String> {
        match input {
            Input::Say(text) => Ok(Content::Text(text.as_str().into())),
            Input::Decide { decision, proposal: pattern, edits } => {
                let proposals = self.task.iter().flat_map(|task| &task.proposals);
                let pending =
                    proposals.filter(|it| it.stage == kernel::Stage::Pending).filter(|it| {
                        pattern
                            .iter()
                            .all(|call| call.matches(&it.tool, &it.arguments.clone().into()))
                    });
                let verdicts: Vec<_> =
                    (pending.take(if pattern.is_some() { 1 } else { usize::MAX }))
                        .map(|proposal| Verdict {
                            proposal: proposal.id,
                            approved: *decision == Decision::Confirm,
                            edits: edits.clone().map(|edits| edits.0),
                        })
                        .collect();
                if verdicts.is_empty() {
                    return Err("no such proposal is waiting for a decision".into());
                }
                Ok(Content::Verdicts(verdicts))
            }
            Input::Press(press) => {
                let mut entries = self.task.iter().flat_map(|task| task.entries.iter().rev());
                let action = entries.find_map(|entry| match entry {
                    Entry::Card(card) => pressed(card, press),
                    _ => None,
                });
                let missing = || format!("no card has a button for the event {:?}", press.event);
                Ok(Content::Action(action.ok_or_else(missing)?.into(), None))
            }
        }
    }
}

/// What a renderer would send for the card's first button that has this event.
fn pressed(card: &Surface, press: &Press) -> Option<Action> {
    let locale = Locale::system();
    let scope = card.scope(&locale);
    let mut action = card.components().find_map(|component| {
        let declared = match component.get("action") {
            serde_json::Value::Null => &component.get("rowAction")["action"],
            action => action,
        };
        match scope.press(&component.id, declared, Timestamp::now())? {
            a2ui::Press::Send(action) if action.name == press.event => Some(action),
            _ => None,
        }
    })?;
    let given = press.context.as_ref().and_then(|context| context.0.as_object());
    action.context.extend(given.cloned().unwrap_or_default());
    Some(action)
}

fn milliseconds(from: Timestamp, to: Timestamp) -> f64 {
    to.duration_since(from).as_micros().max(0) as f64 / 1000.0
}
