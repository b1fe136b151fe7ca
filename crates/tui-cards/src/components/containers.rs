//! Row, Column, List, Card, Divider and Modal.

use std::rc::Rc;

use ratatui::text::Span;

use super::Node;
use crate::layout::{Align, Border, Edges, Extent, Flex, Item, Justify, Pass, Piece, View};
use crate::tree::Props;

/// Narrower than this, a Card gives the cells of its border to its content.
const NARROWEST_CARD: usize = 12;
const INPUTS: [&str; 5] = ["CheckBox", "ChoicePicker", "DateTimeInput", "Slider", "TextField"];

pub(super) fn row(props: &mut Props) -> Node {
    flex(props, true)
}

pub(super) fn column(props: &mut Props) -> Node {
    flex(props, false)
}

pub(super) fn list(props: &mut Props) -> Node {
    flex(props, props.word("direction") == "horizontal")
}

fn flex(props: &mut Props, is_row: bool) -> Node {
    let justify = match props.word("justify") {
        "center" => Justify::Center,
        "end" => Justify::End,
        "spaceBetween" => Justify::SpaceBetween,
        "spaceAround" => Justify::SpaceAround,
        "spaceEvenly" => Justify::SpaceEvenly,
        "stretch" => Justify::Stretch,
        _ => Justify::Start,
    };
    let align = match props.word("align") {
        "start" => Align::Start,
        "center" => Align::Center,
        "end" => Align::End,
        _ => Align::Stretch,
    };
    let children = props.children();
    // Words and icons read as a phrase, one cell apart. Groups need more to stay distinct.
    let has_groups = children.iter().any(|child| {
        child.weight.is_some() || matches!(child.kind, "Row" | "Column" | "List" | "CheckBox")
    });
    let kind = |index: usize| children.get(index).map_or("", |child| child.kind);
    let items = children.iter().enumerate().map(|(index, child)| {
        // A caption after an input explains it, unless it is the label of a text that follows.
        let is_note = child.variant == "caption"
            && INPUTS.contains(&kind(index.wrapping_sub(1)))
            && kind(index + 1) != "Text";
        Item::new(child.node.clone(), child.weight, is_note)
    });
    let items = items.collect();
    Rc::new(Flex { is_row, justify, align, gap: if has_groups { 2 } else { 1 }, items })
}

struct Card(Node);

pub(super) fn card(props: &mut Props) -> Node {
    Rc::new(Card(props.child(props.word("child"))))
}

impl View for Card {
    fn extent(&self) -> Extent {
        let Extent { min, max, fills } = self.0.extent().plus(Border::CELLS);
        Extent { min: min.max(NARROWEST_CARD), max: max.max(NARROWEST_CARD), fills }
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let inner = |width| self.0.layout(width, &Pass { align: Align::Start, ..*pass });
        if width < NARROWEST_CARD {
            return inner(width);
        }
        Piece::boxed(Border::rounded(pass.theme.border), width, inner)
    }

    fn label(&self) -> String {
        self.0.label()
    }
}

struct Divider {
    is_vertical: bool,
}

pub(super) fn divider(props: &mut Props) -> Node {
    Rc::new(Divider { is_vertical: props.word("axis") == "vertical" })
}

impl View for Divider {
    fn extent(&self) -> Extent {
        Extent { fills: !self.is_vertical, ..Extent::fixed(1) }
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let style = pass.theme.border;
        let rule = match self.is_vertical && width > 0 {
            true => Piece::vertical_rule(1, style),
            false => Piece::line(Span::styled("─".repeat(width), style), width),
        };
        rule.with_edges(Edges::Ruled)
    }
}

pub(super) fn modal(props: &mut Props) -> Node {
    props.modal(props.word("trigger"), props.word("content"))
}

/// The content of an open Modal, in a box with a button to close it.
pub(crate) struct Dialog {
    pub(crate) content: Node,
    pub(crate) close: Node,
}

impl View for Dialog {
    fn extent(&self) -> Extent {
        let Extent { min, max, fills } = self.content.extent().stacked(self.close.extent());
        Extent { min, max: max.max(if fills { 56 } else { 28 }), fills: false }.plus(Border::CELLS)
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        Piece::boxed(Border::rounded(pass.theme.accent), width, |width| {
            let mut inner = Piece::stack([self.content.layout(width, pass)]);
            let close = self.close.layout(width, pass);
            inner.place(width.saturating_sub(close.width), inner.height + 1, close);
            inner
        })
    }
}
