//! CheckBox, and ChoicePicker as a list or chips, single or multiple, with a filter.

use crossterm::event::{KeyCode, KeyEvent};
use indexmap::IndexSet;
use ratatui::style::Style;
use ratatui::text::Span;
use serde_json::Value;

use super::{Input, Node};
use crate::control::{self, Click, Control, Hint, Reply};
use crate::layout::{Edges, Extent, Pass, Piece, View};
use crate::text;
use crate::tree::{Props, Remembered};

/// The options that a filterable picker shows at once.
const WINDOW: usize = 8;
const MARKER_CELLS: usize = 4;

fn option(marker: &'static str, label: &str, style: Style, width: usize) -> Piece {
    Piece::marked(Span::styled(marker, style), width, |width| Piece::text(label, width, style))
}

struct CheckBox {
    input: Input,
    is_checked: bool,
}

pub(super) fn check_box(props: &mut Props) -> Node {
    let check_box = CheckBox { input: Input::read(props), is_checked: props.value() == true };
    props.register(check_box)
}

impl View for CheckBox {
    fn extent(&self) -> Extent {
        Extent::of_text(&self.input.label).plus(self.marker().chars().count())
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let theme = pass.theme;
        let style = if pass.has_focus(self.input.id) { theme.selected } else { theme.text };
        self.input.finish(option(self.marker(), &self.input.label, style, width), width, pass)
    }
}

impl CheckBox {
    fn marker(&self) -> &'static str {
        let marker = if self.is_checked { "[✓] " } else { "[ ] " };
        if self.input.label.is_empty() { marker.trim_end() } else { marker }
    }
}

impl Control for CheckBox {
    fn press(&self) -> Reply {
        Reply::Set((!self.is_checked).into())
    }

    fn hints(&self) -> Vec<Hint> {
        control::hints(&[("space", "toggle")])
    }
}

struct Picker {
    input: Input,
    /// The label and value of each option that passes the filter.
    options: Vec<(String, Value)>,
    /// Of all options, so that filtering does not move the neighbours.
    extent: Extent,
    chosen: IndexSet<Value>,
    is_multiple: bool,
    is_chips: bool,
    is_filterable: bool,
    state: Remembered<State>,
}

#[derive(Default)]
struct State {
    filter: String,
    cursor: usize,
    /// The first option in the window.
    top: usize,
}

pub(super) fn picker(props: &mut Props) -> Node {
    let read = |it: &Value| {
        (text::one_line(&props.text_of(&it["label"])), Value::from(props.text_of(&it["value"])))
    };
    let mut options: Vec<_> = props.list("options").iter().map(read).collect();
    let is_chips = props.word("displayStyle") == "chips";
    let extents = options.iter().map(|(label, _)| Extent::of_text(label).plus(MARKER_CELLS));
    let mut extent = extents.clone().fold(Extent::default(), Extent::stacked);
    if is_chips {
        extent.max = extents.map(|extent| extent.max + 2).sum::<usize>().saturating_sub(2);
    }
    let state = props.remember::<State>();
    let filter = state.borrow().filter.to_lowercase();
    options.retain(|(label, _)| label.to_lowercase().contains(&filter));
    state.borrow_mut().settle(options.len());
    let picker = Picker {
        input: Input::read(props),
        options,
        extent,
        chosen: match props.value() {
            Value::Array(values) => values.into_iter().collect(),
            Value::Null => IndexSet::new(),
            single => [single].into(),
        },
        is_multiple: props.word("variant") == "multipleSelection",
        is_chips,
        is_filterable: props.flag("filterable"),
        state,
    };
    props.register(picker)
}

impl State {
    /// Keeps the cursor on an option, and the window around the cursor.
    fn settle(&mut self, count: usize) {
        self.cursor = self.cursor.min(count.saturating_sub(1));
        self.top = self.top.min(count.saturating_sub(WINDOW));
        self.top = self.top.clamp((self.cursor + 1).saturating_sub(WINDOW), self.cursor);
    }
}

impl Picker {
    fn choose(&self, index: usize) -> Reply {
        let Some((_, value)) = self.options.get(index) else { return Reply::Used };
        let mut chosen = if self.is_multiple { self.chosen.clone() } else { IndexSet::new() };
        if !chosen.shift_remove(value) {
            chosen.insert(value.clone());
        }
        Reply::Set(chosen.into_iter().collect())
    }

    fn filter_line(&self, width: usize, pass: &Pass) -> Piece {
        let theme = pass.theme;
        let filter = text::one_line(&self.state.borrow().filter);
        let caret = (2 + text::width(&filter)).min(width.saturating_sub(1));
        let words = match filter.is_empty() {
            true => Span::styled("Type to filter", theme.muted),
            false => Span::styled(filter, theme.text),
        };
        let mut line = Piece::line(vec![Span::styled("⌕ ", theme.muted), words], width);
        if pass.has_focus(self.input.id) {
            line.set_caret(caret, 0);
        }
        line
    }

    fn option(&self, index: usize, width: usize, pass: &Pass) -> Piece {
        let (label, value) = &self.options[index];
        let is_chosen = self.chosen.contains(value);
        let is_current = pass.has_focus(self.input.id) && index == self.state.borrow().cursor;
        let marker = match (self.is_multiple, is_chosen) {
            (true, true) => "[✓] ",
            (true, false) => "[ ] ",
            (false, true) => "(●) ",
            (false, false) => "( ) ",
        };
        let style = match (is_current, is_chosen) {
            (true, _) => pass.theme.selected,
            (false, true) => pass.theme.accent,
            (false, false) => pass.theme.text,
        };
        option(marker, label, style, width).part(self.input.id, index).current_if(is_current)
    }
}

impl View for Picker {
    fn extent(&self) -> Extent {
        let filter = Extent::fixed(if self.is_filterable { 16 } else { 0 });
        self.extent.stacked(filter).stacked(Extent::of_text(&self.input.label))
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let count = self.options.len();
        let top = self.state.borrow().top;
        let shown = match self.is_filterable && !self.is_chips {
            true => top..count.min(top + WINDOW),
            false => 0..count,
        };
        let options = shown.clone().map(|index| self.option(index, width, pass));
        let mut parts = vec![self.input.label(width, pass)];
        parts.extend(self.is_filterable.then(|| self.filter_line(width, pass)));
        parts.push(if self.is_chips {
            Piece::flow(options, width, 2)
        } else {
            Piece::stack(options)
        });
        let muted = pass.theme.muted;
        if count == 0 {
            parts.push(Piece::text("No options match", width, muted));
        } else if shown.len() < count {
            let more = format!("{}–{} of {count} ▾", shown.start + 1, shown.end);
            parts.push(Piece::text(&more, width, muted).part(self.input.id, count));
        }
        self.input.finish(Piece::stack(parts).with_edges(Edges::Loose), width, pass)
    }
}

impl Control for Picker {
    fn key(&self, key: KeyEvent) -> Reply {
        let mut state = self.state.borrow_mut();
        let (back, on) = match self.is_chips {
            true => (KeyCode::Left, KeyCode::Right),
            false => (KeyCode::Up, KeyCode::Down),
        };
        let is_filtering = !state.filter.is_empty();
        match (key.code, control::typed(key)) {
            (code, _) if code == back && state.cursor > 0 => state.cursor -= 1,
            (code, _) if code == on && state.cursor + 1 < self.options.len() => state.cursor += 1,
            (KeyCode::Home, _) => state.cursor = 0,
            (KeyCode::End, _) => state.cursor = self.options.len(),
            (KeyCode::Enter, _) => return self.choose(state.cursor),
            (_, Some(' ')) if !is_filtering => return self.choose(state.cursor),
            (KeyCode::Delete, _) => return Reply::Set(Value::Array(Vec::new())),
            (KeyCode::Esc, _) if is_filtering => state.filter.clear(),
            (KeyCode::Backspace, _) if self.is_filterable => drop(state.filter.pop()),
            (_, Some(character)) if self.is_filterable => {
                state.filter.push(character);
                state.cursor = 0;
            }
            _ => return Reply::Ignored,
        }
        Reply::Used
    }

    fn click(&self, click: Click) -> Reply {
        let Some(index) = click.part else { return Reply::Used };
        let mut state = self.state.borrow_mut();
        if index < self.options.len() {
            state.cursor = index;
            return self.choose(index);
        }
        // The line under the window turns its pages.
        state.top = if state.top + WINDOW < index { state.top + WINDOW } else { 0 };
        state.cursor = state.top;
        Reply::Used
    }

    fn paste(&self, pasted: &str) -> Reply {
        if !self.is_filterable {
            return Reply::Ignored;
        }
        self.state.borrow_mut().filter.push_str(text::one_line(pasted).trim());
        Reply::Used
    }

    fn hints(&self) -> Vec<Hint> {
        let arrows = if self.is_chips { "←→" } else { "↑↓" };
        let mut hints = control::hints(&[(arrows, "move"), ("enter", "choose")]);
        hints.extend(self.is_filterable.then(|| ("type", "filter".into())));
        hints
    }
}
