//! Showing outside text as it is in a Text component, which clients read as Markdown.

use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory};
use icu_properties::{CodePointMapData, CodePointSetData};

/// Escapes what Markdown would act on, and no more, since some clients show the backslashes.
pub(crate) fn literal(text: &str) -> String {
    text.lines().map(|line| literal_line(line.trim_start())).collect::<Vec<_>>().join("  \n")
}

fn literal_line(line: &str) -> String {
    let marker = block_marker(line);
    let is_word = |next: Option<char>| next.is_some_and(char::is_alphanumeric);
    let mut escaped = String::with_capacity(line.len());
    let mut is_inside_word = false;
    for (at, next) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + next.len_utf8()..]);
        if next == '_' && !before.ends_with('_') {
            is_inside_word = is_word(before.chars().next_back())
                && is_word(after.trim_start_matches('_').chars().next());
        }
        let is_markup = match next {
            '\\' | '`' | '*' | '[' | '<' | '~' | '|' => true,
            '_' => !is_inside_word,
            '&' => after.starts_with(|first: char| first == '#' || first.is_ascii_alphabetic()),
            _ => marker == Some(at),
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(next);
    }
    escaped
}

/// Where the character is that would make this line a heading, a quote, a list item or a rule.
fn block_marker(line: &str) -> Option<usize> {
    let word = line.split([' ', '\t']).next()?;
    let is_run_of = |mark| !word.is_empty() && word.chars().all(|next| next == mark);
    if word.starts_with('>') || ['#', '-', '+', '='].into_iter().any(is_run_of) {
        return Some(0);
    }
    let digits = word.strip_suffix(['.', ')'])?;
    (!digits.is_empty() && digits.bytes().all(|next| next.is_ascii_digit())).then_some(digits.len())
}

/// A code block that nothing in `code` can close.
pub(crate) fn fenced(code: &str, language: &str) -> String {
    let longest = code.split(|next| next != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

/// Writes as `\u202e` each character that shows nothing or reorders its neighbours.
pub(crate) fn revealed(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for next in text.chars() {
        match u32::from(next) {
            _ if !is_invisible(next) => shown.push(next),
            code @ ..=0xffff => shown += &format!("\\u{code:04x}"),
            code => shown += &format!("\\u{{{code:x}}}"),
        }
    }
    shown
}

pub(crate) fn is_invisible(character: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    let category = CodePointMapData::<GeneralCategory>::new().get(character);
    !matches!(character, '\n' | '\t')
        && (matches!(category, Control | Format | LineSeparator | ParagraphSeparator)
            || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character))
}
