//! Turns Markdown into wrapped, styled lines. HTML stays text, and an image is never loaded.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use ratatui::layout::Alignment;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::{Theme, grid, highlight, text};

/// Draws `source`, which need not be clean, in lines of at most `cells`. A line break in the
/// source is kept, as in a chat. A link is followed by its address, so none can hide its target.
pub fn lines(source: &str, cells: usize, theme: &Theme) -> Vec<Line<'static>> {
    styled(source, cells, theme.text, theme)
}

/// A stand-in for the last item of each list that is open at the end of `source`. Markdown that
/// follows these lines goes on with the same lists and their numbers.
pub fn open_items(source: &str) -> String {
    let mut events: Vec<_> = Parser::new(source).into_offset_iter().collect();
    while events.pop_if(|(event, _)| matches!(event, Event::End(_))).is_some() {}
    let mut lists: Vec<(Option<u64>, String)> = Vec::new();
    for (event, range) in events {
        match (event, lists.last_mut()) {
            (Event::Start(Tag::List(first)), _) => lists.push((first, String::new())),
            (Event::End(TagEnd::List(_)), _) => drop(lists.pop()),
            (Event::Start(Tag::Item), Some((next, marker))) => {
                let item = source[range.start..].trim_start();
                let before = source[..source.len() - item.len()].rsplit('\n').next();
                let indent = before.unwrap_or_default().replace(|it| !">\t".contains(it), " ");
                let mark = item.chars().find(|it| !it.is_ascii_digit()).unwrap_or('-');
                let number = next.map(|number| number.to_string()).unwrap_or_default();
                *marker = format!("{indent}{number}{mark} ");
                *next = next.map(|number| number + 1);
            }
            _ => {}
        }
    }
    // Straight after a paragraph only "1." starts a list, so the outer items are headings.
    let text = |depth| if depth < lists.len() { "# x\n" } else { "x\n" };
    lists.iter().zip(1..).flat_map(|((_, marker), depth)| [marker, text(depth)]).collect()
}

pub(crate) fn styled(source: &str, cells: usize, base: Style, theme: &Theme) -> Vec<Line<'static>> {
    let source = text::clean(source);
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut writer = Writer { theme, cells, styles: vec![base], at: Progress::default() };
    for (event, range) in Parser::new_ext(&source, options).into_offset_iter() {
        writer.event(event, &source[range]);
    }
    writer.flush();
    writer.at.lines
}

struct Writer<'a> {
    theme: &'a Theme,
    cells: usize,
    styles: Vec<Style>,
    at: Progress,
}

#[derive(Default)]
struct Progress {
    lines: Vec<Line<'static>>,
    spans: Vec<Span<'static>>,
    margins: Vec<Margin>,
    /// The next number of each open list; `None` for bullets.
    lists: Vec<Option<u64>>,
    /// The address of each open link, and the span where its text starts.
    links: Vec<(String, usize)>,
    /// The language and text of an open code block.
    code: Option<(String, String)>,
    table: Vec<Vec<Line<'static>>>,
    alignments: Vec<Alignment>,
    wants_gap: bool,
}

/// What a quote or list item puts before its first line, and before the others.
struct Margin {
    first: Option<String>,
    rest: String,
}

impl Writer<'_> {
    fn event(&mut self, event: Event, source: &str) {
        match event {
            Event::Start(tag) => self.start(tag, source),
            Event::End(tag) => self.end(tag),
            Event::Text(words) => match &mut self.at.code {
                Some((_, code)) => code.push_str(&words),
                None => self.write(&words, Style::new()),
            },
            Event::Code(code) => self.write(&code, self.theme.code),
            Event::Html(html) => {
                self.write(html.trim_end(), Style::new());
                self.flush();
            }
            Event::InlineHtml(html) => self.write(&html, Style::new()),
            Event::SoftBreak | Event::HardBreak => self.flush(),
            Event::Rule => {
                self.flush();
                self.emit(Line::from(Span::styled("─".repeat(self.room()), self.theme.border)));
                self.at.wants_gap = true;
            }
            Event::TaskListMarker(done) => {
                self.write(if done { "[x] " } else { "[ ] " }, self.theme.muted);
            }
            _ => self.write(source, Style::new()),
        }
    }

    fn start(&mut self, tag: Tag, source: &str) {
        let theme = self.theme;
        let mut style = Style::new();
        match tag {
            Tag::Emphasis => style = style.italic(),
            Tag::Strong | Tag::TableHead => style = theme.strong,
            Tag::Strikethrough => style = style.crossed_out(),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.at.links.push((dest_url.into_string(), self.at.spans.len()));
                style = theme.link;
            }
            Tag::Heading { level, .. } => {
                self.flush();
                style = if level <= HeadingLevel::H2 { theme.accent.bold() } else { theme.strong };
            }
            Tag::BlockQuote(_) => {
                self.open_block();
                self.at.margins.push(Margin { first: None, rest: "│ ".into() });
                style = style.italic();
            }
            Tag::List(first) => {
                self.flush();
                self.at.lists.push(first);
            }
            Tag::Item => {
                self.open_block();
                let marker = match self.at.lists.last_mut() {
                    Some(Some(next)) => format!("{}. ", std::mem::replace(next, *next + 1)),
                    _ => "• ".into(),
                };
                let rest = " ".repeat(text::width(&marker));
                self.at.margins.push(Margin { first: Some(marker), rest });
            }
            Tag::CodeBlock(kind) => {
                self.flush();
                // A block that is still arriving is drawn again for every token, so it stays plain.
                let is_closed = ["```", "~~~"].iter().any(|it| source.trim_end().ends_with(it));
                let language = match &kind {
                    CodeBlockKind::Fenced(info) if is_closed => info.split([' ', ',']).next(),
                    _ => None,
                };
                self.at.code = Some((language.unwrap_or_default().into(), String::new()));
            }
            Tag::Table(alignments) => {
                self.flush();
                self.at.table = vec![Vec::new()];
                self.at.alignments = alignments.into_iter().map(alignment).collect();
            }
            Tag::TableRow => self.at.table.push(Vec::new()),
            _ => self.flush(),
        }
        self.styles.push(self.style().patch(style));
    }

    fn end(&mut self, tag: TagEnd) {
        self.styles.pop();
        match tag {
            TagEnd::Link | TagEnd::Image => {
                let (address, start) = self.at.links.pop().unwrap_or_default();
                let label = self.at.spans.iter().skip(start).map(|span| span.content.as_ref());
                if label.collect::<String>() != address {
                    self.write(&format!(" ({address})"), self.theme.muted);
                }
            }
            TagEnd::Item => {
                self.flush();
                if self.at.margins.last().is_some_and(|margin| margin.first.is_some()) {
                    self.emit(Line::default());
                }
                self.at.margins.pop();
            }
            TagEnd::BlockQuote(_) => {
                self.at.margins.pop();
                self.at.wants_gap = true;
            }
            TagEnd::List(_) => {
                self.at.lists.pop();
                self.at.wants_gap |= self.at.lists.is_empty();
            }
            TagEnd::CodeBlock => self.code_block(),
            TagEnd::TableCell => {
                let cell = Line::from(std::mem::take(&mut self.at.spans));
                if let Some(row) = self.at.table.last_mut() {
                    row.push(cell);
                }
            }
            TagEnd::Table => self.table(),
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::HtmlBlock => {
                self.flush();
                self.at.wants_gap = true;
            }
            _ => {}
        }
    }

    fn code_block(&mut self) {
        let (language, code) = self.at.code.take().unwrap_or_default();
        self.open_block();
        self.at.margins.push(Margin { first: None, rest: "  ".into() });
        for line in highlight::lines(&code, &language, self.theme) {
            self.emit_wrapped(&line);
        }
        self.at.margins.pop();
        self.at.wants_gap = true;
    }

    fn table(&mut self) {
        let rows = std::mem::take(&mut self.at.table);
        let alignments = std::mem::take(&mut self.at.alignments);
        let widest = |column| {
            let cells = rows.iter().filter_map(|row| row.get(column));
            cells.map(text::line_width).max().unwrap_or(0)
        };
        let wanted: Vec<usize> = (0..alignments.len()).map(widest).collect();
        let gaps = grid::GAP * wanted.len().saturating_sub(1);
        let widths = grid::share(&wanted, self.room().saturating_sub(gaps));
        let is_cramped = widths.iter().zip(&wanted).any(|(&got, &wanted)| got < wanted.min(4));
        for (index, row) in rows.iter().enumerate() {
            if is_cramped {
                let cells: Vec<_> = row.iter().map(|cell| cell.spans.clone()).collect();
                self.emit_wrapped(&cells.join(&Span::styled(" │ ", self.theme.border)).into());
                continue;
            }
            let cells = row.iter().zip(&widths).map(|(cell, &width)| text::wrap(cell, width));
            for line in grid::row(cells.collect(), &widths, |column| alignments[column]) {
                self.emit(line);
            }
            if index == 0 {
                let rule = "─".repeat(widths.iter().sum::<usize>() + gaps);
                self.emit(Span::styled(rule, self.theme.border).into());
            }
        }
        self.at.wants_gap = true;
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    /// Entities such as `&#27;` are decoded by the parser, so its output is cleaned again.
    fn write(&mut self, words: &str, style: Style) {
        self.at.spans.push(Span::styled(text::one_line(words), self.style().patch(style)));
    }

    fn flush(&mut self) {
        if !self.at.spans.is_empty() {
            let line = Line::from(std::mem::take(&mut self.at.spans));
            self.emit_wrapped(&line);
        }
    }

    /// Ends what came before, so that the gap after it is outside the margin about to open.
    fn open_block(&mut self) {
        self.flush();
        if std::mem::take(&mut self.at.wants_gap) {
            let margin = self.shown_margins().map(|margin| margin.rest.as_str());
            let margin = margin.collect::<String>().trim_end().to_owned();
            self.at.lines.push(Span::styled(margin, self.theme.muted).into());
        }
    }

    /// Deep nesting stops indenting at half the width, so that there is always room for text.
    fn shown_margins(&self) -> impl Iterator<Item = &Margin> {
        let mut used = 0;
        self.at.margins.iter().take_while(move |margin| {
            used += text::width(&margin.rest);
            used <= self.cells / 2
        })
    }

    fn room(&self) -> usize {
        self.cells - self.shown_margins().map(|margin| text::width(&margin.rest)).sum::<usize>()
    }

    fn emit_wrapped(&mut self, line: &Line) {
        for row in text::wrap(line, self.room()) {
            self.emit(row);
        }
    }

    fn emit(&mut self, mut line: Line<'static>) {
        self.open_block();
        let shown = self.shown_margins().count();
        if shown > 0 {
            let margins = self.at.margins[..shown].iter_mut();
            let margin = margins.map(|it| it.first.take().unwrap_or_else(|| it.rest.clone()));
            line.spans.insert(0, Span::styled(margin.collect::<String>(), self.theme.muted));
        }
        self.at.lines.push(line);
    }
}

fn alignment(alignment: pulldown_cmark::Alignment) -> Alignment {
    match alignment {
        pulldown_cmark::Alignment::Center => Alignment::Center,
        pulldown_cmark::Alignment::Right => Alignment::Right,
        pulldown_cmark::Alignment::Left | pulldown_cmark::Alignment::None => Alignment::Left,
    }
}
