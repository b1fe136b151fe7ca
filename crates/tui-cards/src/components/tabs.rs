//! Tabs: a bar of titles, and the child of the chosen one.

use std::rc::Rc;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::text::Span;

use super::Node;
use crate::control::{self, Click, Control, Hint, Reply};
use crate::layout::{Edges, Extent, Pass, Piece, View};
use crate::text;
use crate::tree::{Props, Remembered};

struct Tabs {
    bar: Node,
    panel: Node,
}

struct Bar {
    id: usize,
    titles: Vec<String>,
    chosen: Remembered<usize>,
}

pub(super) fn read(props: &mut Props) -> Node {
    let tabs = props.list("tabs");
    let titles = tabs.iter().map(|tab| text::one_line(&props.text_of(&tab["title"]))).collect();
    let chosen = props.remember::<usize>();
    let index = tabs.len().saturating_sub(1).min(*chosen.borrow());
    chosen.replace(index);
    let bar = props.register(Bar { id: props.next_control(), titles, chosen });
    let child = tabs.get(index).and_then(|tab| tab["child"].as_str());
    Rc::new(Tabs { bar, panel: props.child(child.unwrap_or_default()) })
}

impl View for Tabs {
    fn extent(&self) -> Extent {
        self.bar.extent().stacked(self.panel.extent())
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let parts = [self.bar.layout(width, pass), self.panel.layout(width, pass)];
        Piece::stack(parts).with_edges(Edges::Loose)
    }
}

impl View for Bar {
    fn extent(&self) -> Extent {
        let widths = self.titles.iter().map(|title| text::width(title) + 2);
        Extent::filling(widths.clone().max().unwrap_or(0), widths.sum())
    }

    /// Each line of titles stands on a rule, which is heavy under the chosen one.
    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let theme = pass.theme;
        let rule = |glyph: &str, cells, style| {
            Piece::line(Span::styled(glyph.repeat(cells), style), cells)
        };
        let mut bar = Piece::default();
        let (mut x, mut y) = (0, 0);
        for (index, title) in self.titles.iter().enumerate() {
            let title = format!(" {} ", text::truncate(title, width.saturating_sub(2)));
            let (style, glyph, edge) = match index == *self.chosen.borrow() {
                true if pass.has_focus(self.id) => (theme.selected.bold(), "━", theme.accent),
                true => (theme.accent.bold(), "━", theme.accent),
                false => (theme.muted, "─", theme.border),
            };
            let title = Piece::line(Span::styled(title, style), width);
            let cells = title.width;
            if x + cells > width {
                bar.place(x, y + 1, rule("─", width - x, theme.border));
                (x, y) = (0, y + 2);
            }
            bar.place(x, y, Piece::stack([title, rule(glyph, cells, edge)]).part(self.id, index));
            x += cells;
        }
        bar.place(x, y + 1, rule("─", width - x, theme.border));
        bar.control(self.id)
    }
}

impl Control for Bar {
    fn key(&self, key: KeyEvent) -> Reply {
        let count = self.titles.len().max(1);
        let mut chosen = self.chosen.borrow_mut();
        *chosen = match key.code {
            KeyCode::Left => (*chosen + count - 1) % count,
            KeyCode::Right => (*chosen + 1) % count,
            KeyCode::Home => 0,
            KeyCode::End => count - 1,
            _ => return Reply::Ignored,
        };
        Reply::Used
    }

    fn click(&self, click: Click) -> Reply {
        self.chosen.replace_with(|chosen| click.part.unwrap_or(*chosen));
        Reply::Used
    }

    fn hints(&self) -> Vec<Hint> {
        control::hints(&[("←→", "switch tab")])
    }
}
