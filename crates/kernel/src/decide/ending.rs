//! Complete and Cancel. The first terminal state that is asked for stands.

use super::Decision;
use crate::{Caller, Event, Refusal, Role, State};

impl Decision<'_> {
    pub(super) fn complete(&mut self) -> Result<(), Refusal> {
        if !self.task.sub_tasks.is_empty() {
            return Err(Refusal::SubTaskOpen);
        }
        self.emit(Event::EndRequested(State::Completed));
        Ok(())
    }

    pub(super) fn cancel(&mut self, caller: Option<&Caller>) -> Result<(), Refusal> {
        let role = caller.map(|caller| self.role_of(caller)).transpose()?;
        if self.task.status.state.is_terminal() {
            return Err(Refusal::Ended);
        }
        if role == Some(Role::Watcher) {
            return Err(Refusal::invalid("a watcher can only read this task"));
        }
        if self.task.ending.is_none() && self.task.version > 0 {
            self.emit(Event::EndRequested(State::Canceled));
        }
        Ok(())
    }

    /// Stops all that can be stopped. Running writes and sub-tasks are waited for.
    pub(super) fn wind_down(&mut self) {
        let reason = "the task has ended";
        self.interrupt_turn(reason);
        for read in self.task.reads.clone() {
            self.refuse_call(&read.call_id, &read.tool, reason);
        }
        self.abandon_client_calls(reason);
        self.dismiss_pending(None, reason);
        self.withdraw_questions(|_| true);
        if self.task.turn.is_some() {
            self.emit(Event::TurnEnded);
        }
    }
}
