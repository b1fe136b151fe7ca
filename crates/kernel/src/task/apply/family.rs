//! What sub-tasks and remote agents report, and what a parent has yet to hear.

use super::Applying;
use crate::{State, TaskId, ports::RemoteReport};

impl Applying<'_> {
    pub(super) fn sub_task_reported(&mut self, id: TaskId, version: u64, state: State, spent: u64) {
        let task = &mut *self.task;
        if let Some(sub_task) = task.sub_tasks.iter_mut().find(|sub_task| sub_task.id == id) {
            task.spent += spent.saturating_sub(sub_task.spent);
            (sub_task.version, sub_task.spent) = (version, spent);
        }
        task.sub_tasks.retain(|sub_task| sub_task.id != id || !state.is_terminal());
        self.list_sub_task(id);
        let rows = &self.task.details.sub_tasks;
        if let Some(at) = rows.iter().position(|row| row.0 == id && row.1 != state) {
            self.details().sub_tasks[at].1 = state;
        }
    }

    /// Only once it exists, since whoever sees its row may open it.
    pub(super) fn list_sub_task(&mut self, id: TaskId) {
        let rows = &self.task.details.sub_tasks;
        if rows.iter().all(|row| row.0 != id) {
            let at = rows.partition_point(|row| row.0 < id);
            self.details().sub_tasks.insert(at, (id, State::Working));
        }
    }

    pub(super) fn remote_reported(&mut self, report: &RemoteReport) {
        let Some(remote) = &mut self.task.remote else { return };
        remote.state = report.state.clone();
        if report.remote_task.is_some() {
            remote.task.clone_from(&report.remote_task);
            if !remote.outbox.is_empty() {
                remote.outbox.remove(0);
                remote.sent += 1;
            }
        }
    }

    pub(super) fn tell_parent(&mut self) {
        if self.task.details.parent.is_some() {
            self.task.unreported = Some(self.task.version + 1);
        }
    }
}
