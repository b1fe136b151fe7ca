//! The surfaces of one file, one under another, with one focus and one scroll position.

use std::collections::HashMap;
use std::sync::Arc;

use a2ui::Message;
use crossterm::event::{KeyCode, KeyEvent, MouseEvent, MouseEventKind};
use indexmap::IndexMap;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::Error;
use crate::{Card, Edge, Host, Input};

const WHEEL_ROWS: isize = 3;

pub(super) struct Page {
    host: Arc<Host>,
    pub(super) cards: Vec<Card>,
    /// Where it was last drawn.
    area: Rect,
    scroll: usize,
    follows_focus: bool,
}

impl Page {
    pub(super) fn new(host: Arc<Host>) -> Self {
        Self { host, cards: Vec::new(), area: Rect::ZERO, scroll: 0, follows_focus: false }
    }

    /// Shows a file's surfaces. Those it showed before keep their entries, and an error keeps all.
    pub(super) fn load(&mut self, text: &str) -> Result<(), Error> {
        let messages = a2ui::read_file(text)?;
        let mut surfaces: IndexMap<_, Vec<&Message>> = IndexMap::new();
        for message in &messages {
            let its = surfaces.entry(message.surface_id()).or_default();
            if message.is_create() || message.is_delete() {
                its.clear();
            }
            its.push(message);
        }
        surfaces.retain(|_, its| its[0].is_create() && its.iter().any(|it| has_root(it)));
        if surfaces.is_empty() {
            return Err(Error::Empty);
        }
        let named = |card: Card| Some((card.surface()?.id().to_owned(), card));
        let mut known: HashMap<String, Card> = self.cards.drain(..).filter_map(named).collect();
        for (id, messages) in surfaces {
            let mut card = known.remove(id).unwrap_or_else(|| Card::new(self.host.clone()));
            card.apply(messages);
            self.cards.push(card);
        }
        Ok(())
    }

    pub(super) fn text(&mut self, width: u16) -> String {
        self.cards.iter_mut().map(|card| card.text(width)).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn focused(&self) -> Option<usize> {
        self.cards.iter().position(Card::is_focused)
    }

    /// The first row of each card, and then the row after the last.
    fn tops(&mut self) -> Vec<usize> {
        let mut tops = vec![0];
        for (index, card) in self.cards.iter_mut().enumerate() {
            tops.push(tops[index] + card.height(self.area.width) + 1);
        }
        tops
    }

    pub(super) fn draw(&mut self, area: Rect, buffer: &mut Buffer) -> Option<Position> {
        self.area = area;
        let (tops, height) = (self.tops(), usize::from(area.height));
        let follows = std::mem::take(&mut self.follows_focus);
        if let Some(index) = self.focused().filter(|_| follows)
            && let Some(rows) = self.cards[index].focused_rows(area.width)
        {
            let (start, end) = (tops[index] + rows.start, tops[index] + rows.end);
            self.scroll = self.scroll.max(end.saturating_sub(height)).min(start);
        }
        self.scroll = self.scroll.min(tops[self.cards.len()].saturating_sub(height + 1));
        let mut caret = None;
        for (card, top) in self.cards.iter_mut().zip(tops) {
            let down = top.saturating_sub(self.scroll).min(height) as u16;
            let place = Rect { y: area.y + down, height: area.height - down, ..area };
            caret = card.draw(place, buffer, self.scroll.saturating_sub(top)).or(caret);
        }
        caret
    }

    /// It is false for a key that means nothing here.
    pub(super) fn key(&mut self, key: KeyEvent) -> bool {
        let focused = self.focused();
        let input = focused.map_or(Input::Ignored, |index| self.cards[index].key(key));
        let page = self.area.height.max(2) as isize - 1;
        self.follows_focus = true;
        match (input, key.code) {
            (Input::Used, _) => {}
            (Input::Left(Edge::Last), _) | (_, KeyCode::Tab) => self.enter(focused, Edge::First),
            (Input::Left(Edge::First), _) | (_, KeyCode::BackTab) => {
                self.enter(focused, Edge::Last)
            }
            (_, KeyCode::Esc) if focused.is_some() => self.cards.iter_mut().for_each(Card::blur),
            (_, KeyCode::Up) => self.scroll_by(-1),
            (_, KeyCode::Down) => self.scroll_by(1),
            (_, KeyCode::PageUp) => self.scroll_by(-page),
            (_, KeyCode::PageDown) => self.scroll_by(page),
            _ => return false,
        }
        true
    }

    pub(super) fn paste(&mut self, text: &str) {
        self.follows_focus =
            self.focused().is_some_and(|it| self.cards[it].paste(text) == Input::Used);
    }

    pub(super) fn mouse(&mut self, event: MouseEvent) {
        let tops = self.tops();
        let row = self.scroll + usize::from(event.row.saturating_sub(self.area.y));
        let target = match event.kind {
            MouseEventKind::ScrollUp => return self.scroll_by(-WHEEL_ROWS),
            MouseEventKind::ScrollDown => return self.scroll_by(WHEEL_ROWS),
            MouseEventKind::Down(_) if !self.area.contains((event.column, event.row).into()) => {
                None
            }
            MouseEventKind::Down(_) => tops[..self.cards.len()].iter().rposition(|&top| top <= row),
            _ => self.focused(),
        };
        let Some(target) = target else { return };
        let (column, row) =
            (event.column.saturating_sub(self.area.x), row.saturating_sub(tops[target]));
        if self.cards[target].mouse(event.kind, column, row) == Input::Used {
            let others = self.cards.iter_mut().enumerate().filter(|(index, _)| *index != target);
            others.for_each(|(_, card)| card.blur());
        }
    }

    fn scroll_by(&mut self, rows: isize) {
        (self.scroll, self.follows_focus) = (self.scroll.saturating_add_signed(rows), false);
    }

    /// Focuses the next card that has a control, entering it at `edge`, and going round.
    fn enter(&mut self, from: Option<usize>, edge: Edge) {
        let count = self.cards.len();
        for step in 1..=count {
            let index = match edge {
                Edge::First => (from.unwrap_or(count - 1) + step) % count,
                Edge::Last => (from.unwrap_or(0) + count - step) % count,
            };
            if self.cards[index].focus(edge) {
                return;
            }
        }
    }
}

fn has_root(message: &Message) -> bool {
    let a2ui::Change::Components(components) = &message.change else { return false };
    components.iter().any(|component| component.id == a2ui::ROOT)
}
