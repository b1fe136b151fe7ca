//! What the network's reports change.

use protocol::{ClientError, Message, StreamResponse, Task, TaskState};

use super::{App, Mode};
use crate::conversation::Entry;
use crate::network::{Link, News, Request};

impl App {
    pub(crate) fn receive(&mut self, news: News) {
        match news {
            News::Event(event) => {
                let is_opening = self.conversation.state == TaskState::Unspecified;
                self.fold_with(None, event);
                if is_opening {
                    self.recall_own_messages();
                }
            }
            News::Accepted(message, event) => {
                self.sending.retain(|(id, _)| *id != message.message_id);
                self.link = Link::Connected;
                self.fold_with(Some(&message), event);
            }
            News::Unsent(message, error) => self.return_unsent(&message, &error),
            News::Link(link) => self.link = link,
            News::Canceled(task) => self.show_canceled(task),
            News::Backfill(task) => self.add_earlier(task),
            News::Described(task) => {
                let details = task.metadata.task.unwrap_or_default();
                let goal = if details.goal.is_empty() { details.name } else { details.goal };
                self.side.goals.insert(task.id, goal);
            }
            News::Commands(commands) => self.composer.offer(commands),
            News::Listed(page) => {
                if let Mode::Tasks(list) = &mut self.mode {
                    list.add(page);
                }
                self.list_more();
            }
            News::Image(key, url, picture) => {
                if let Some(card) = self.conversation.transcript.get_mut(&key).and_then(Entry::card)
                {
                    card.set_image(&url, &picture);
                }
            }
        }
    }

    pub(super) fn list_more(&mut self) {
        if let Mode::Tasks(list) = &mut self.mode
            && let Some(page_token) = list.wanted_page()
        {
            self.request(Request::List { page_token });
        }
    }

    fn fold_with(&mut self, accepted: Option<&Message>, event: StreamResponse) {
        let has_status = event.status().is_some();
        match accepted {
            Some(message) => self.conversation.fold_accepted(message, event),
            None => self.conversation.fold(event),
        }
        if has_status {
            self.describe_relatives();
            if self.conversation.has_gap {
                self.backfill();
            }
        }
    }

    /// Reads each related task once, for the goal on its row.
    fn describe_relatives(&mut self) {
        let details = &self.conversation.details;
        let related = details.parent_tasks.iter().chain(&details.sub_tasks).map(|it| &it.task_id);
        let unknown: Vec<_> =
            related.filter(|id| !self.side.goals.contains_key(*id)).cloned().collect();
        for id in unknown {
            self.side.goals.insert(id.clone(), Default::default());
            self.request(Request::Describe(id));
        }
    }

    /// Lets the up arrow reach what this person said in a task that they resume.
    fn recall_own_messages(&mut self) {
        for entry in self.conversation.transcript.values() {
            if let Entry::User { author, prose } = entry
                && author.as_ref().is_none_or(|author| *author == self.agent.participant)
            {
                self.composer.remember(prose.as_str());
            }
        }
    }

    fn return_unsent(&mut self, message: &Message, error: &ClientError) {
        self.sending.retain(|(id, _)| *id != message.message_id);
        self.composer.give_back(&message.text());
        // With no stream to follow, nothing is trying again any more.
        if self.conversation.open_task().is_none() {
            let is_down = matches!(error, ClientError::Unreachable { .. } | ClientError::Dropped);
            self.link = if is_down { Link::Lost(error.clone()) } else { Link::Connected };
        }
        self.fail(format!("Not sent: {error}"));
    }

    fn show_canceled(&mut self, task: Result<Task, ClientError>) {
        self.is_canceling = false;
        let task = match task {
            Ok(task) => task,
            Err(error) => return self.fail(format!("Cannot cancel: {error}")),
        };
        if task.id == self.conversation.task_id && task.status.state.is_terminal() {
            // What is left of the stream is older than this task, and must not be folded over it.
            self.request(Request::Leave { context_id: task.context_id.clone() });
            self.sending.clear();
            self.link = Link::Connected;
            self.fold_with(None, StreamResponse::Task(task));
        }
    }

    fn add_earlier(&mut self, task: Result<Task, ClientError>) {
        self.is_backfilling = false;
        match task {
            Ok(task) => self.conversation.backfill(task),
            Err(error) => self.fail(format!("Cannot load earlier entries: {error}")),
        }
        if let Mode::Search(search) = &mut self.mode {
            search.run(&mut self.conversation.transcript, &mut self.viewport);
        }
    }
}
