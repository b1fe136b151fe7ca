//! The components of the basic and rich catalogs, by name.

mod button;
mod chart;
mod choice;
mod containers;
mod date_time;
mod field;
mod icon;
mod media;
mod moment;
mod panels;
mod slider;
mod table;
mod tabs;
mod words;

use std::rc::Rc;

use ratatui::text::Span;

pub(crate) use button::Button;
pub(crate) use containers::Dialog;
pub(crate) use media::Download;
pub(crate) use words::{nothing, placeholder};

use crate::layout::{Border, Pass, Piece, View};
use crate::text;
use crate::tree::Props;

pub(crate) type Node = Rc<dyn View>;

/// How to read a component of this kind.
pub(crate) fn reader(kind: &str) -> Option<fn(&mut Props) -> Node> {
    Some(match kind {
        "AudioPlayer" => media::audio,
        "Button" => button::read,
        "Card" => containers::card,
        "CheckBox" => choice::check_box,
        "ChoicePicker" => choice::picker,
        "Column" => containers::column,
        "DateTimeInput" => date_time::read,
        "Divider" => containers::divider,
        "Icon" => icon::read,
        "Image" => media::image,
        "List" => containers::list,
        "Modal" => containers::modal,
        "Row" => containers::row,
        "Slider" => slider::read,
        "Tabs" => tabs::read,
        "Text" => words::text,
        "TextField" => field::read,
        "Video" => media::video,

        "ChartView" => chart::read,
        "CitationCard" => panels::citation,
        "CodeBlock" => panels::code,
        "DataTable" => table::read,
        "MetricCard" => panels::metric,
        "Typography" => words::typography,
        _ => return None,
    })
}

/// What every input has: its place among the controls, a label, and the checks that it fails.
struct Input {
    id: usize,
    label: String,
    problems: Vec<String>,
}

impl Input {
    /// Failed checks are not held against an input until the person has changed it.
    fn read(props: &mut Props) -> Self {
        let problems = if props.is_edited() { props.problems() } else { Vec::new() };
        Self { id: props.next_control(), label: text::one_line(&props.text("label")), problems }
    }

    fn label(&self, width: usize, pass: &Pass) -> Piece {
        let style = if pass.has_focus(self.id) { pass.theme.accent } else { pass.theme.muted };
        Piece::text(&self.label, width, style)
    }

    /// `body`, with the problems under it, as this control's area.
    fn finish(&self, body: Piece, width: usize, pass: &Pass) -> Piece {
        let danger = pass.theme.danger;
        let problems = self.problems.iter().map(|problem| {
            Piece::marked(Span::styled("✗ ", danger), width, |it| {
                Piece::text(problem, it, danger)
            })
        });
        let edges = body.edges;
        Piece::stack([body].into_iter().chain(problems)).with_edges(edges).control(self.id)
    }

    /// A box with the label in its edge, or above it when it is too long for that.
    fn boxed(&self, width: usize, pass: &Pass, inner: impl FnOnce(usize) -> Piece) -> Piece {
        let theme = pass.theme;
        let (edge, title) = match (pass.has_focus(self.id), self.problems.is_empty()) {
            (true, _) => (theme.accent, theme.accent),
            (false, false) => (theme.danger, theme.danger),
            (false, true) => (theme.border, theme.muted),
        };
        let body = if text::width(&self.label) + Border::CELLS + 2 <= width {
            Piece::boxed(Border::rounded(edge).titled(&self.label, title), width, inner)
        } else {
            let field = Piece::boxed(Border::rounded(edge), width, inner);
            let edges = field.edges;
            Piece::stack([self.label(width, pass), field]).with_edges(edges)
        };
        self.finish(body, width, pass)
    }
}
