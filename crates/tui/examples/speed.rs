//! Measures a frame as the conversation and a reply grow, and a key press under load.
//!
//! A frame is the layout, the comparison with the last frame, and the bytes for the terminal.

use std::io::{self, Sink};
use std::time::Instant;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use protocol::extensions::ACTIVITY_URI;
use protocol::{AgentCard, StreamResponse};
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Rect;
use ratatui::{Terminal, TerminalOptions, Viewport};
use serde_json::{Value, from_value, json};
use tui::{Agent, App};
use tui_cards::Theme;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const FRAMES: usize = 500;
const SENTENCE: &str = "The order left the depot this morning, and should arrive on Tuesday. ";

struct Bench {
    app: App,
    terminal: Terminal<CrosstermBackend<Sink>>,
}

impl Bench {
    fn with_entries(count: usize) -> Outcome<Self> {
        let card: AgentCard =
            from_value(json!({ "capabilities": { "extensions": [{ "uri": ACTIVITY_URI }] } }))?;
        let agent = Agent::new(&card, "http://127.0.0.1:8080".parse()?, "alice");
        let mut app = App::new(agent, Theme::DARK, Default::default(), Some("t1"));
        let history = (0..count).map(|n| {
            let text = format!("{n}. {}", SENTENCE.repeat(1 + n % 4));
            json!({ "messageId": n.to_string(), "role": 1 + n % 2, "parts": [{ "text": text }] })
        });
        let status = json!({ "state": "TASK_STATE_WORKING" });
        app.fold(from_value(json!({ "task": { "id": "t1", "status": status, "history": history.collect::<Value>() } }))?);
        let options = TerminalOptions { viewport: Viewport::Fixed(Rect::new(0, 0, 160, 48)) };
        Ok(Self {
            app,
            terminal: Terminal::with_options(CrosstermBackend::new(io::sink()), options)?,
        })
    }

    /// The microseconds that each of [`FRAMES`] frames took, with `change` before it, sorted.
    fn frames(&mut self, mut change: impl FnMut(&mut App)) -> Outcome<Vec<f64>> {
        let mut times = Vec::new();
        for _ in 0..FRAMES {
            let start = Instant::now();
            change(&mut self.app);
            self.terminal.draw(|frame| self.app.draw(frame, start))?;
            times.push(start.elapsed().as_secs_f64() * 1e6);
        }
        times.sort_by(f64::total_cmp);
        Ok(times)
    }
}

fn chunk(text: &str) -> Outcome<StreamResponse> {
    let artifact = json!({ "artifactId": "reply", "parts": [{ "text": text }] });
    Ok(from_value(
        json!({ "artifactUpdate": { "taskId": "t1", "artifact": artifact, "append": true } }),
    )?)
}

fn main() -> Outcome<()> {
    let word = chunk("word ")?;
    let frame = |size| -> Outcome<Value> {
        let times = Bench::with_entries(size)?.frames(|app| app.fold(word.clone()))?;
        Ok(json!({ "size": size, "value": times[FRAMES / 2] }))
    };
    growth("TUI frame, by entries", frame(1_000)?, frame(10_000)?);

    let line = chunk("let total = price * 2;\n")?;
    let code_frame = |size: usize| -> Outcome<Value> {
        let mut bench = Bench::with_entries(1)?;
        bench.app.input(Event::Key(KeyEvent::new(KeyCode::Char('r'), KeyModifiers::CONTROL)));
        bench.app.fold(chunk(&format!("```rust\n{}", "let total = price * 2;\n".repeat(size)))?);
        let times = bench.frames(|app| app.fold(line.clone()))?;
        Ok(json!({ "size": size, "value": times[FRAMES / 2] }))
    };
    growth("TUI frame, by lines of a growing code block", code_frame(300)?, code_frame(3_000)?);

    let mut bench = Bench::with_entries(1)?;
    bench.app.input(Event::Paste(SENTENCE.repeat(1_000_000 / SENTENCE.len())));
    bench.frames(|_| {})?;
    key_press("in a draft of 1 MB", &bench.frames(type_a_letter)?);

    let mut bench = Bench::with_entries(10_000)?;
    bench.app.fold(chunk(&SENTENCE.repeat(1_000))?);
    bench.frames(|_| {})?;
    let times = bench.frames(|app| {
        app.fold(word.clone());
        type_a_letter(app);
    })?;
    key_press("while a reply streams", &times);
    Ok(())
}

fn type_a_letter(app: &mut App) {
    app.input(Event::Key(KeyCode::Char('a').into()));
}

fn growth(row: &str, small: Value, large: Value) {
    println!("{}", json!({ "row": row, "unit": "µs", "small": small, "large": large }));
}

fn key_press(when: &str, times: &[f64]) {
    let row = format!("TUI key press to frame {when}, 99th percentile");
    println!("{}", json!({ "row": row, "unit": "ms", "value": times[FRAMES * 99 / 100] / 1e3 }));
}
