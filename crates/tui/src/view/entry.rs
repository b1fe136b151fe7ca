//! Lays out and draws one entry of the transcript.

use protocol::Text;
use protocol::extensions::{Citation, Progress, ToolSpan};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tui_cards::{Theme, text};

use super::{Canvas, DrawnRow, Target, duration, fitted, hanging, indented};
use crate::conversation::{Answer, Entry, Key};

/// Holds the mark of who speaks. No outside text is drawn there, so none can pose as a speaker.
pub(crate) const GUTTER: usize = 2;
/// A card that is wider than this is hard to read as one thing.
const WIDEST_CARD: usize = 100;

/// What the layout of an entry depends on.
pub(crate) struct Look {
    /// Of the text, without the gutter.
    pub width: usize,
    pub is_markdown: bool,
    pub me: Text,
    pub theme: Theme,
}

impl Look {
    pub(crate) fn card_width(&self) -> u16 {
        self.width.min(WIDEST_CARD) as u16
    }
}

/// The rows of an entry that is not a card.
#[derive(Default)]
struct Rows<'a> {
    mark: Span<'static>,
    head: Vec<Line<'static>>,
    body: &'a [Line<'a>],
    /// Each with the citation that it belongs to.
    foot: Vec<(Line<'static>, u32)>,
}

impl Rows<'_> {
    fn len(&self) -> usize {
        self.head.len() + self.body.len() + self.foot.len()
    }

    fn iter(&self) -> impl Iterator<Item = (&Line<'_>, Option<u32>)> {
        let foot = self.foot.iter().map(|(line, n)| (line, Some(*n)));
        self.head.iter().chain(self.body).map(|line| (line, None)).chain(foot)
    }
}

pub(crate) fn height(entry: &mut Entry, look: &Look) -> usize {
    match entry {
        Entry::Card(card) => card.height(look.card_width()),
        _ => rows(entry, look, None).len(),
    }
}

/// The entry as it is drawn, a line for each row.
pub(crate) fn drawn_text(entry: &mut Entry, look: &Look) -> String {
    match entry {
        Entry::Card(card) => card.text(look.card_width()),
        _ => (rows(entry, look, None).iter())
            .flat_map(|(line, _)| line.iter().map(|span| &*span.content).chain(["\n"]))
            .collect(),
    }
}

/// The rows of a citation's title and, if it is open, its passage.
pub(crate) fn citation_rows(
    entry: &mut Entry,
    look: &Look,
    n: u32,
) -> Option<std::ops::Range<usize>> {
    let rows = rows(entry, look, None);
    let start = rows.len() - rows.foot.len() + rows.foot.iter().position(|(_, its)| *its == n)?;
    Some(start..start + rows.foot.iter().filter(|(_, its)| *its == n).count())
}

/// Draws the rows from `skip` on. `chosen` is the citation that has the focus.
pub(crate) fn draw(
    (key, entry): (&Key, &mut Entry),
    canvas: &mut Canvas,
    area: Rect,
    skip: usize,
    look: &Look,
    chosen: Option<u32>,
) {
    let inside = indented(area, GUTTER);
    if let Entry::Card(card) = entry {
        let area = Rect { width: look.card_width(), ..inside };
        let caret = card.draw(area, canvas.buffer, skip);
        canvas.caret = caret.filter(|_| card.is_focused()).or(canvas.caret);
        return canvas.on_click(area, Target::Card { key: key.clone(), skip });
    }

    let is_user = matches!(entry, Entry::User { .. });
    let cited: Vec<_> = entry.answer().iter().flat_map(|it| &it.citations).map(|it| it.n).collect();
    let rows = rows(entry, look, chosen);
    for (row, (line, citation)) in rows.iter().skip(skip).take(area.height.into()).enumerate() {
        if is_user || skip + row == 0 {
            canvas.line(area, row, &rows.mark.clone().into());
        }
        let drawn = canvas.line(inside, row, line);
        match citation {
            Some(n) => canvas.on_click(drawn, Target::Citation(key.clone(), n)),
            None if !cited.is_empty() => link_markers(canvas, drawn, key, &cited),
            None => {}
        }
    }
}

fn rows<'a>(entry: &'a mut Entry, look: &Look, chosen: Option<u32>) -> Rows<'a> {
    let (theme, width) = (&look.theme, look.width);
    let single = |mark, style, line| Rows {
        mark: Span::styled(mark, style),
        head: vec![line],
        ..Rows::default()
    };
    match entry {
        Entry::User { author, prose } => {
            let other = author.iter().filter(|author| **author != look.me);
            Rows {
                mark: Span::styled("┃", theme.accent),
                head: other.map(|id| fitted(id, width, theme.accent.bold()).into()).collect(),
                body: prose.lines(width, false, theme),
                foot: Vec::new(),
            }
        }
        Entry::Agent(answer) => answer_rows(answer, look, chosen),
        Entry::Action { author, name } => {
            let who = author.as_deref().filter(|author| **author != *look.me).unwrap_or("You");
            let what = name.strip_prefix("harness.").unwrap_or(name);
            single(
                "┃",
                theme.accent,
                fitted(&format!("{who} chose {what}"), width, theme.muted).into(),
            )
        }
        Entry::Tool(tool) => {
            let mark = progress_mark(tool.state, theme);
            Rows { mark, head: vec![tool_line(tool, width, theme)], ..Rows::default() }
        }
        Entry::Placeholder { kind, detail } => {
            let kind = Span::styled(
                format!("[{}] ", text::truncate(&text::one_line(kind), 60)),
                theme.warning,
            );
            let detail = fitted(detail, width.saturating_sub(kind.width()), theme.muted);
            single("▫", theme.muted, Line::from(vec![kind, detail]))
        }
        Entry::NewTask => {
            let rule = format!("{:─<width$}", "─ New task ");
            single("─", theme.border, Line::styled(rule, theme.border))
        }
        Entry::Card(_) => Rows::default(),
    }
}

fn answer_rows<'a>(answer: &'a mut Answer, look: &Look, chosen: Option<u32>) -> Rows<'a> {
    let theme = &look.theme;
    let mut foot = Vec::new();
    for citation in &answer.citations {
        let lines = citation_lines(
            citation,
            look,
            answer.open == Some(citation.n),
            chosen == Some(citation.n),
        );
        foot.extend(lines.into_iter().map(|line| (line, citation.n)));
    }
    let (mark, head) = match &answer.error {
        Some(code) => {
            let title = fitted(&format!("The turn failed ({code})"), look.width, theme.danger);
            (Span::styled("✗", theme.danger), vec![title.into()])
        }
        None => (Span::styled("•", theme.strong), Vec::new()),
    };
    Rows { mark, head, body: answer.prose.lines(look.width, look.is_markdown, theme), foot }
}

fn citation_lines(
    citation: &Citation,
    look: &Look,
    is_open: bool,
    is_chosen: bool,
) -> Vec<Line<'static>> {
    let Citation { n, source, title, quote } = citation;
    let theme = &look.theme;
    let marker = format!("{} [{n}]", if is_open { '▾' } else { '▸' });
    let name =
        if title.is_empty() { format!(" {source}") } else { format!(" {title} · {source}") };
    let name = fitted(&name, look.width.saturating_sub(text::width(&marker)), theme.muted);
    let marker = Span::styled(marker, if is_chosen { theme.selected } else { theme.accent });
    let mut lines = vec![Line::from(vec![marker, name])];
    if is_open {
        let bar = Span::styled("  │ ", theme.accent);
        for mut line in hanging(bar.clone(), quote.trim(), look.width, theme.text.italic()) {
            line.spans[0] = bar.clone();
            lines.push(line);
        }
    }
    lines
}

/// Makes a link of each cited number in `[1]` or `[1, 2]` on a row that was just drawn.
fn link_markers(canvas: &mut Canvas, area: Rect, key: &Key, cited: &[u32]) {
    let row = DrawnRow::read(canvas.buffer, area);
    for (open, _) in row.text.match_indices('[') {
        let Some((list, _)) = row.text[open + 1..].split_once(']') else { break };
        let mut start = open;
        for item in list.split(',') {
            let Ok(n) = item.trim().parse() else { break };
            if cited.contains(&n) {
                let cells = row.cells(start, item.len() + 2);
                canvas.buffer.set_style(cells, canvas.theme.link);
                canvas.on_click(cells, Target::Citation(key.clone(), n));
            }
            start += item.len() + 1;
        }
    }
}

pub(crate) fn progress_mark(progress: Progress, theme: &Theme) -> Span<'static> {
    match progress {
        Progress::Running => Span::styled("◌ ", theme.accent),
        Progress::Proposed => Span::styled("? ", theme.warning),
        Progress::Done => Span::styled("✓ ", theme.success),
        Progress::Failed => Span::styled("✗ ", theme.danger),
    }
}

pub(crate) fn tool_line(tool: &ToolSpan, width: usize, theme: &Theme) -> Line<'static> {
    let outcome = match (tool.state, tool.ms) {
        (Progress::Done, Some(ms)) => duration(ms),
        (state, _) => state.as_str().to_owned(),
    };
    let name = fitted(&tool.name, width.saturating_sub(outcome.len() + 3), theme.text);
    Line::from(vec![name, Span::styled(format!(" · {outcome}"), theme.muted)])
}
