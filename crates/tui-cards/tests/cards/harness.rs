//! A card on a screen of a fixed width, driven by keys and by clicks on what it shows.

use std::sync::Arc;

use a2ui::{Locale, Message};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use serde_json::{Value, json};
use tui_cards::{Card, Edge, Effect, Host, Input, Theme, text};

pub(crate) struct Screen {
    pub(crate) card: Card,
    pub(crate) width: u16,
}

/// In American English and UTC, whatever the machine's settings.
pub(crate) fn host(theme: Theme) -> Host {
    Host { locale: Locale::default(), ..Host::new(theme) }
}

pub(crate) fn surface(id: &str, components: Value, data: Value) -> Vec<Message> {
    vec![
        message("createSurface", json!({"surfaceId": id, "catalogId": a2ui::RICH_CATALOG})),
        message("updateDataModel", json!({"surfaceId": id, "value": data})),
        message("updateComponents", json!({"surfaceId": id, "components": components})),
    ]
}

pub(crate) fn message(kind: &str, body: Value) -> Message {
    Message::try_from(json!({"version": "v0.9", kind: body})).expect("a valid message")
}

pub(crate) fn show(components: Value, data: Value) -> Screen {
    Screen::new(host(Theme::PLAIN), &surface("s", components, data))
}

/// A surface whose root is `component`, with its `value` bound to `/value`.
pub(crate) fn show_input(mut component: Value, value: Value) -> Screen {
    component["id"] = "root".into();
    component["value"] = json!({"path": "/value"});
    let mut screen = show(json!([component]), json!({"value": value}));
    assert!(screen.card.focus(Edge::First));
    screen
}

/// What a terminal would show for `buffer`.
pub(crate) fn rows_of(buffer: &Buffer) -> String {
    let row = |y| {
        let mut row = String::new();
        while let Some(cell) = buffer.cell((text::width(&row) as u16, y)) {
            row += cell.symbol();
        }
        row.trim_end().to_owned() + "\n"
    };
    (0..buffer.area.height).map(row).collect()
}

impl Screen {
    pub(crate) fn new(host: Host, messages: &[Message]) -> Self {
        let mut card = Card::new(Arc::new(host));
        card.apply(messages);
        Self { card, width: 40 }
    }

    pub(crate) fn text(&mut self) -> String {
        self.card.text(self.width)
    }

    pub(crate) fn draw(&mut self) -> (Buffer, Option<Position>) {
        let height = self.card.height(self.width) as u16;
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.width, height));
        let caret = self.card.draw(buffer.area, &mut buffer, 0);
        (buffer, caret)
    }

    pub(crate) fn get(&self, path: &str) -> Value {
        self.card.surface().and_then(|surface| surface.get(path)).cloned().unwrap_or_default()
    }

    pub(crate) fn value(&self) -> Value {
        self.get("/value")
    }

    /// Returns what became of the last key.
    pub(crate) fn press(&mut self, keys: &[KeyCode]) -> Input {
        keys.iter().fold(Input::Ignored, |_, &key| self.card.key(key.into()))
    }

    pub(crate) fn press_with(&mut self, modifiers: KeyModifiers, key: KeyCode) -> Input {
        self.card.key(KeyEvent::new(key, modifiers))
    }

    pub(crate) fn type_text(&mut self, words: &str) {
        self.press(&words.chars().map(KeyCode::Char).collect::<Vec<_>>());
    }

    /// The column and row where `label` first starts.
    pub(crate) fn find(&mut self, label: &str) -> (u16, usize) {
        let shown = self.text();
        let found = shown
            .lines()
            .enumerate()
            .find_map(|(row, line)| Some((text::width(&line[..line.find(label)?]) as u16, row)));
        found.unwrap_or_else(|| panic!("{label:?} is not shown:\n{shown}"))
    }

    pub(crate) fn click(&mut self, label: &str) -> Input {
        let (column, row) = self.find(label);
        self.card.mouse(MouseEventKind::Down(MouseButton::Left), column, row)
    }

    /// The name, source and context of each action since the last call.
    pub(crate) fn actions(&mut self) -> Vec<Value> {
        let action = |effect| match effect {
            Effect::Action(message) => {
                let action = &message["action"];
                json!([action["name"], action["sourceComponentId"], action["context"]])
            }
            other => panic!("expected an action, got {other:?}"),
        };
        self.card.take_effects().into_iter().map(action).collect()
    }

    /// The code of each error since the last call.
    pub(crate) fn errors(&mut self) -> Vec<Value> {
        self.card.height(self.width);
        let code = |effect| match effect {
            Effect::Error(message) => message["error"]["code"].clone(),
            other => panic!("expected an error, got {other:?}"),
        };
        self.card.take_effects().into_iter().map(code).collect()
    }
}
