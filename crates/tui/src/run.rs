//! The loop that joins the application to a terminal and to the network.

use std::io;
use std::ops::ControlFlow;
use std::time::Duration;

use crossterm::clipboard::CopyToClipboard;
use protocol::extensions::ActivityParams;
use protocol::{Client, ClientError, Credentials, ErrorKind};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};
use tui_cards::Screen;

use crate::app::Command;
use crate::network::{self, Network};
use crate::{Agent, App, Error, Options, typing};

/// Events from the agent share a frame if they come faster than this. A key never waits.
const FRAME: Duration = Duration::from_millis(16);
const SPINNER_STEP: Duration = Duration::from_millis(100);
/// How long quitting waits for a message or a Cancel that is on its way.
const FAREWELL: Duration = Duration::from_secs(2);

/// Runs the client on this terminal until the person quits or a signal ends it.
///
/// An agent that cannot be reached, a refused token and an unknown task are errors before the
/// screen is taken. After that, it reconnects by itself.
pub async fn run(options: Options) -> Result<(), Error> {
    let Options { url, participant, token, task } = options;
    let credentials =
        Credentials { participant: Some(participant.clone()), token, ..Credentials::default() };
    let client = network::connect(&url, credentials).await?.with_a2ui();
    let participant = named_by_credential(&client).await?.unwrap_or(participant);
    if let Some(id) = &task {
        client.get(id, Some(0)).await.map_err(|error| match error.kind() {
            Some(ErrorKind::TaskNotFound) => {
                Error::NoSuchTask { id: id.clone(), participant: participant.clone() }
            }
            _ => error.into(),
        })?;
    }
    if !io::IsTerminal::is_terminal(&io::stdout()) {
        return Err(Error::NoTerminal);
    }

    let (stop, stopped) = oneshot::channel();
    let screen = Screen::enter(move || _ = stop.send(()))?;
    let agent = Agent::new(client.card(), client.endpoint().clone(), &participant);
    let app = App::new(agent, screen.theme, screen.graphics.clone(), task.as_deref());
    let mut session =
        Session { app, screen, network: Network::new(client), due: Some(Instant::now()) };
    tokio::select! {
        result = session.run() => Ok(result?),
        Ok(()) = stopped => Ok(()),
    }
}

/// Whom the token or the proxy says we are. Asking also finds out a bad token at once.
async fn named_by_credential(client: &Client) -> Result<Option<String>, ClientError> {
    let auth = client.card().params::<ActivityParams>().and_then(|ours| ours.auth);
    if matches!(auth.as_deref(), None | Some("local" | "public")) {
        return Ok(None);
    }
    match client.extended_card().await {
        Ok(card) => {
            Ok(card.params::<ActivityParams>().and_then(|ours| Some(ours.participant?.to_string())))
        }
        Err(ClientError::Refused(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

struct Session {
    app: App,
    screen: Screen,
    network: Network,
    /// When the next frame is to be drawn. While nothing changes there is none, and no timer runs.
    due: Option<Instant>,
}

impl Session {
    async fn run(&mut self) -> io::Result<()> {
        let (batches, mut input) = mpsc::unbounded_channel();
        let mut reader = JoinSet::new();
        reader.spawn(typing::read(batches));
        let mut drawn = Instant::now();
        while self.obey()?.is_continue() {
            if self.due.is_some_and(|due| due <= Instant::now()) {
                drawn = Instant::now();
                self.screen.draw(|frame| self.app.draw(frame, drawn.into_std()))?;
                self.due = self.app.is_animated().then_some(drawn + SPINNER_STEP);
                continue;
            }
            tokio::select! {
                biased;
                batch = input.recv() => {
                    let Some(batch) = batch else { break };
                    for event in batch? {
                        if self.app.input(event) {
                            self.draw_by(drawn);
                        }
                    }
                }
                news = self.network.next() => {
                    self.app.receive(news);
                    self.draw_by(drawn + FRAME);
                }
                () = sleep_until(self.due.unwrap_or(drawn)), if self.due.is_some() => {}
            }
        }
        _ = timeout(FAREWELL, self.deliver()).await;
        Ok(())
    }

    async fn deliver(&mut self) {
        while self.app.is_waiting() {
            self.app.receive(self.network.next().await);
        }
    }

    fn draw_by(&mut self, time: Instant) {
        self.due = Some(self.due.map_or(time, |due| due.min(time)));
    }

    fn obey(&mut self) -> io::Result<ControlFlow<()>> {
        for command in self.app.take_commands() {
            match command {
                Command::Network(request) => self.network.start(request),
                Command::Copy(text) => {
                    crossterm::execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))?;
                }
                Command::Browse(url) => {
                    if let Err(error) = tui_cards::open_url(&url) {
                        self.app.fail(format!("Cannot open {url}: {error}"));
                    }
                }
                Command::Redraw => self.draw_by(Instant::now()),
                Command::Repaint => {
                    let size = self.screen.terminal.size()?;
                    self.screen.terminal.resize(size.into())?;
                }
                Command::Quit => return Ok(ControlFlow::Break(())),
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
