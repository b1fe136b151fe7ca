//! The bounded loop of a turn: rounds, compaction, and the ways in which it ends.

use std::sync::Arc;

use super::Decision;
use crate::{
    Event, FailureCode, Lifecycle, State,
    ports::{Completion, Output, Usage},
    task::{Failure, Phase, Turn, Urgency},
    text::tokens_in,
};

/// The share of the model's window, in percent, past which the history is compacted.
const COMPACT_AT: u64 = 75;

#[derive(Debug)]
pub(crate) struct RoundOutcome {
    pub text: Arc<str>,
    pub first_token_ms: Option<u64>,
    pub end: Result<Completion, Failure>,
}

impl Decision<'_> {
    /// Takes the turn one step on, and says whether there was one to take.
    pub(super) fn step_turn(&mut self) -> bool {
        let memory = &self.task.memory;
        let Some(turn) = &self.task.turn else {
            let is_wanted = memory.wants_model();
            if is_wanted {
                self.emit(Event::TurnStarted);
            }
            return is_wanted;
        };
        let is_reading = self.task.reads.iter().any(|read| memory.awaits(&read.call_id));
        if turn.phase != Phase::BetweenRounds || is_reading {
            return false;
        }
        if memory.has_open_calls() {
            // Only proposals and the client's tools are left. Settling them starts a new turn.
            self.close_with_reply(self.task.rounds - 1);
            self.emit(Event::TurnEnded);
        } else if turn.asked && !memory.has_unread(Urgency::Message) {
            self.emit(Event::TurnEnded);
        } else if let Some(failure) = self.spent_budget(turn.round) {
            self.fail_turn(&failure);
        } else if turn.compacted || !self.is_nearly_full() || !self.start_compaction() {
            self.emit(Event::RoundStarted);
        }
        true
    }

    pub(super) fn round_ended(&mut self, round: u32, outcome: &RoundOutcome) {
        if self.task.phase() != Some(Phase::InRound) || self.task.rounds != round {
            return;
        }
        let configuration = self.toolbox().configuration.clone();
        if self.task.configuration.as_ref() != Some(&configuration) {
            self.emit(Event::Configured(configuration));
        }
        let text = outcome.text.clone();
        let completion = match &outcome.end {
            Ok(completion) => completion,
            Err(failure) => {
                let tokens = if text.is_empty() { 0 } else { self.estimate(text.len()).total() };
                let may_compact =
                    text.is_empty() && self.task.turn.as_ref().is_some_and(|turn| !turn.compacted);
                self.emit(Event::RoundCut { text, tokens });
                if !(failure.code == FailureCode::ContextOverflow
                    && may_compact
                    && self.start_compaction())
                {
                    self.fail_turn(failure);
                }
                return;
            }
        };
        let Completion { calls, reasoning, usage, truncated } = completion.clone();
        let written = text.len() + calls.iter().map(|call| call.arguments.len()).sum::<usize>();
        let usage = if usage.total() == 0 { self.estimate(written) } else { usage };
        let output = Arc::new(Output { text, calls, reasoning });
        let first_token_ms = outcome.first_token_ms;
        self.emit(Event::RoundFinished { output: output.clone(), usage, first_token_ms });
        if output.calls.is_empty() {
            self.answer(&output.text, truncated);
        } else {
            self.take_calls(&output.calls);
        }
    }

    pub(super) fn summarised(&mut self, outcome: &Result<(Arc<str>, Usage), Failure>) {
        if !matches!(self.task.phase(), Some(Phase::Compacting { .. })) {
            return;
        }
        match outcome {
            Ok((summary, usage)) => {
                self.emit(Event::Compacted { summary: summary.clone(), usage: *usage })
            }
            Err(failure) => self.fail_turn(failure),
        }
    }

    pub(super) fn deadline_passed(&mut self, turn: u32) {
        if self.task.turn.is_some() && self.task.turns == turn {
            self.interrupt_turn("the turn ran out of time");
            let deadline = self.setup.limits().turn_deadline;
            let message =
                format!("I stopped after {deadline}, the limit for one turn. Ask me to go on.");
            self.fail_turn(&FailureCode::Deadline.because(message));
        }
    }

    /// Cuts the running round, keeping its text, and fails the model's running reads.
    pub(super) fn interrupt_turn(&mut self, reason: &str) {
        if self.task.phase() == Some(Phase::InRound) {
            let tokens = self.estimate(self.live_text.len()).total();
            self.emit(Event::RoundCut { text: self.live_text.into(), tokens });
        }
        for read in self.task.reads.clone() {
            if self.task.memory.awaits(&read.call_id) {
                self.refuse_call(&read.call_id, &read.tool, reason);
            }
        }
    }

    /// The tokens that the task may still spend before a participant acts again.
    pub(super) fn tokens_left(&self) -> u64 {
        let mandate = self.task.mandate.as_ref();
        let allowance = mandate.map_or(self.setup.limits().turn_tokens, |it| it.allowance);
        allowance.saturating_sub(self.task.spent)
    }

    fn answer(&mut self, text: &str, truncated: bool) {
        let Some(&Turn { round, since, is_resumed, .. }) = self.task.turn.as_ref() else { return };
        if text.trim().is_empty() && (round == 1 && !is_resumed || truncated) {
            let message = match truncated {
                true => "The model reached its output limit before it wrote an answer.",
                false => "The model gave an empty answer. Please try again.",
            };
            return self.fail_turn(&FailureCode::EmptyAnswer.because(message));
        }
        if truncated {
            self.notice("This answer was cut off at the model's output limit.");
        }
        if !self.close_with_reply(since) && is_resumed {
            self.tell_last_outcome();
        }
        self.emit(Event::TurnEnded);
        let task = &self.task;
        let is_full_answer = task.sub_tasks.is_empty()
            && !task.memory.wants_model()
            && !task.proposals.iter().any(|proposal| proposal.stage.is_open());
        if task.details.lifecycle == Lifecycle::Delegated && is_full_answer {
            self.emit(Event::EndRequested(State::Completed));
        }
    }

    /// Makes the newest reply the turn's closing message, if a round after `since` wrote it.
    fn close_with_reply(&mut self, since: u32) -> bool {
        let reply = self.task.transcript.last_reply();
        let reply = reply.filter(|(number, text)| *number > since && !text.trim().is_empty());
        let Some((_, text)) = reply else { return false };
        self.emit(Event::Answered { citations: self.cited_in(text) });
        true
    }

    fn fail_turn(&mut self, failure: &Failure) {
        self.complain(failure.code, failure.message.as_str());
        self.emit(Event::TurnEnded);
        if self.task.details.lifecycle == Lifecycle::Delegated {
            self.emit(Event::EndRequested(State::Failed));
        }
    }

    fn spent_budget(&self, round: u32) -> Option<Failure> {
        let rounds = self.setup.limits().rounds.get();
        if round >= rounds {
            let message =
                format!("I stopped after {rounds} rounds with no answer. Ask me to go on.");
            return Some(FailureCode::RoundLimit.because(message));
        }
        let message = "I stopped because this request has used up its tokens. Ask me to go on.";
        (self.tokens_left() == 0).then(|| FailureCode::TokenLimit.because(message))
    }

    fn prompt_tokens(&self) -> u64 {
        self.task.memory.tokens(self.setup.system.len() + self.toolbox().bytes)
    }

    /// The cost of a round that its provider did not count.
    fn estimate(&self, written: usize) -> Usage {
        Usage { input: self.prompt_tokens(), output: tokens_in(written), cached: 0 }
    }

    fn is_nearly_full(&self) -> bool {
        self.prompt_tokens() * 100 > self.setup.settings.context_window.saturating_mul(COMPACT_AT)
    }

    /// Starts to summarise the older history, if there is any. What stays is at most a quarter of
    /// it, and a quarter of the window.
    fn start_compaction(&mut self) -> bool {
        let kept = self.setup.settings.quarter_window().min(self.task.memory.bytes() / 4);
        let items = self.task.memory.cut_to(kept);
        if items > 0 {
            self.emit(Event::CompactionStarted { items });
        }
        items > 0
    }
}
