//! One call to the model, from the checks before it to the command that ends it.

use std::{future::poll_fn, sync::Arc, task::Poll};

use futures::{FutureExt, StreamExt, stream::BoxStream};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::{Update, live::Live, owners::RETRY_PAUSE};
use crate::{
    Display, FailureCode, ParticipantId,
    decide::{Command, RoundOutcome},
    ports::{Completion, ModelEvent, ModelRequest},
    prompt,
    setup::Setup,
    task::{Failure, Task},
    toolbox::{Access, Builtin},
};

/// A round that writes more than this is ended as if it had reached the model's output limit.
const MAX_WRITTEN_BYTES: usize = 16 << 20;
/// The most events that are published together, when the model is ahead of us.
const MAX_BURST: usize = 512;

type Next = Option<Result<ModelEvent, Failure>>;
pub(super) type Events = BoxStream<'static, Result<ModelEvent, Failure>>;

pub(super) struct Round {
    number: u32,
    /// Never locked: it only lets an owner be borrowed across an await.
    events: Mutex<Events>,
    /// Gives the task's id to what the adapter logs.
    span: tracing::Span,
    draws: bool,
    started: Instant,
    first_token_ms: Option<u64>,
    written: usize,
}

impl Round {
    pub(super) fn start(setup: &Arc<Setup>, task: &Task, awaits_tools: bool) -> Self {
        let request = prompt::round(setup, task);
        let draws = request.allow_calls && task.display != Display::Text;
        let (setup, access, payer) = (setup.clone(), Access::of(setup, task), task.payer.clone());
        let client_tools = task.client_tools.clone();
        let events = async move {
            if awaits_tools {
                setup.await_tools().await;
            }
            let toolbox = setup.toolbox(access);
            let mut tools = toolbox.specs.clone();
            if !client_tools.is_empty() {
                let free =
                    client_tools.into_iter().filter(|tool| toolbox.get(&tool.name).is_none());
                tools = tools.iter().cloned().chain(free).collect();
            }
            call_model(&setup, &payer, ModelRequest { tools, ..request }).await
        };
        Self {
            number: task.rounds,
            events: Mutex::new(events.flatten_stream().boxed()),
            span: tracing::info_span!("round", task = %task.id),
            draws,
            started: Instant::now(),
            first_token_ms: None,
            written: 0,
        }
    }

    /// Waits for the model's next event, and takes with it all that have already arrived.
    pub(super) async fn next(&mut self) -> Vec<Next> {
        poll_fn(|context| {
            let _in_round = self.span.enter();
            let mut ready = Vec::new();
            while ready.len() < MAX_BURST {
                let Poll::Ready(next) = self.events.get_mut().poll_next_unpin(context) else {
                    break;
                };
                let is_last = matches!(next, None | Some(Err(_) | Ok(ModelEvent::Finished(_))));
                ready.push(next);
                if is_last {
                    break;
                }
            }
            if ready.is_empty() { Poll::Pending } else { Poll::Ready(ready) }
        })
        .await
    }

    /// Shows what `ready` adds to the round, and returns the command that ends it if it is over.
    pub(super) fn take(
        &mut self,
        ready: Vec<Next>,
        task: &Task,
        live: &mut Live,
        updates: &mut Vec<Update>,
    ) -> Option<Command> {
        let mut end = None;
        for next in ready {
            if self.first_token_ms.is_none() && matches!(next, Some(Ok(_))) {
                self.first_token_ms = u64::try_from(self.started.elapsed().as_millis()).ok();
            }
            match next {
                Some(Ok(ModelEvent::Text(text))) => {
                    self.written += text.len();
                    updates.push(live.write(self.number, text));
                }
                Some(Ok(ModelEvent::Arguments { index, name, delta })) => {
                    self.written += delta.len();
                    if self.draws && name == Builtin::EmitUi.name() {
                        live.draw(task, index, &delta, updates);
                    }
                }
                Some(Ok(ModelEvent::Restarted)) => live.restart(updates),
                Some(Ok(ModelEvent::Finished(completion))) => end = Some(Ok(completion)),
                Some(Err(failure)) => end = Some(Err(failure)),
                None => end = Some(Err(broke_off())),
            }
        }
        if self.written > MAX_WRITTEN_BYTES {
            end.get_or_insert(Ok(Completion { truncated: true, ..Completion::default() }));
        }
        let (end, first_token_ms) = (end?, self.first_token_ms);
        let outcome = RoundOutcome { text: live.text.as_str().into(), first_token_ms, end };
        Some(Command::RoundEnded { round: self.number, outcome })
    }
}

pub(super) fn broke_off() -> Failure {
    FailureCode::ModelUnavailable.because("The model's answer broke off. Please try again.")
}

/// Calls the model, unless a daily allowance is used up.
pub(super) async fn call_model(
    setup: &Setup,
    payer: &ParticipantId,
    request: ModelRequest,
) -> Events {
    match check_allowances(setup, payer).await {
        Ok(()) => setup.ports.model.stream(request).map(|event| Ok(event?)).boxed(),
        Err(failure) => futures::stream::iter([Err(failure)]).boxed(),
    }
}

async fn check_allowances(setup: &Setup, payer: &ParticipantId) -> Result<(), Failure> {
    let limits = setup.limits();
    for (limit, payer, whose) in [
        (limits.daily_tokens, Some(payer), "Your"),
        (limits.agent_daily_tokens, None, "This agent's"),
    ] {
        let Some(limit) = limit else { continue };
        // A turn outlasts a store that is away for a while. Its deadline ends the wait.
        let spent = loop {
            match setup.ports.allowances.spent(payer, crate::day_of(setup.now())).await {
                Ok(spent) => break spent,
                Err(_) => tokio::time::sleep(RETRY_PAUSE).await,
            }
        };
        if spent >= limit {
            let message =
                format!("{whose} tokens for today are used up. Come back after 00:00 UTC.");
            return Err(FailureCode::DailyLimit.because(message));
        }
    }
    Ok(())
}
