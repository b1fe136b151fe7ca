//! The interactive preview: it redraws when its file changes, and shows what a press would send.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers, MouseEventKind};
use notify::{RecursiveMode, Watcher};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use url::Url;

use super::{Error, Page};
use crate::media::{self, Picture};
use crate::{Effect, Host, Screen, Theme, control, text};

/// An editor saves in several steps, and the file is read once they have paused.
const SAVE_PAUSE: Duration = Duration::from_millis(30);
const NOTICE_ROWS: usize = 4;

enum Wake {
    Input(io::Result<Event>),
    Saved,
    Image(Url, Result<Picture, media::Error>),
    Stop,
}

/// Shows a file until the person quits. It blocks, and needs a terminal.
pub fn run(path: &Path) -> Result<(), Error> {
    let source = read(path)?;
    Page::new(Arc::new(Host::new(Theme::PLAIN))).load(&source)?;
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(Error::NoTerminal);
    }
    let (wake, wakes) = mpsc::channel();
    let _watcher = watch(path, wake.clone()).map_err(Error::Watch)?;
    let stop = wake.clone();
    let mut screen = Screen::enter(move || drop(stop.send(Wake::Stop))).map_err(Error::Terminal)?;
    let input = wake.clone();
    thread::spawn(move || while input.send(Wake::Input(event::read())).is_ok() {});

    let theme = screen.theme;
    let mut page =
        Page::new(Arc::new(Host { graphics: screen.graphics.clone(), ..Host::new(theme) }));
    page.load(&source)?;
    let mut preview = Preview { path: path.into(), source, page, theme, notice: None, wake };
    loop {
        screen.draw(|frame| preview.draw(frame)).map_err(Error::Terminal)?;
        if preview.run_effects() {
            continue;
        }
        // The pointer's movement alone changes nothing, and what is waiting shares one frame.
        let is_news = |wake: &Wake| !matches!(wake, Wake::Input(Ok(Event::Mouse(it))) if it.kind == MouseEventKind::Moved);
        for wake in wakes.iter().find(is_news).into_iter().chain(wakes.try_iter()) {
            if !preview.handle(wake)? {
                return Ok(());
            }
        }
    }
}

fn read(path: &Path) -> Result<String, Error> {
    files::read_text(path).map_err(|cause| Error::Read { path: path.into(), cause })
}

/// Watches the folder, because an editor may save by replacing the file.
fn watch(path: &Path, wake: Sender<Wake>) -> notify::Result<impl Watcher + use<>> {
    let file = path.canonicalize()?;
    let folder = file.parent().unwrap_or(&file).to_owned();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if event.is_ok_and(|event| !event.kind.is_access() && event.paths.contains(&file)) {
            thread::sleep(SAVE_PAUSE);
            let _ = wake.send(Wake::Saved);
        }
    })?;
    watcher.watch(&folder, RecursiveMode::NonRecursive)?;
    Ok(watcher)
}

struct Preview {
    path: PathBuf,
    /// The text that was read last, whether or not it could be drawn.
    source: String,
    page: Page,
    theme: Theme,
    notice: Option<(String, Style)>,
    wake: Sender<Wake>,
}

impl Preview {
    /// It is false once the preview should end.
    fn handle(&mut self, wake: Wake) -> Result<bool, Error> {
        match wake {
            Wake::Stop => return Ok(false),
            Wake::Saved => self.reload(),
            Wake::Image(url, result) => {
                self.page.cards.iter_mut().for_each(|card| card.set_image(&url, &result));
            }
            Wake::Input(event) => match event.map_err(Error::Terminal)? {
                Event::Key(key) if key.kind != KeyEventKind::Release => {
                    let quits = match key.code {
                        KeyCode::Char('c' | 'q') if key.modifiers == KeyModifiers::CONTROL => true,
                        _ if self.page.key(key) => false,
                        code => code == KeyCode::Char('q'),
                    };
                    return Ok(!quits);
                }
                Event::Mouse(event) => self.page.mouse(event),
                Event::Paste(pasted) => self.page.paste(&pasted),
                _ => {}
            },
        }
        Ok(true)
    }

    fn reload(&mut self) {
        let loaded = match read(&self.path) {
            Ok(source) if source == self.source => return,
            Ok(source) => {
                self.source = source;
                self.page.load(&self.source)
            }
            Err(error) => {
                self.source.clear();
                Err(error)
            }
        };
        self.notice = loaded.err().map(|error| (error.to_string(), self.theme.danger));
    }

    /// It is true if there were any.
    fn run_effects(&mut self) -> bool {
        let effects: Vec<Effect> =
            self.page.cards.iter_mut().flat_map(|it| it.take_effects()).collect();
        let had_any = !effects.is_empty();
        for effect in effects {
            let notice = match effect {
                Effect::Action(message) => {
                    let action = &message["action"];
                    Ok(format!("Action {} with {}", action["name"], action["context"]))
                }
                Effect::Error(message) => Err(a2ui::display(&message["error"]["message"])),
                Effect::OpenUrl(url) => (crate::open_url(&url).map(|()| format!("Opened {url}")))
                    .map_err(|error| format!("Cannot open {url}: {error}")),
                Effect::Copy(words) => {
                    let copied = crossterm::execute!(
                        io::stdout(),
                        CopyToClipboard::to_clipboard_from(words)
                    );
                    copied
                        .map(|()| "Copied".into())
                        .map_err(|error| format!("Cannot copy: {error}"))
                }
                Effect::LoadImage(url) => {
                    self.fetch(url);
                    continue;
                }
            };
            let theme = self.theme;
            self.notice =
                Some(notice.map_or_else(|it| (it, theme.danger), |it| (it, theme.success)));
        }
        had_any
    }

    fn fetch(&self, url: Url) {
        let wake = self.wake.clone();
        thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let result = runtime.map(|runtime| runtime.block_on(media::fetch(url.clone())));
            let _ = wake.send(Wake::Image(url, result.unwrap_or_else(|error| Err(error.into()))));
        });
    }

    fn draw(&mut self, frame: &mut Frame) {
        let area = frame.area().inner(Margin::new(1, 0));
        let notice =
            self.notice.iter().flat_map(|(words, it)| text::lines(words, area.width.into(), *it));
        let mut footer: Vec<Line> = notice.take(NOTICE_ROWS).collect();
        footer.insert(0, Span::styled("─".repeat(area.width.into()), self.theme.border).into());
        let rows = [Constraint::Fill(1), Constraint::Length(footer.len() as u16 + 1)];
        let [page, below] = Layout::vertical(rows).areas(area);
        if let Some(caret) = self.page.draw(page, frame.buffer_mut()) {
            frame.set_cursor_position(caret);
        }
        footer.push(self.keys());
        frame.render_widget(Text::from(footer), below);
    }

    fn keys(&self) -> Line<'static> {
        let mut hints = match self.page.focused() {
            Some(index) => self.page.cards[index].hints(),
            None => control::hints(&[("↑↓", "scroll")]),
        };
        hints.extend(control::hints(&[("tab", "next"), ("ctrl+q", "quit")]));
        let hints = hints.into_iter().flat_map(|(key, does)| {
            [
                Span::styled(key, self.theme.strong),
                Span::styled(format!(" {does}  "), self.theme.muted),
            ]
        });
        let name = text::one_line(&self.path.file_name().unwrap_or_default().to_string_lossy());
        hints.chain([Span::styled(format!("watching {name}"), self.theme.border)]).collect()
    }
}
