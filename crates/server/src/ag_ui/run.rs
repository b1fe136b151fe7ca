//! One run: a task's snapshot and updates as events, up to exactly one terminal event.

use std::sync::Arc;

use a2ui::cards::is_confirmation;
use futures::{FutureExt, Stream, StreamExt, stream};
use kernel::{
    Activity, Body, Details, Entry, Harness, ParticipantId, Plan, Proposal, Refusal, Snapshot,
    State, Status, TaskId, Trace, TraceKind, TraceState, Update, Watch,
};
use serde_json::json;

use super::{
    calls::Calls,
    cards::Cards,
    events::{self, Event, Out, Outcome, Tokens},
    input::{Input, Message},
    interrupts,
    opening::{Opened, Refused, client_id},
    thread::Thread,
};
use crate::{a2a, error::Failure, sse::WRITE_BYTES};

pub(super) struct Run {
    harness: Harness,
    viewer: ParticipantId,
    thread_id: String,
    run_id: String,
    /// As it was when the run began, or when a proposal or a question last had to be read.
    task: Snapshot,
    is_task_stale: bool,
    status: Status,
    watch: Option<Watch>,
    has_ended: bool,

    out: Out,
    thread: Thread,
    calls: Calls,
    cards: Cards,
    resumed: Vec<Arc<Proposal>>,
    /// The interrupts that this run has resumed, and so must not raise again.
    answered: Vec<String>,
    plan: Option<Plan>,
    step: Option<String>,
    /// The number of the reply that was last written, and its id.
    reply: (u32, String),
    tokens: Option<Tokens>,
}

/// A whole run that changed nothing.
pub(super) fn refuse(input: &Input, refused: &Refused) -> Vec<u8> {
    let mut out = started(input, None);
    match refused {
        Refused::Failed(failure) => fail(failure, &mut out),
        Refused::Unanswered(interrupts) => {
            let ids: Vec<_> = interrupts.iter().map(|it| it.id.as_str()).collect();
            out.send(Event::RunError {
                message: &format!("resume must answer each open interrupt: {}", ids.join(", ")),
                code: "resume_required",
                metadata: Some(json!({ "interrupts": interrupts })),
            });
        }
    }
    out.0
}

fn started(input: &Input, task: Option<TaskId>) -> Out {
    let mut out = Out::default();
    out.send(Event::RunStarted {
        thread_id: &input.thread_id,
        run_id: &input.run_id,
        parent_run_id: input.parent_run_id.as_deref(),
        metadata: task.map(|task| json!({ "taskId": task })),
    });
    out
}

fn fail(Failure { error, .. }: &Failure, out: &mut Out) {
    let code = &error.kind.reason().to_ascii_lowercase();
    out.send(Event::RunError { message: &error.message, code, metadata: None });
}

impl Run {
    pub(super) fn start(
        harness: Harness,
        viewer: ParticipantId,
        input: Input,
        Opened { before, task, watch, resumed }: Opened,
    ) -> impl Stream<Item = Vec<u8>> + Unpin {
        let mut out = started(&input, task.as_ref().map(|task| task.id));
        let calls = Calls::new(harness.clone(), &input);
        let Input { thread_id, run_id, messages, resume, .. } = input;
        let Some(task) = task else {
            let outcome = Outcome::Success { pending_tool_call_ids: Vec::new() };
            let (thread_id, run_id) = (&thread_id, &run_id);
            out.send(Event::RunFinished { thread_id, run_id, outcome, usage: None });
            return stream::iter([out.0]).boxed();
        };
        let mut run = Self {
            harness,
            viewer,
            thread_id,
            run_id,
            task: task.clone(),
            is_task_stale: false,
            status: task.status.clone(),
            watch,
            has_ended: false,
            out,
            thread: Thread::new(messages),
            calls,
            cards: Cards::new(task.id),
            resumed,
            answered: resume.into_iter().map(|entry| entry.interrupt_id).collect(),
            plan: None,
            step: None,
            reply: (0, String::new()),
            tokens: None,
        };
        run.resumed.iter().for_each(|proposal| run.calls.expect_result(&proposal.call_id));
        run.catch_up(before.as_ref(), &task);
        stream::unfold(run, async |mut run| Some((run.next_write().await?, run))).boxed()
    }

    /// Brings the client to `task`. What came before this turn is history; the rest is streamed.
    fn catch_up(&mut self, before: Option<&Snapshot>, task: &Snapshot) {
        let is_heard = |entry: &Entry| matches!(entry, Entry::Message(it) if it.sender().is_some());
        let past = before.map_or_else(
            || &task.entries[..task.entries.iter().rposition(is_heard).map_or(0, |at| at + 1)],
            |before| &before.entries,
        );
        let past = past.iter().filter_map(|entry| self.message(entry)).collect();
        // A client does not send its cards along, so one that has missed a message gets them all.
        let was_behind = self.thread.recall(past, &mut self.out);
        if let Some(before) = before.filter(|_| !was_behind) {
            self.cards.assume(before);
            self.plan.clone_from(&before.details.plan);
        }

        for trace in &task.trace {
            let is_news = before.is_some_and(|before| !before.trace.contains(trace));
            let is_open = matches!(trace.state, TraceState::Running | TraceState::Proposed);
            // A snapshot may lack a call's arguments, which a proposal or an open call then has.
            let waits = task.client_calls.iter().any(|call| call.id == trace.id)
                || trace.state == TraceState::Proposed;
            if !waits && (is_news || is_open || self.calls.is_awaited(&trace.id)) {
                self.trace(trace);
            }
        }
        for entry in &task.entries {
            match entry {
                Entry::Card(surface) => self.cards.show(surface, task, &mut self.out),
                Entry::Message(message) => self.say(message),
                Entry::Reply { number, text } => self.write(*number, text, false),
            }
        }
        self.show_plan(&task.details);
    }

    async fn next_write(&mut self) -> Option<Vec<u8>> {
        while !self.has_ended && self.out.0.len() < WRITE_BYTES {
            if self.status.state.is_at_rest() {
                self.finish();
                break;
            }
            let watch = self.watch.as_mut()?;
            let next = match watch.next().now_or_never() {
                Some(next) => next,
                None if self.out.0.is_empty() => watch.next().await,
                None => break,
            };
            let followed = match next.unwrap_or(Err(Refusal::Stopping)) {
                Ok(burst) => self.follow(&burst.updates).await,
                Err(refusal) => Err(refusal),
            };
            if let Err(refusal) = followed {
                self.close();
                fail(&refusal.into(), &mut self.out);
            }
        }
        Some(std::mem::take(&mut self.out.0)).filter(|write| !write.is_empty())
    }

    async fn follow(&mut self, updates: &[Update]) -> Result<(), Refusal> {
        updates.iter().for_each(|update| self.update(update));
        let waits =
            matches!(self.status.state, State::AwaitingAnswer | State::AwaitingConfirmation);
        if std::mem::take(&mut self.is_task_stale) || waits {
            self.task = self.harness.peek(Some(&self.viewer), self.task.id).await?;
            for entry in &self.task.entries {
                match entry {
                    Entry::Card(card) if is_confirmation(card.id()) => {
                        self.cards.show(card, &self.task, &mut self.out);
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn update(&mut self, update: &Update) {
        match update {
            Update::Reply { number, text, append, last } => {
                self.write(*number, text, *append);
                if *last {
                    self.thread.end_text(&mut self.out);
                }
            }
            Update::Card { id, .. } if is_confirmation(id) => self.is_task_stale = true,
            Update::Card { id, messages, .. } => self.cards.update(id, messages, &mut self.out),
            Update::Status { status, details, activity } => {
                self.cards.flush(&mut self.out);
                details.iter().for_each(|details| self.show_plan(details));
                match activity {
                    Some(Activity::Trace(trace)) => self.trace(trace),
                    Some(Activity::Message(message)) => self.say(message),
                    None => status.message.iter().for_each(|message| self.say(message)),
                }
                self.status = status.clone();
            }
        }
    }

    fn write(&mut self, number: u32, text: &str, append: bool) {
        if self.reply.0 != number {
            self.reply = (number, self.reply_id(number));
        }
        match append {
            true => self.thread.append(&self.reply.1, text, &mut self.out),
            false => self.thread.write(&self.reply.1, text, &mut self.out),
        }
    }

    fn say(&mut self, said: &Arc<kernel::Message>) {
        match self.message(&Entry::Message(said.clone())) {
            Some(message) if said.sender().is_some() => self.thread.hear(message, &mut self.out),
            Some(message) => self.thread.write(&message.id, &message.text(), &mut self.out),
            None => {}
        }
    }

    /// An answer repeats its reply, and a failure is the run's end, so neither is a message.
    fn message(&self, entry: &Entry) -> Option<Message> {
        match entry {
            Entry::Reply { number, text } if !text.is_empty() => {
                Some(Message::new(&self.reply_id(*number), "assistant", text))
            }
            Entry::Message(said) => {
                let id = client_id(&said.id, &self.thread_id);
                match &said.body {
                    Body::Text { from, text } | Body::Action { from, text: Some(text), .. } => {
                        let mut message = Message::new(id, "user", text);
                        message.rest.insert("name".into(), from.as_str().into());
                        Some(message)
                    }
                    Body::Notice { text, error: None } => Some(Message::new(id, "assistant", text)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn reply_id(&self, number: u32) -> String {
        format!("reply-{}-{number}", self.task.id)
    }

    fn trace(&mut self, trace: &Trace) {
        let name = match &trace.kind {
            TraceKind::Tool { .. } => {
                return self.calls.trace(trace, &mut self.thread, &mut self.out);
            }
            TraceKind::Compaction => "compaction".into(),
            TraceKind::Round { round, usage, .. } => {
                if let Some(usage) = usage {
                    let tokens = self.tokens.get_or_insert_default();
                    tokens.input_tokens += usage.input;
                    tokens.output_tokens += usage.output;
                    tokens.cached_input_tokens += usage.cached;
                }
                format!("round {round}")
            }
        };
        self.end_step();
        if trace.state == TraceState::Running {
            self.out.send(Event::StepStarted { step_name: self.step.insert(name) });
        }
    }

    fn end_step(&mut self) {
        if let Some(step_name) = &self.step.take() {
            self.out.send(Event::StepFinished { step_name });
        }
    }

    fn show_plan(&mut self, details: &Details) {
        let Some(plan) = details.plan.as_ref().filter(|_| details.plan != self.plan) else {
            return;
        };
        self.out.send(Event::ActivitySnapshot {
            message_id: &format!("plan-{}", self.task.id),
            activity_type: "plan",
            content: events::Activity::Plan(self.plan.insert(plan.clone())),
        });
    }

    /// The official client fails a run that ends with a message or a step open.
    fn close(&mut self) {
        self.thread.end_text(&mut self.out);
        self.cards.flush(&mut self.out);
        self.end_step();
        (self.has_ended, self.watch) = (true, None);
    }

    fn finish(&mut self) {
        self.close();
        let last_word = self.status.message.as_ref().map(|message| &message.body);
        if let Some(Body::Answer { reply, citations, .. }) = last_word
            && !citations.is_empty()
        {
            let citations = a2a::citations(citations);
            let value = json!({ "messageId": self.reply_id(*reply), "citations": citations });
            self.out.send(Event::Custom { name: "citations", value });
        }

        let Self { task, calls, thread, out, .. } = self;
        for named in &self.resumed {
            let proposal = task.proposals.iter().find(|it| it.id == named.id).unwrap_or(named);
            calls.proposal(proposal, thread, out);
        }
        let (mut interrupts, mut pending_tool_call_ids) = (Vec::new(), Vec::new());
        if matches!(self.status.state, State::AwaitingAnswer | State::AwaitingConfirmation) {
            interrupts = interrupts::open(task, &self.viewer);
            // A cancelled question stays open, for the person's next message to answer.
            interrupts.retain(|it| it.is_proposal() || !self.answered.contains(&it.id));
            interrupts::pending(task).for_each(|proposal| calls.proposal(proposal, thread, out));
            for call in &task.client_calls {
                calls.start(&call.id, &call.name, &call.arguments, thread, out);
                pending_tool_call_ids.push(call.id.as_str());
            }
        }
        let outcome = match (self.status.state, last_word) {
            _ if !interrupts.is_empty() => Outcome::Interrupt { interrupts },
            (State::Canceled, _) => Outcome::Cancelled,
            (_, Some(Body::Notice { text, error: Some(code) })) => {
                return out.send(Event::RunError {
                    message: text,
                    code: &code.name(),
                    metadata: None,
                });
            }
            (State::Failed, _) => {
                let message = "the task failed";
                return out.send(Event::RunError { message, code: "failed", metadata: None });
            }
            _ => Outcome::Success { pending_tool_call_ids },
        };
        let (thread_id, run_id, usage) =
            (&self.thread_id, &self.run_id, self.tokens.map(|it| [it]));
        out.send(Event::RunFinished { thread_id, run_id, outcome, usage });
    }
}
