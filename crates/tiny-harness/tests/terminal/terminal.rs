//! The binary on a pseudo-terminal, and the screen that its output makes.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::program::BINARY;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// Every terminal answers these, so the program asks them last to learn that its others are over.
const ANSWERS: [(&[u8], &str); 2] = [(b"\x1b[c", "\x1b[?62c"), (b"\x1b[5n", "\x1b[0n")];

pub(crate) struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    pty: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: mpsc::Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// Every byte that the program has written.
    pub written: Vec<u8>,
}

impl Terminal {
    /// Runs the binary in `home`, on a screen of 120 by 36.
    pub(crate) fn run(home: &Path, args: &[&str], env: &[(&str, &str)]) -> Self {
        let pair = portable_pty::native_pty_system().openpty(size(120, 36)).unwrap();
        let mut command = CommandBuilder::new(BINARY);
        command.args(args);
        command.cwd(home);
        command.env_clear();
        command.env("HOME", home);
        command.env("TERM", "xterm-256color");
        env.iter().for_each(|(name, value)| command.env(name, value));
        let child = pair.slave.spawn_command(command).unwrap();

        let mut reader = pair.master.try_clone_reader().unwrap();
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(read @ 1..) = reader.read(&mut buffer) {
                _ = sender.send(buffer[..read].to_vec());
            }
        });
        let (keyboard, parser) =
            (pair.master.take_writer().unwrap(), vt100::Parser::new(36, 120, 0));
        Self { child, pty: pair.master, keyboard, output, parser, written: Vec::new() }
    }

    pub(crate) fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    #[track_caller]
    pub(crate) fn shows(&mut self, text: &str) -> &mut Self {
        self.until(text, |screen| screen.contains(text))
    }

    #[track_caller]
    pub(crate) fn until(&mut self, what: &str, holds: impl Fn(&str) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !holds(&self.screen().contents()) {
            assert!(self.read(deadline), "never saw {what:?} on:\n{}", self.screen().contents());
        }
        self
    }

    pub(crate) fn keys(&mut self, bytes: &str) -> &mut Self {
        self.keyboard.write_all(bytes.as_bytes()).unwrap();
        self
    }

    pub(crate) fn ctrl(&mut self, letter: u8) -> &mut Self {
        self.keys(&char::from(letter & 0x1f).to_string())
    }

    /// Types a message, sees it in the composer, and sends it.
    #[track_caller]
    pub(crate) fn say(&mut self, text: &str) -> &mut Self {
        self.keys(text).shows(&format!("│ › {text}")).keys("\r")
    }

    #[track_caller]
    pub(crate) fn click(&mut self, label: &str) -> &mut Self {
        self.shows(label);
        let mut rows = self.screen().rows(0, u16::MAX).enumerate();
        let (y, x) =
            rows.find_map(|(y, row)| Some((y, row.split_once(label)?.0.chars().count()))).unwrap();
        drop(rows);
        self.keys(&format!("\x1b[<0;{0};{1}M\x1b[<0;{0};{1}m", x + 1, y + 1))
    }

    pub(crate) fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.parser.screen_mut().set_size(rows, columns);
        self.pty.resize(size(columns, rows)).unwrap();
        self
    }

    pub(crate) fn signal(&mut self, name: &str) -> &mut Self {
        let id = self.child.process_id().unwrap().to_string();
        assert!(
            std::process::Command::new("kill").args(["-s", name, &id]).status().unwrap().success()
        );
        self
    }

    /// Waits for the program to end, checks that it left the terminal as it found it, and returns
    /// its exit code.
    #[track_caller]
    pub(crate) fn exit(&mut self) -> u32 {
        let deadline = Instant::now() + PATIENCE;
        while self.read(deadline) {}
        assert!(Instant::now() < deadline, "still running:\n{}", self.screen().contents());
        let screen = self.screen();
        assert!(!screen.alternate_screen() && !screen.bracketed_paste() && !screen.hide_cursor());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        self.child.wait().unwrap().exit_code()
    }

    /// It is false once the output has ended, or at `deadline`.
    fn read(&mut self, deadline: Instant) -> bool {
        let wait = deadline.checked_duration_since(Instant::now());
        let Some(bytes) = wait.and_then(|wait| self.output.recv_timeout(wait).ok()) else {
            return false;
        };
        for (query, answer) in ANSWERS {
            if bytes.windows(query.len()).any(|window| window == query) {
                self.keys(answer);
            }
        }
        self.parser.process(&bytes);
        self.written.extend(bytes);
        true
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            _ = self.child.kill();
            _ = self.child.wait();
        }
    }
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { rows, cols, ..PtySize::default() }
}
