//! Button: disabled while a check fails, with the reason under it.

use ratatui::layout::Alignment;
use ratatui::text::{Line, Span};

use super::Node;
use crate::control::{self, Control, Hint, Reply};
use crate::layout::{Extent, Pass, Piece, View};
use crate::tree::Props;
use crate::{grid, text};

pub(crate) struct Button {
    id: usize,
    label: String,
    variant: Variant,
    does: Reply,
    problems: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Variant {
    Default,
    Primary,
    Borderless,
}

pub(super) fn read(props: &mut Props) -> Node {
    let label = props.label_of(props.word("child"));
    let variant = match props.word("variant") {
        "primary" => Variant::Primary,
        "borderless" => Variant::Borderless,
        _ => Variant::Default,
    };
    let problems = props.problems();
    let action = props.raw("action");
    let is_over = props.is_read_only() && action.get("event").is_some() && !props.is_trigger();
    let does = match problems.is_empty() && !is_over {
        true => Reply::Press,
        false => Reply::Used,
    };
    props.register(Button { id: props.next_control(), label, variant, does, problems })
}

impl Button {
    /// Stands in for a Modal's trigger that cannot be pressed by itself.
    pub(crate) fn opener(id: usize, label: String) -> Self {
        let label = if label.is_empty() { "Open".into() } else { label };
        Self { id, label, variant: Variant::Default, does: Reply::Press, problems: Vec::new() }
    }

    pub(crate) fn closer(id: usize) -> Self {
        Self { does: Reply::CloseModal, ..Self::opener(id, "Close".into()) }
    }

    fn brackets(&self) -> [&'static str; 2] {
        if self.variant == Variant::Borderless { ["", ""] } else { ["[ ", " ]"] }
    }
}

impl View for Button {
    fn extent(&self) -> Extent {
        let face = Extent::fixed(text::width(&self.label) + 2 * self.brackets()[0].len());
        self.problems.iter().map(|problem| Extent::of_text(problem)).fold(face, Extent::stacked)
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let theme = pass.theme;
        let style = match (&self.does, pass.has_focus(self.id), self.variant) {
            (Reply::Used, true, _) => theme.muted.reversed(),
            (Reply::Used, false, _) => theme.muted,
            (_, true, _) => theme.selected.bold(),
            (_, false, Variant::Primary) => theme.accent.bold(),
            (_, false, Variant::Borderless) => theme.link,
            (_, false, Variant::Default) => theme.text,
        };
        let [open, close] =
            if width >= self.extent().min.min(6) { self.brackets() } else { ["", ""] };
        let rows = text::lines(&self.label, width.saturating_sub(2 * open.len()), style);
        let widest = rows.iter().map(text::line_width).max().unwrap_or(0);
        let rows = rows.into_iter().map(|row| {
            let label = grid::pad(row, widest, Alignment::Center);
            let spans = [Span::raw(open)].into_iter().chain(label).chain([Span::raw(close)]);
            spans.map(|span| span.style(style)).collect::<Line>()
        });
        let face = Piece::lines(rows.collect(), width).control(self.id);
        let reasons = self.problems.iter().map(|problem| Piece::text(problem, width, theme.muted));
        Piece::stack([face].into_iter().chain(reasons))
    }

    fn label(&self) -> String {
        self.label.clone()
    }
}

impl Control for Button {
    fn press(&self) -> Reply {
        self.does.clone()
    }

    fn hints(&self) -> Vec<Hint> {
        match self.does {
            Reply::Used => Vec::new(),
            _ => control::hints(&[("enter", "press")]),
        }
    }
}
