//! Text, Typography, and the placeholder for what cannot be drawn.

use std::rc::Rc;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Node;
use crate::layout::{Edges, Extent, Pass, Piece, View};
use crate::tree::Props;
use crate::{Theme, markdown, text};

/// The width at which Markdown is measured: nothing wraps that could fit on a screen.
const UNWRAPPED: usize = 1000;

struct Words {
    source: String,
    style: Style,
    is_markdown: bool,
    /// What it says, without markup.
    plain: String,
}

pub(super) fn text(props: &mut Props) -> Node {
    let theme = props.theme();
    let style = match props.word("variant") {
        "h1" | "h2" => theme.accent.bold(),
        "h3" | "h4" | "h5" => theme.strong,
        "caption" => theme.muted,
        _ => theme.text,
    };
    let source = props.text("text");
    // A lone marker such as "-" or "1." is a label to its author, not an empty list.
    if !source.contains(char::is_alphabetic) && !source.contains(['*', '\\', '&', '`', '#', '_']) {
        return literal(&source, style);
    }
    // Most texts are a few plain words, and a long list has thousands of them.
    let is_plain = |next: char| next.is_alphanumeric() || " ,.-:/'()%".contains(next);
    if source.starts_with(char::is_alphabetic)
        && !source.ends_with(' ')
        && source.chars().all(is_plain)
    {
        return literal(&source, style);
    }
    let lines = markdown::styled(&source, UNWRAPPED, style, theme);
    let plain = lines.iter().map(Line::to_string).collect::<Vec<_>>().join("\n");
    Rc::new(Words { source, style, is_markdown: true, plain })
}

pub(super) fn typography(props: &mut Props) -> Node {
    let theme = props.theme();
    let variant = props.word("variant");
    let style = match variant {
        "display" => theme.accent.bold(),
        "title" => theme.strong,
        "subtitle" => theme.muted.bold(),
        "label" => theme.muted,
        "quote" => theme.text.italic(),
        "mono" => theme.code,
        _ => theme.text,
    };
    let words = literal(&props.text("text"), style.patch(tone(props.word("tone"), theme)));
    if variant == "quote" { Rc::new(Quote(words)) } else { words }
}

pub(super) fn tone(name: &str, theme: &Theme) -> Style {
    match name {
        "muted" => theme.muted,
        "positive" => theme.success,
        "warning" => theme.warning,
        "negative" => theme.danger,
        _ => Style::new(),
    }
}

pub(super) fn literal(words: &str, style: Style) -> Node {
    let plain = text::clean(words).into_owned();
    Rc::new(Words { source: String::new(), style, is_markdown: false, plain })
}

pub(crate) fn nothing() -> Node {
    literal("", Style::new())
}

pub(crate) fn placeholder(what: &str, theme: &Theme) -> Node {
    literal(&format!("⟨{}⟩", text::truncate(&text::one_line(what), 200)), theme.muted.italic())
}

impl View for Words {
    fn extent(&self) -> Extent {
        Extent::of_text(&self.plain)
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let mut lines = match self.is_markdown {
            true => markdown::styled(&self.source, width, self.style, pass.theme),
            false if self.plain.is_empty() => Vec::new(),
            false => text::lines(&self.plain, width, self.style),
        };
        let is_wrapped_paragraph = lines.len() > 1 && !self.plain.contains('\n');
        if is_wrapped_paragraph {
            for line in &mut lines {
                let indent = pass.align.offset(width.saturating_sub(text::line_width(line)));
                line.spans.insert(0, Span::raw(" ".repeat(indent)));
            }
        }
        let edges = if self.plain.contains("\n\n") { Edges::Loose } else { Edges::Tight };
        let mut piece = Piece::lines(lines, width).with_edges(edges);
        if is_wrapped_paragraph {
            piece.width = width;
        }
        piece
    }

    fn label(&self) -> String {
        text::one_line(&self.plain)
    }
}

struct Quote(Node);

impl View for Quote {
    fn extent(&self) -> Extent {
        self.0.extent().plus(2)
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let indent = width.min(2);
        let words = self.0.layout(width - indent, pass);
        if indent == 0 {
            return words;
        }
        let mut quote = Piece::vertical_rule(words.height, pass.theme.muted);
        quote.place(indent, 0, words);
        quote
    }

    fn label(&self) -> String {
        self.0.label()
    }
}
