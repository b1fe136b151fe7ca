//! How each event changes a task.

mod family;
mod traces;

use std::sync::Arc;

use jiff::Timestamp;

use super::{
    Batch, Body, Change, Details, Event, Heard, Message, Origin, Participant, Phase, Private,
    Proposal, Remote, Stage, State, Status, Task, TraceState, Turn, Urgency,
};
use crate::{
    Display,
    ports::{Citation, Output, RemoteState, ToolResult, Usage},
    prompt,
};

impl Task {
    pub(crate) fn apply_batch(&mut self, batch: &Batch, changes: &mut Vec<Change>) {
        for event in &batch.events {
            self.apply(batch.at, event, changes);
        }
        self.version += 1;
    }

    /// Applies an event of the batch that will be number `version + 1`.
    pub(crate) fn apply(&mut self, at: Timestamp, event: &Event, changes: &mut Vec<Change>) {
        Applying { task: self, at, changes }.event(event);
    }

    fn index(&mut self, citations: &[Citation]) {
        for citation in citations {
            self.passages.insert(citation.n, citation.passage.clone());
        }
    }
}

struct Applying<'a> {
    task: &'a mut Task,
    at: Timestamp,
    changes: &'a mut Vec<Change>,
}

impl Applying<'_> {
    fn event(&mut self, event: &Event) {
        let task = &mut *self.task;
        task.spent += event.tokens();
        match event {
            Event::Created(origin) => self.created(origin),
            Event::Claimed(node) => task.owner = Some(*node),
            Event::Released => task.owner = None,
            Event::Joined(participant) => self.joined(participant),
            Event::OptionsChanged { model, effort } => {
                (task.model, task.effort) = (model.clone(), *effort);
            }
            Event::DisplayChanged(display) => self.display_changed(*display),
            Event::AllowanceRenewed => self.renew_allowance(),
            Event::StatusChanged(state) => self.status_changed(*state),
            Event::EndRequested(state) => {
                task.ending = Some(*state);
                task.last_word.take_if(|_| *state == State::Canceled);
            }

            Event::MessageReceived { message, heard } => self.received(message, heard.as_ref()),
            Event::Noticed { text, error } => {
                self.say(Body::Notice { text: text.clone(), error: *error });
            }
            Event::Noted { text, wakes, citations, readers } => {
                task.index(citations);
                task.memory.guard(Private::Input(text.clone()), readers.as_deref());
                task.memory.hear(text.clone(), if *wakes { Urgency::News } else { Urgency::Aside });
            }
            Event::Answered { citations } => {
                if let Some((reply, text)) = task.transcript.last_reply() {
                    let text = text.clone();
                    self.say(Body::Answer { text, reply, citations: citations.clone() });
                }
            }
            Event::Drawn(messages) => task.transcript.draw(messages, self.changes),

            Event::TurnStarted => {
                task.turns += 1;
                let (since, is_resumed) = (task.rounds, task.memory.has_fresh_results);
                task.turn = Some(Turn { since, is_resumed, ..Turn::default() });
                task.display = task.next_display;
                task.memory.read_inbox();
            }
            Event::TurnEnded => {
                if let Some(Phase::Compacting { .. }) = task.phase() {
                    self.trace_compaction(TraceState::Failed);
                }
                self.task.turn = None;
                self.task.memory.rest();
            }
            Event::RoundStarted => self.round_started(),
            Event::Configured(configuration) => task.configuration = Some(configuration.clone()),
            Event::RoundFinished { output, usage, first_token_ms } => {
                self.round_finished(output, *usage, *first_token_ms);
            }
            Event::RoundCut { text, .. } => {
                let output = Output { text: text.clone(), ..Output::default() };
                task.memory.record_output(&output.into(), Usage::default());
                self.round_ended(text, TraceState::Failed, None, None);
                self.turn().round -= 1;
            }
            Event::CompactionStarted { items } => {
                self.turn().phase = Phase::Compacting { items: *items };
                self.trace_compaction(TraceState::Running);
            }
            Event::Compacted { summary, .. } => self.compacted(summary),

            Event::ReadStarted(read) => {
                task.handles = task.handles.max(read.handle.unwrap_or(0));
                task.reads.push(read.clone());
                self.trace_call(&read.call_id, &read.tool, TraceState::Running);
            }
            Event::ClientToolsOffered(tools) => task.client_tools.clone_from(tools),
            Event::ClientCalled(call) => {
                task.client_calls.push(call.clone());
                self.trace_call(&call.id, &call.name, TraceState::Running);
            }
            Event::CallFinished { result, kept, readers } => {
                if let Some((handle, output)) = kept {
                    task.handles = task.handles.max(*handle);
                    task.results.insert(*handle, output.clone());
                }
                self.call_finished(result);
                self.task.memory.record_result(result, readers.as_deref());
            }
            Event::ProposalRecorded(proposal) => self.proposal_recorded(proposal),
            Event::Asked(question) => {
                task.transcript.draw(&question.card(None), self.changes);
                task.questions.push(question.clone());
                if let Some(turn) = task.turn.as_mut().filter(|_| question.via.is_none()) {
                    turn.asked = true;
                }
                self.tell_parent();
            }
            Event::QuestionClosed { id, answer } => self.question_closed(id, answer.as_deref()),
            Event::PlanChanged(plan) => self.details().plan = Some(plan.clone()),

            Event::SubTaskSpawned(sub_task) => {
                task.spawned += 1;
                task.sub_tasks.push(sub_task.clone());
            }
            Event::SubTaskBriefed { id, roster } => {
                if let Some(sub_task) = task.sub_tasks.iter_mut().find(|it| it.id == *id) {
                    sub_task.roster = *roster;
                }
                self.list_sub_task(*id);
            }
            Event::SubTaskReported { id, version, state, spent } => {
                self.sub_task_reported(*id, *version, *state, *spent);
            }
            Event::Reported { version } => {
                task.unreported.take_if(|changed| *changed <= *version);
            }
            Event::RemoteReported(report) => self.remote_reported(report),
        }
    }

    fn created(&mut self, origin: &Origin) {
        let task = &mut *self.task;
        task.context = origin.context.clone();
        task.details = origin.details.clone();
        task.status.at = self.at;
        task.memory.preamble.clone_from(&origin.inherited);
        task.mandate.clone_from(&origin.mandate);
        let agent = origin.mandate.as_ref().and_then(|mandate| mandate.agent.clone());
        task.remote = agent.map(|agent| Remote {
            agent,
            task: None,
            state: RemoteState::Working,
            outbox: Vec::new(),
            sent: 0,
        });
        if let Some(first) = task.details.participants.first() {
            (task.speaker, task.payer) = (first.id.clone(), first.id.account());
        }
        self.changes.push(Change::Details);
    }

    fn joined(&mut self, participant: &Participant) {
        let participants = &mut self.details().participants;
        match participants.iter_mut().find(|known| known.id == participant.id) {
            Some(known) => *known = participant.clone(),
            None => participants.push(participant.clone()),
        }
        self.task.roster += 1;
        self.task.memory.withhold(&self.task.details);
    }

    fn status_changed(&mut self, state: State) {
        let message = self.task.last_word.take().filter(|_| state.is_at_rest());
        self.task.status = Status { state, message, at: self.at };
        self.changes.push(Change::Status);
        self.tell_parent();
    }

    fn received(&mut self, message: &Arc<Message>, heard: Option<&Heard>) {
        let task = &mut *self.task;
        task.last_word = None;
        task.transcript.say(message.clone(), self.changes);
        let (Some(heard), Some(sender)) = (heard, message.sender()) else { return };
        let named = task.details.participants.len() > 1;
        let text = prompt::heard(message, heard, named && task.remote.is_none());
        match &mut task.remote {
            Some(remote) => remote.outbox.push((message.id.clone(), text.to_string())),
            None => task.memory.hear(text, Urgency::Message),
        }
        (task.speaker, task.payer) = (sender.clone(), sender.account());
        self.display_changed(heard.display);
        self.renew_allowance();
    }

    /// A turn keeps the catalog that it began with.
    fn display_changed(&mut self, display: Display) {
        self.task.next_display = display;
        if self.task.turn.is_none() {
            self.task.display = display;
        }
    }

    fn say(&mut self, body: Body) {
        let task = &mut *self.task;
        let id = format!("agent-{}-{}", task.id, task.transcript.added()).into();
        let message = Arc::new(Message { id, body });
        task.last_word = Some(message.clone());
        task.transcript.say(message, self.changes);
    }

    fn round_started(&mut self) {
        self.task.rounds += 1;
        self.task.last_word = None;
        self.task.memory.read_inbox();
        let turn = self.turn();
        (turn.phase, turn.asked) = (Phase::InRound, false);
        turn.round += 1;
        self.trace_round(TraceState::Running, None, None);
    }

    fn round_finished(&mut self, output: &Arc<Output>, usage: Usage, first_token_ms: Option<u64>) {
        self.task.memory.record_output(output, usage);
        let turn = self.turn();
        turn.compacted = false;
        turn.calls.extend(output.calls.iter().map(|call| call.name.clone()));
        self.round_ended(&output.text, TraceState::Done, first_token_ms, Some(usage));
    }

    fn round_ended(
        &mut self,
        text: &Arc<str>,
        state: TraceState,
        first: Option<u64>,
        usage: Option<Usage>,
    ) {
        self.turn().phase = Phase::BetweenRounds;
        self.task.transcript.reply(self.task.rounds, text, self.changes);
        self.trace_round(state, first, usage);
    }

    fn compacted(&mut self, summary: &Arc<str>) {
        if let Some(Phase::Compacting { items }) = self.task.phase() {
            self.task.memory.compact(items, summary.clone());
        }
        let turn = self.turn();
        (turn.phase, turn.compacted) = (Phase::BetweenRounds, true);
        self.trace_compaction(TraceState::Done);
    }

    fn call_finished(&mut self, result: &ToolResult) {
        self.task.reads.retain(|read| read.call_id != result.call_id);
        self.task.client_calls.retain(|call| call.id != result.call_id);
        self.task.index(&result.citations);
        let state = if result.is_error { TraceState::Failed } else { TraceState::Done };
        self.trace_tool(&result.call_id, &result.name, state, Some(result.content.clone()));
    }

    fn proposal_recorded(&mut self, proposal: &Arc<Proposal>) {
        let task = &mut *self.task;
        match task.proposals.iter_mut().find(|known| known.id == proposal.id) {
            Some(known) => *known = proposal.clone(),
            None => task.proposals.push(proposal.clone()),
        }
        let (call_id, tool) = (&proposal.call_id, &proposal.tool);
        match proposal.stage {
            _ if !proposal.is_own() => {}
            Stage::Pending => self.trace_call(call_id, tool, TraceState::Proposed),
            Stage::Running => self.trace_call(call_id, tool, TraceState::Running),
            Stage::Confirmed | Stage::Dismissed => self.renew_allowance(),
            _ => {}
        }
        self.task.transcript.redraw(&proposal.card(true), self.changes);
        self.tell_parent();
    }

    fn question_closed(&mut self, id: &str, answer: Option<&str>) {
        let task = &mut *self.task;
        for question in task.questions.extract_if(.., |question| question.id == id) {
            match answer {
                Some(_) => task.transcript.redraw(&question.card(answer), self.changes),
                None => task.transcript.draw(&[a2ui::Message::delete(id)], self.changes),
            }
        }
        self.tell_parent();
    }

    /// A participant has acted, so the budget starts again. A sub-task has only its mandate.
    fn renew_allowance(&mut self) {
        if self.task.mandate.is_none() {
            (self.task.spent, self.task.spawned) = (0, 0);
        }
    }

    fn details(&mut self) -> &mut Details {
        self.changes.push(Change::Details);
        Arc::make_mut(&mut self.task.details)
    }

    fn turn(&mut self) -> &mut Turn {
        self.task.turn.get_or_insert_default()
    }
}
