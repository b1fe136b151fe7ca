//! The application's state. Events change it, and it asks for I/O through [`Command`]s.

mod actions;
mod draw;
mod focus;
mod input;
mod mouse;
mod news;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Instant;

use protocol::{StreamResponse, Text};
use ratatui::layout::Rect;
use tui_cards::media::Graphics;
use tui_cards::{Host, Theme};
use url::Url;

use self::focus::Focus;
use crate::Agent;
use crate::conversation::Conversation;
use crate::network::{Link, News, Request};
use crate::view::Target;
use crate::view::composer::Composer;
use crate::view::entry::Look;
use crate::view::search::Search;
use crate::view::selection::Selection;
use crate::view::side::SidePane;
use crate::view::tasks::TaskList;
use crate::view::viewport::Viewport;

/// The whole client but its I/O, so that it can be driven with no terminal and no network.
pub struct App {
    agent: Agent,
    host: Arc<Host>,
    conversation: Conversation,
    link: Link,
    /// Our messages that the agent has yet to accept, by id, with their text.
    sending: Vec<(Text, String)>,
    is_canceling: bool,
    is_backfilling: bool,
    working_since: Option<Instant>,

    viewport: Viewport,
    composer: Composer,
    side: SidePane,
    focus: Focus,
    mode: Mode,
    selection: Option<Selection>,
    /// Shows until the next key or click.
    notice: Option<Notice>,
    /// What can be clicked in the last frame.
    targets: Vec<(Rect, Target)>,

    commands: Vec<Command>,
}

/// What has taken over the keyboard.
enum Mode {
    Conversation,
    Search(Search),
    Tasks(TaskList),
    Help { offset: usize },
}

enum Notice {
    Plain(String),
    Failure(String),
}

pub(crate) enum Command {
    Network(Request),
    Copy(String),
    Browse(Url),
    /// Draws another frame.
    Redraw,
    /// Clears the terminal first, which another program may have written to.
    Repaint,
    Quit,
}

impl App {
    /// Opens `task`, or an empty conversation.
    pub fn new(agent: Agent, theme: Theme, graphics: Graphics, task: Option<&str>) -> Self {
        let media_hosts =
            agent.harness.iter().flat_map(|it| &it.media_hosts).map(|it| it.to_string());
        let frames_confirmations = agent.harness.is_some();
        let host = Arc::new(Host {
            graphics,
            media_hosts: media_hosts.collect(),
            frames_confirmations,
            ..Host::new(theme)
        });
        let look = Look { width: 1, is_markdown: false, me: agent.participant.clone(), theme };
        let mut app = Self {
            conversation: Conversation::new(Text::default(), host.clone(), agent.harness.is_some()),
            link: Link::default(),
            sending: Vec::new(),
            is_canceling: false,
            is_backfilling: false,
            working_since: None,
            viewport: Viewport::new(look),
            composer: Composer::new(agent.commands.clone()),
            side: SidePane::default(),
            focus: Focus::Composer,
            mode: Mode::Conversation,
            selection: None,
            notice: None,
            targets: Vec::new(),
            commands: Vec::new(),
            agent,
            host,
        };
        app.open(task.map(Text::from));
        // With no task the welcome screen has the notice.
        let notice = app.agent.harness.as_ref().and_then(|harness| harness.notice.as_ref());
        app.notice = notice.filter(|_| task.is_some()).map(|text| Notice::Plain(text.to_string()));
        app
    }

    /// Takes one event of the open task's stream.
    pub fn fold(&mut self, event: StreamResponse) {
        self.receive(News::Event(event));
    }

    pub(crate) fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.commands)
    }

    /// Whether something on the screen moves by itself.
    pub(crate) fn is_animated(&self) -> bool {
        self.working_since.is_some()
    }

    /// Whether the agent has yet to answer a message or a Cancel.
    pub(crate) fn is_waiting(&self) -> bool {
        self.is_canceling || !self.sending.is_empty()
    }

    pub(crate) fn fail(&mut self, message: String) {
        self.notice = Some(Notice::Failure(message));
    }

    fn say(&mut self, message: impl Into<String>) {
        self.notice = Some(Notice::Plain(message.into()));
    }

    fn request(&mut self, request: Request) {
        self.commands.push(Command::Network(request));
    }
}
