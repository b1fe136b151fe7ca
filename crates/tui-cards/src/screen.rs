//! Takes over the terminal, and gives it back after an exit, a panic or a signal.

use std::io::{self, BufWriter, Stdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{
    BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{cursor, execute, queue, terminal};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

use crate::Theme;
use crate::media::Graphics;

/// Holds a whole frame, so that the terminal gets it in one write.
const FRAME_BYTES: usize = 64 * 1024;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// The alternate screen in raw mode, with the mouse and bracketed paste on, until it is dropped.
pub struct Screen {
    pub terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    pub theme: Theme,
    pub graphics: Graphics,
}

impl Screen {
    /// Asks the terminal what it can do, so call it before anything reads input.
    ///
    /// The first SIGTERM, SIGHUP, SIGINT or SIGQUIT calls `stop` on another thread, which should
    /// make the owner drop this. A second one restores the terminal and ends the process.
    pub fn enter(stop: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout()));
        let terminal = Terminal::new(backend)?;
        let mut screen = Self { terminal, theme: Theme::PLAIN, graphics: Graphics::default() };
        restore_on_panic();
        stop_on_signal(stop)?;
        terminal::enable_raw_mode()?;
        IS_TAKEN.store(true, Ordering::SeqCst);
        execute!(io::stdout(), EnterAlternateScreen)?;
        screen.theme = Theme::detect();
        screen.graphics = Graphics::detect();
        // Clearing removes any query that the terminal printed for not knowing it.
        let clear = terminal::Clear(terminal::ClearType::All);
        execute!(io::stdout(), clear, EnableMouseCapture, EnableBracketedPaste)?;
        Ok(screen)
    }

    /// Draws one frame, which terminals that can do so show all at once.
    pub fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> io::Result<()> {
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        self.terminal.draw(render)?;
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// Errors are ignored: they mean that the terminal is gone.
fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(
            io::stdout(),
            EndSynchronizedUpdate,
            DisableBracketedPaste,
            DisableMouseCapture,
            LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}

/// Restores before the message is printed, or it would vanish with the alternate screen. A panic
/// on another thread may be caught there, and leaves the screen alone.
fn restore_on_panic() {
    let owner = thread::current().id();
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if thread::current().id() == owner {
            restore();
        }
        report(panic);
    }));
}

#[cfg(unix)]
fn stop_on_signal(stop: impl FnOnce() + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    thread::Builder::new().name("signals".into()).spawn(move || {
        let mut signals = signals.forever();
        signals.next();
        stop();
        for signal in signals {
            restore();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
fn stop_on_signal(_stop: impl FnOnce() + Send + 'static) -> io::Result<()> {
    Ok(())
}
