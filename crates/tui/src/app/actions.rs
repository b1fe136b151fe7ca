//! What each action does, whether a key or a click asked for it.

use protocol::{Part, SendMessageRequest, Text};
use tui_cards::Effect;

use super::{App, Command, Focus, Mode};
use crate::conversation::{Conversation, Entry};
use crate::keys::Action;
use crate::network::{Link, Request};
use crate::renderer;
use crate::view::entry;
use crate::view::side::Tab;

impl App {
    pub(super) fn act(&mut self, action: Action) {
        let page = self.viewport.area.height.saturating_sub(2).max(1) as isize;
        match action {
            Action::Complete => self.complete(),
            Action::Cancel => self.cancel(),
            Action::NewTask => self.open(None),
            Action::Tasks => {
                self.mode = Mode::Tasks(Default::default());
                self.request(Request::List { page_token: Text::default() });
            }
            Action::Parent => match self.conversation.details.parent_tasks.first() {
                Some(parent) => self.open(Some(parent.task_id.clone())),
                None => self.say("This is not a sub-task."),
            },
            Action::Browser => match self.agent.page(self.conversation.task().map(|id| &**id)) {
                Some(page) => self.commands.push(Command::Browse(page)),
                None => self.say("This agent has no web page."),
            },
            Action::Search => {
                self.set_focus(Focus::Composer);
                self.mode = Mode::Search(Default::default());
                self.backfill();
            }
            Action::Copy => self.copy_entry(),
            Action::Markdown => {
                let is_on = !self.viewport.look.is_markdown;
                self.viewport.look.is_markdown = is_on;
                self.say(if is_on { "Markdown is on." } else { "Markdown is off." });
            }
            Action::PageUp => self.scroll(-page),
            Action::PageDown => self.scroll(page),
            Action::Top => {
                self.viewport.go_to_top(&mut self.conversation.transcript);
                self.scroll(-1);
            }
            Action::Bottom => self.viewport.follow(),
            Action::NextTab if self.side.area.is_empty() => self.show_tab(self.side.tab),
            Action::NextTab => self.show_tab(self.side.tab.next()),
            Action::SidePane => {
                self.side.is_wanted = Some(self.side.area.is_empty());
                self.set_focus(Focus::Composer);
            }
            Action::Repaint => self.commands.push(Command::Repaint),
            Action::Help => self.mode = Mode::Help { offset: 0 },
            Action::Quit => self.commands.push(Command::Quit),
        }
    }

    /// Leaves the open conversation for a task, or for an empty one. The draft stays.
    pub(super) fn open(&mut self, task: Option<Text>) {
        let (id, is_harness) = (task.clone().unwrap_or_default(), self.agent.harness.is_some());
        self.conversation = Conversation::new(id, self.host.clone(), is_harness);
        (self.focus, self.mode, self.link) = (Focus::Composer, Mode::Conversation, Link::Connected);
        self.sending.clear();
        self.side.row = 0;
        self.side.show(self.side.tab);
        self.viewport.follow();
        self.request(Request::Open(task));
    }

    pub(super) fn show_tab(&mut self, tab: Tab) {
        if self.side.area.is_empty() {
            self.side.is_wanted = Some(true);
        }
        if self.focus == Focus::SubTasks {
            self.focus = Focus::Composer;
        }
        self.side.show(tab);
    }

    pub(super) fn scroll(&mut self, rows: isize) {
        let transcript = &mut self.conversation.transcript;
        self.viewport.scroll(transcript, rows);
        if rows < 0 && self.viewport.is_at_first_entry(transcript) {
            self.backfill();
        }
    }

    /// Asks for the entries that the snapshots left out, if there are any.
    pub(super) fn backfill(&mut self) {
        let Conversation { earlier, has_gap, .. } = self.conversation;
        if (earlier > 0 || has_gap) && !std::mem::replace(&mut self.is_backfilling, true) {
            self.request(Request::Backfill(self.conversation.task_id.clone()));
        }
    }

    pub(super) fn submit(&mut self) {
        if let Some(text) = self.composer.take() {
            self.send(renderer::request(vec![Part::text(text)]));
        }
    }

    fn send(&mut self, mut request: SendMessageRequest) {
        let message = &mut request.message;
        let surfaces = self.conversation.transcript.values().filter_map(|entry| match entry {
            Entry::Card(card) => card.surface(),
            _ => None,
        });
        message.metadata.a2ui_data_model = a2ui::client_data_model(surfaces).map(Box::new);
        self.sending.push((message.message_id.clone(), message.text()));
        self.viewport.follow();
        self.request(Request::Send(Box::new(request)));
    }

    fn complete(&mut self) {
        let Some(task) = self.task_to("complete") else { return };
        if !self.agent.takes_complete {
            return self.say("This agent completes its tasks by itself.");
        }
        let mut request = renderer::request(vec![Part::complete()]);
        request.message.task_id = task;
        self.send(request);
    }

    fn cancel(&mut self) {
        if let Some(task) = self.task_to("cancel") {
            self.is_canceling = true;
            self.request(Request::Cancel(task));
        }
    }

    /// The open task, or else a notice of why there is nothing to `verb`.
    fn task_to(&mut self, verb: &str) -> Option<Text> {
        let task = self.conversation.open_task().cloned();
        if task.is_none() {
            self.say(match self.conversation.task() {
                Some(_) => format!(
                    "The task is already {}. ctrl+q quits.",
                    self.conversation.state.label()
                ),
                None => format!("There is no task to {verb}. ctrl+q quits."),
            });
        }
        task
    }

    fn copy_entry(&mut self) {
        let focused = self.focused_index();
        let transcript = &mut self.conversation.transcript;
        let newest =
            || transcript.values().rposition(|it| matches!(it, Entry::Agent(_) | Entry::Card(_)));
        let Some(index) = focused.or_else(newest) else {
            return self.say("There is nothing to copy yet.");
        };
        let said = transcript[index].said().map(tui_cards::text::pasted);
        let text =
            said.unwrap_or_else(|| entry::drawn_text(&mut transcript[index], &self.viewport.look));
        self.copy(text);
    }

    pub(super) fn copy(&mut self, text: String) {
        self.say(format!("Copied {} characters.", text.chars().count()));
        self.commands.push(Command::Copy(text));
    }

    /// Does what the card at `index` has asked for, if there is a card.
    pub(super) fn serve_card(&mut self, index: usize) {
        let Some((key, Entry::Card(card))) = self.conversation.transcript.get_index_mut(index)
        else {
            return;
        };
        let key = key.clone();
        for effect in card.take_effects() {
            match effect {
                Effect::Action(message) => {
                    let mut request = renderer::request(vec![self.agent.a2ui_part(&message)]);
                    if self.agent.harness.is_some() {
                        request.message.task_id = key.task.clone();
                    }
                    self.set_focus(Focus::Composer);
                    self.send(request);
                }
                Effect::Error(message) => {
                    let Some(task) =
                        self.conversation.open_task().filter(|_| self.agent.takes_a2ui)
                    else {
                        continue;
                    };
                    let mut request = renderer::request(vec![self.agent.a2ui_part(&message)]);
                    request.message.task_id = task.clone();
                    self.request(Request::Report(Box::new(request)));
                }
                Effect::OpenUrl(url) => self.commands.push(Command::Browse(url)),
                Effect::LoadImage(url) => self.request(Request::LoadImage(key.clone(), url)),
                Effect::Copy(text) => self.copy(text),
            }
        }
    }
}
