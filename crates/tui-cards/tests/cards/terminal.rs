//! The live preview and the screen guard, in a real pseudo-terminal.
#![cfg(unix)]

use std::error::Error;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, fs, process, thread};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use serde_json::{Value, json};
use tui_cards::{Screen, preview};

use crate::harness::surface;
use crate::media::serve;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const FILE: &str = "CARDS_TEST_FILE";
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// The questions that a client asks, and the answers of a light terminal with Kitty's graphics.
const ANSWERS: [(&str, &str); 6] = [
    ("\x1b]10;?", "\x1b]10;rgb:0000/0000/0000\x07"),
    ("\x1b]11;?", "\x1b]11;rgb:ffff/ffff/ffff\x07"),
    ("a=q", "\x1b_Gi=31;OK\x1b\\"),
    ("\x1b[c", "\x1b[?62c"),
    ("\x1b[16t", "\x1b[6;20;10t"),
    ("\x1b[5n", "\x1b[0n"),
];

struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    pty: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    raw: String,
    folder: tempfile::TempDir,
}

impl Terminal {
    /// Runs the calling test again in a terminal, where this call runs `program` on a file of
    /// `components` and never returns.
    fn open(components: Value, program: fn(&Path)) -> Outcome<Self> {
        if let Some(file) = env::var_os(FILE) {
            program(file.as_ref());
            process::exit(0);
        }
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("card.json");
        fs::write(&file, file_of(components))?;
        let mut command = CommandBuilder::new(env::current_exe()?);
        command.args([thread::current().name().ok_or("no test name")?, "--exact", "--nocapture"]);
        command.env_clear();
        command.env("TERM", "xterm-256color");
        command.env(FILE, file);
        let pair = portable_pty::native_pty_system().openpty(PtySize::default())?;
        let child = pair.slave.spawn_command(command)?;
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader()?, mpsc::channel());
        thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut chunk) {
                let _ = sender.send(chunk[..count].to_vec());
            }
        });
        let (keys, parser) = (pair.master.take_writer()?, vt100::Parser::default());
        Ok(Self { child, pty: pair.master, keys, output, parser, raw: String::new(), folder })
    }

    fn file(&self) -> PathBuf {
        self.folder.path().join("card.json")
    }

    fn until(&mut self, is_done: impl Fn(&Self) -> bool) -> Outcome {
        while !is_done(self) {
            let chunk = self.output.recv_timeout(PATIENCE);
            let chunk = chunk.map_err(|error| format!("{error}:\n{}", self.shown()))?;
            self.parser.process(&chunk);
            let asked = ANSWERS.map(|(question, _)| self.raw.matches(question).count());
            self.raw += &String::from_utf8_lossy(&chunk);
            for ((question, answer), before) in ANSWERS.iter().zip(asked) {
                if self.raw.matches(question).count() > before {
                    self.send(answer)?;
                }
            }
        }
        Ok(())
    }

    fn shown(&self) -> String {
        self.parser.screen().contents()
    }

    fn shows(&mut self, words: &str) -> Outcome {
        self.until(|terminal| terminal.shown().contains(words))
    }

    fn send(&mut self, keys: &str) -> Outcome {
        Ok(self.keys.write_all(keys.as_bytes())?)
    }

    /// Waits for the program to give the terminal back and end, and returns its exit code.
    fn restored(&mut self) -> Outcome<u32> {
        self.until(|terminal| {
            let screen = terminal.parser.screen();
            let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
            !(screen.alternate_screen()
                || screen.bracketed_paste()
                || screen.hide_cursor()
                || has_mouse)
        })?;
        let code = self.child.wait()?.exit_code();
        let modes = self.pty.get_termios().ok_or("no terminal modes")?.local_flags;
        assert!(format!("{modes:?}").contains("ICANON"), "it is still in raw mode");
        Ok(code)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = self.child.kill();
        }
    }
}

fn file_of(components: Value) -> String {
    json!(surface("s", components, json!({}))).to_string()
}

fn form(label: &str) -> Value {
    let action = json!({"event": {"name": "save", "context": {"name": {"path": "/name"}}}});
    json!([
        {"id": "root", "component": "Column", "children": ["name", "save"]},
        {"id": "name", "component": "TextField", "label": label, "value": {"path": "/name"}},
        {"id": "save", "component": "Button", "child": "word", "action": action},
        {"id": "word", "component": "Text", "text": "Save"},
    ])
}

fn run_preview(file: &Path) {
    preview::run(file).expect("the preview runs");
}

#[test]
fn the_preview_follows_its_file_and_keeps_what_was_typed() -> Outcome {
    let mut terminal = Terminal::open(form("Name"), run_preview)?;
    terminal.shows("Name")?;
    terminal.send("\tq\x1b[200~本棚\x1b[201~")?;
    terminal.shows("q本棚")?;

    fs::write(terminal.file(), "{oops")?;
    terminal.shows("not JSON")?;
    let draft = terminal.file().with_extension("tmp");
    fs::write(&draft, file_of(form("Item")))?;
    fs::rename(draft, terminal.file())?;
    terminal.shows("Item")?;

    terminal.send("\x1b[<0;5;4M\x1b[<0;5;4m")?;
    terminal.shows(r#"Action "save" with {"name":"q本棚"}"#)?;
    terminal.send("\x11")?;
    assert_eq!(terminal.restored()?, 0);
    Ok(())
}

#[test]
fn the_terminals_own_background_and_graphics_are_used() -> Outcome {
    let url = format!("{}/red", serve(1)?);
    let image = json!([{"id": "root", "component": "Image", "url": url}]);
    let mut terminal = Terminal::open(image, run_preview)?;
    terminal.shows("▨ Image")?;
    let color = terminal.parser.screen().cell(0, 1).map(vt100::Cell::fgcolor);
    assert_eq!(color, Some(vt100::Color::Idx(4)), "links are blue on white, not cyan");
    terminal.send("\t\r")?;
    terminal.until(|terminal| terminal.raw.contains("a=T"))
}

#[test]
fn a_signal_ends_the_preview_and_restores_the_terminal() -> Outcome {
    let mut terminal = Terminal::open(form("Name"), run_preview)?;
    terminal.shows("Name")?;
    let id = terminal.child.process_id().ok_or("no process")?;
    process::Command::new("sh").args(["-c", &format!("kill -TERM {id}")]).status()?;
    assert_eq!(terminal.restored()?, 0);
    Ok(())
}

#[test]
fn a_panic_is_printed_on_the_restored_terminal() -> Outcome {
    let mut terminal = Terminal::open(form("Name"), |_| {
        let _screen = Screen::enter(|| {}).expect("a terminal");
        panic!("the last words");
    })?;
    terminal.until(|terminal| terminal.raw.contains("the last words"))?;
    assert_ne!(terminal.restored()?, 0);
    assert!(terminal.shown().contains("the last words"));
    Ok(())
}
