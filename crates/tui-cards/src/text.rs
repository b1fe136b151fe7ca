//! Makes outside text safe to draw, and measures, wraps and cuts it by grapheme and cell.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use ratatui::buffer::CellWidth;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

const TAB_STOP: usize = 4;

/// Whole CSI and OSC sequences, then any other control character or bidirectional override.
static CONTROLS: LazyLock<Regex> = LazyLock::new(|| {
    let sequences = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)";
    let characters = r"[\p{Cc}\u{202A}-\u{202E}\u{2066}-\u{2069}--\n\t]";
    Regex::new(&format!("{sequences}|{characters}")).expect("the pattern is valid")
});

/// The single-line twin of each of U+2550 to U+256C.
const SINGLE_LINES: &str = "─│┌┌┌┐┐┐└└└┘┘┘├├├┤┤┤┬┬┬┴┴┴┼┼┼";

/// Pasted text as it should be kept: line breaks are `\n`, and tabs are the only other control.
pub fn pasted(text: &str) -> String {
    let lines = text.replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n");
    CONTROLS.replace_all(&lines, "").into_owned()
}

/// Text as it may be drawn: no escape sequence, no control but `\n`, tabs as spaces, and no
/// double-line box characters, which belong to the confirmation frame alone.
pub fn clean(text: &str) -> Cow<'_, str> {
    let stays = |next: char| match next {
        ' '..='~' | '\n' => true,
        '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '═'..='╬' => false,
        _ => !next.is_control(),
    };
    if text.chars().all(stays) {
        return Cow::Borrowed(text);
    }
    let text: String = pasted(text).chars().map(single_line).collect();
    if !text.contains('\t') {
        return Cow::Owned(text);
    }
    let mut spaced = String::with_capacity(text.len());
    let mut column = 0;
    for piece in text.split_inclusive(['\t', '\n']) {
        let before_tab = piece.strip_suffix('\t');
        spaced.push_str(before_tab.unwrap_or(piece));
        column = before_tab.map_or(0, |before| {
            let spaces = TAB_STOP - (column + width(before)) % TAB_STOP;
            spaced.extend(std::iter::repeat_n(' ', spaces));
            column + width(before) + spaces
        });
    }
    Cow::Owned(spaced)
}

/// [`clean`] text on one line, for titles, labels and table cells.
pub fn one_line(text: &str) -> String {
    clean(text).replace('\n', " ")
}

fn single_line(character: char) -> char {
    match character {
        '═'..='╬' => SINGLE_LINES.chars().nth(character as usize - '═' as usize).unwrap_or('┼'),
        _ => character,
    }
}

/// The cells that one line of clean text takes, exactly as ratatui will draw it.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        return text.bytes().filter(|byte| !byte.is_ascii_control()).count();
    }
    graphemes(text).map(|(_, grapheme)| grapheme_width(grapheme)).sum()
}

/// [`width`] of a styled line.
pub fn line_width(line: &Line) -> usize {
    line.spans.iter().map(|span| width(&span.content)).sum()
}

/// Each grapheme and its offset, with CR and LF apart. ASCII needs no look at Unicode's tables.
pub(crate) fn graphemes(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = &text[at..];
        let grapheme = match rest.as_bytes() {
            [_] | [..0x80, ..0x80, ..] => &rest[..1],
            _ => rest.graphemes(true).next()?,
        };
        at += grapheme.len();
        Some((at - grapheme.len(), grapheme))
    })
}

fn grapheme_width(grapheme: &str) -> usize {
    match grapheme.as_bytes() {
        [b' '..=b'~'] => 1,
        _ if grapheme.contains(char::is_control) => 0,
        _ => grapheme.cell_width().into(),
    }
}

/// Cuts one line of clean text to `cells`, ending it with `…` if anything was lost.
pub fn truncate(text: &str, cells: usize) -> Cow<'_, str> {
    match clip(text, cells) {
        kept if kept.len() == text.len() || cells == 0 => kept.into(),
        kept => format!("{}…", clip(kept, cells - 1)).into(),
    }
}

/// The longest start of `text` that fits in `cells`.
pub(crate) fn clip(text: &str, cells: usize) -> &str {
    let mut used = 0;
    let cut = graphemes(text).find(|(_, grapheme)| {
        used += grapheme_width(grapheme);
        used > cells
    });
    cut.map_or(text, |(at, _)| &text[..at])
}

/// Cleans plain text and wraps it to `cells`. Empty text is one empty line.
pub fn lines(text: &str, cells: usize, style: Style) -> Vec<Line<'static>> {
    let text = clean(text);
    let rows = text.split('\n').flat_map(|line| {
        breaks(line, cells).into_iter().map(move |row| line[row].trim_end_matches(' '))
    });
    rows.map(|row| Line::from(Span::styled(row.to_owned(), style))).collect()
}

/// Wraps a styled line of clean text to `cells`.
pub fn wrap(line: &Line, cells: usize) -> Vec<Line<'static>> {
    let whole: String = line.spans.iter().map(|span| span.content.as_ref()).collect();
    let mut spans = line.spans.iter().peekable();
    let mut span_start = 0;
    let restyle = |row: Range<usize>| {
        let row_end = row.start + whole[row.clone()].trim_end_matches(' ').len();
        let mut pieces = Vec::new();
        while let Some(span) = spans.peek() {
            let span_end = span_start + span.content.len();
            let (from, to) = (span_start.max(row.start), span_end.min(row_end));
            if from < to {
                pieces.push(Span::styled(whole[from..to].to_owned(), line.style.patch(span.style)));
            }
            if span_end > row.end {
                break;
            }
            span_start = span_end;
            spans.next();
        }
        Line::from(pieces)
    };
    breaks(&whole, cells).into_iter().map(restyle).collect()
}

/// The byte range of each row of one line. A row ends after a space or hyphen, or beside a wide
/// character, and otherwise where it is full. The ranges leave nothing out, so a row's trailing
/// spaces may pass `cells`; so does a grapheme that is wider than `cells` by itself.
pub fn breaks(line: &str, cells: usize) -> Vec<Range<usize>> {
    let mut rows = Vec::new();
    let (mut start, mut used) = (0, 0);
    // The last place where this row could end, and the cells used up to there.
    let mut chance = None;
    let (mut has_word, mut may_break) = (false, false);
    for (at, grapheme) in graphemes(line) {
        let size = grapheme_width(grapheme);
        if grapheme != " " {
            let may_start =
                if size > 1 { !"、。，．！？）」".contains(grapheme) } else { may_break };
            if has_word && may_start {
                chance = Some((at, used));
            }
            while used + size > cells && at > start {
                let (end, spent) = chance.take().unwrap_or((at, used));
                rows.push(start..end);
                (start, used) = (end, used - spent);
            }
        }
        may_break = grapheme == " " || size > 1 || (grapheme == "-" && has_word && !may_break);
        has_word |= grapheme != " ";
        used += size;
    }
    rows.push(start..line.len());
    rows
}
