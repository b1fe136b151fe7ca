//! Cuts text into passages: at headings first, then at paragraphs, sentences and words.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use text_splitter::{MarkdownSplitter, TextSplitter};

use crate::document::{Content, Span};

/// In characters: about what the small embedding models read, and still short enough to quote.
const PASSAGE: usize = 1000;
/// The splitters slow down with the length of their input, so they get this many bytes at a time.
const WINDOW: usize = 32 << 10;
const LONGEST_HEADING: usize = 200;

#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    Plain,
    Markdown,
}

pub(crate) fn plain(text: String) -> Content {
    let mut content = Content { text, ..Content::default() };
    let all = 0..content.text.len();
    cut(&mut content, all, "", Syntax::Plain);
    content
}

pub(crate) fn markdown(text: String) -> Content {
    let Outline { title, start, headings } = outline(&text);
    let first_is_top = headings.first().filter(|heading| heading.level == HeadingLevel::H1);
    let title = title.or(first_is_top.map(|heading| heading.text.clone())).unwrap_or_default();
    let mut content = Content { title, text, ..Content::default() };
    let end = content.text.len();
    let until = |heading: Option<&Heading>| heading.map_or(end, |heading| heading.bytes.start);

    cut(&mut content, start..until(headings.first()), "", Syntax::Markdown);
    let mut open: Vec<&Heading> = Vec::new();
    for (at, heading) in headings.iter().enumerate() {
        open.retain(|outer| outer.level < heading.level);
        open.push(heading);
        let next = headings.get(at + 1);
        let mut body = heading.bytes.end..until(next);
        // A heading with nothing under it, or a paragraph styled as one, is itself the text.
        let is_bare = content.text[body.clone()].trim().is_empty()
            && next.is_none_or(|next| next.level <= heading.level);
        if is_bare || heading.bytes.len() > LONGEST_HEADING {
            body.start = heading.bytes.start;
        }
        let trail: Vec<_> = open.iter().map(|heading| &*heading.text).collect();
        cut(&mut content, body, &trail.join("\n"), Syntax::Markdown);
    }
    content
}

/// Adds the passages of one part of the text.
pub(crate) fn cut(content: &mut Content, mut bytes: Range<usize>, headings: &str, syntax: Syntax) {
    while !bytes.is_empty() {
        let window = window(&content.text[bytes.clone()]);
        let chunks: Vec<_> = match syntax {
            Syntax::Plain => TextSplitter::new(PASSAGE).chunk_indices(window).collect(),
            Syntax::Markdown => MarkdownSplitter::new(PASSAGE).chunk_indices(window).collect(),
        };
        for (offset, chunk) in chunks.into_iter().filter(|(_, c)| c.contains(char::is_alphanumeric))
        {
            let start = bytes.start + offset;
            content
                .spans
                .push(Span { headings: headings.into(), bytes: start..start + chunk.len() });
        }
        bytes.start += window.len();
    }
}

fn window(text: &str) -> &str {
    if text.len() <= WINDOW {
        return text;
    }
    let most = &text[..text.floor_char_boundary(WINDOW)];
    let last = |gap| most.rfind(gap).filter(|at| *at > WINDOW / 2);
    &most[..["\n\n", "\n", " "].into_iter().find_map(last).unwrap_or(most.len())]
}

#[derive(Default)]
struct Outline {
    /// From the front matter.
    title: Option<String>,
    /// Where the front matter ends.
    start: usize,
    headings: Vec<Heading>,
}

struct Heading {
    level: HeadingLevel,
    text: String,
    bytes: Range<usize>,
}

fn outline(text: &str) -> Outline {
    let mut outline = Outline::default();
    let mut open = None;
    // The parser also takes a pair of rules further down for front matter.
    let mut options = Options::empty();
    options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, text.starts_with("---"));
    for (event, bytes) in Parser::new_ext(text, options).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::MetadataBlock(_)), _) if bytes.start == 0 => {
                let title =
                    text[bytes.clone()].lines().find_map(|line| line.strip_prefix("title:"));
                outline.title = title.map(|title| label(title.trim().trim_matches(['"', '\''])));
                outline.start = bytes.end;
            }
            (Event::Start(Tag::Heading { level, .. }), _) => {
                open = Some(Heading { level, text: String::new(), bytes });
            }
            (Event::Text(words) | Event::Code(words), Some(heading)) => {
                heading.text.push_str(&words)
            }
            (Event::SoftBreak | Event::HardBreak, Some(heading)) => heading.text.push(' '),
            (Event::End(TagEnd::Heading(_)), _) => {
                let heading =
                    open.take().map(|heading| Heading { text: label(&heading.text), ..heading });
                outline.headings.extend(heading.filter(|heading| !heading.text.is_empty()));
            }
            _ => {}
        }
    }
    outline
}

/// Text as one short line.
pub(crate) fn label(text: &str) -> String {
    let short = &text[..text.floor_char_boundary(LONGEST_HEADING)];
    short.split_whitespace().collect::<Vec<_>>().join(" ")
}
