//! MetricCard, CitationCard and CodeBlock.

use std::rc::Rc;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use url::Url;

use super::{Node, words};
use crate::control::{self, Click, Control, Hint, Reply};
use crate::layout::{Border, Extent, Pass, Piece, View};
use crate::tree::Props;
use crate::{Effect, highlight, text};

/// The part of a panel that a click presses; a click elsewhere only gives it the focus.
const BUTTON: usize = 0;
/// Colouring a byte of code costs about as much as laying out this many.
const HIGHLIGHT_COST: usize = 16;

struct Metric {
    label: String,
    value: String,
    style: Style,
    delta: String,
    tone: Style,
    description: String,
}

pub(super) fn metric(props: &mut Props) -> Node {
    let delta = text::one_line(&props.text("delta"));
    let arrow = match delta.chars().next() {
        Some('+') => "▲ ",
        Some('-' | '−') => "▼ ",
        _ => "",
    };
    let tone = words::tone(props.word("tone"), props.theme());
    Rc::new(Metric {
        label: text::one_line(&props.text("label")),
        value: props.format(&props.value(), props.raw("format"), props.raw("currency"), 0),
        style: props.theme().strong.patch(if delta.is_empty() { tone } else { Style::new() }),
        delta: format!("{arrow}{delta}"),
        tone,
        description: text::one_line(&props.text("description")),
    })
}

impl View for Metric {
    fn extent(&self) -> Extent {
        let figure = Extent::fixed(text::width(&self.value) + 2 + text::width(&self.delta));
        let words = [&self.label, &self.description].map(|words| Extent::of_text(words));
        words
            .into_iter()
            .fold(figure, Extent::stacked)
            .stacked(Extent::filling(8, 8))
            .plus(Border::CELLS)
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let theme = pass.theme;
        Piece::boxed(Border::rounded(theme.border), width, |width| {
            let value = Piece::text(&self.value, width, self.style);
            Piece::stack([
                Piece::text(&self.label, width, theme.muted),
                Piece::flow([value, Piece::text(&self.delta, width, self.tone)], width, 2),
                Piece::text(&self.description, width, theme.muted),
            ])
        })
    }

    fn label(&self) -> String {
        format!("{} {}", self.label, self.value)
    }
}

struct Citation {
    /// Its place among the controls, and its source, if that can be opened.
    link: Option<(usize, Url)>,
    title: String,
    quote: String,
    source: String,
}

pub(super) fn citation(props: &mut Props) -> Node {
    let source = props.text("source");
    let citation = Citation {
        link: a2ui::safe_url(&source).map(|url| (props.next_control(), url)),
        title: text::one_line(format!("[{}] {}", props.text("n"), props.text("title")).trim_end()),
        quote: props.text("quote"),
        source,
    };
    if citation.link.is_some() { props.register(citation) } else { Rc::new(citation) }
}

impl View for Citation {
    fn extent(&self) -> Extent {
        Extent::filling(24, 60)
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let theme = pass.theme;
        let border = Border::rounded(theme.border).titled(&self.title, theme.accent.bold());
        Piece::boxed(border, width, |width| {
            let source = match self.link {
                Some((id, _)) => {
                    let style = if pass.has_focus(id) { theme.selected } else { theme.link };
                    Piece::text(&self.source, width, style).control(id)
                }
                None => Piece::text(&self.source, width, theme.muted),
            };
            Piece::stack([Piece::text(self.quote.trim(), width, theme.text.italic()), source])
        })
    }

    fn label(&self) -> String {
        self.title.clone()
    }
}

impl Control for Citation {
    fn press(&self) -> Reply {
        self.link.clone().map_or(Reply::Used, |(_, url)| Reply::Effect(Effect::OpenUrl(url)))
    }

    fn hints(&self) -> Vec<Hint> {
        control::hints(&[("enter", "open the source")])
    }
}

struct Code {
    id: usize,
    title: String,
    code: String,
    lines: Vec<Line<'static>>,
}

pub(super) fn code(props: &mut Props) -> Node {
    let (code, language) = (props.text("code"), props.text("language"));
    let title = [props.text("title"), language.clone()].into_iter().filter(|it| !it.is_empty());
    let title = text::one_line(&title.collect::<Vec<_>>().join(" · "));
    let is_affordable = props.spend(code.len().min(highlight::MAX_BYTES) * HIGHLIGHT_COST);
    let lines =
        if is_affordable { highlight::lines(&code, &language, props.theme()) } else { Vec::new() };
    props.register(Code { id: props.next_control(), title, code, lines })
}

impl View for Code {
    fn extent(&self) -> Extent {
        let widest = self.lines.iter().map(text::line_width).max().unwrap_or(0);
        Extent::filling(24, widest + 4).plus(Border::CELLS)
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let theme = pass.theme;
        let has_focus = pass.has_focus(self.id);
        let border = Border::rounded(if has_focus { theme.accent } else { theme.border });
        let lines = &self.lines;
        let digits = lines.len().to_string().len();
        let block = Piece::boxed(border.titled(&self.title, theme.muted), width, |width| {
            let numbered = lines.iter().enumerate().flat_map(|(index, line)| {
                let rows = text::wrap(line, width.saturating_sub(digits + 1)).into_iter();
                rows.enumerate().map(move |(row, mut line)| {
                    let number = if row == 0 { (index + 1).to_string() } else { String::new() };
                    line.spans.insert(0, Span::styled(format!("{number:>digits$} "), theme.border));
                    line
                })
            });
            let mut code = Piece::stack([Piece::lines(numbered.collect(), width)]);
            let style = if has_focus { theme.selected } else { theme.muted };
            let copy = Piece::line(Span::styled("[ Copy ]", style), width).part(self.id, BUTTON);
            code.place(width - copy.width, code.height, copy);
            code
        });
        block.control(self.id)
    }
}

impl Control for Code {
    /// Without control characters, since it is likely to be pasted into a shell.
    fn press(&self) -> Reply {
        Reply::Effect(Effect::Copy(text::pasted(&self.code)))
    }

    fn click(&self, click: Click) -> Reply {
        if click.part == Some(BUTTON) { self.press() } else { Reply::Used }
    }

    fn hints(&self) -> Vec<Hint> {
        control::hints(&[("enter", "copy")])
    }
}
