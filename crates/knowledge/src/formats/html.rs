//! HTML, as the Markdown of what a reader sees.

use htmd::{
    HtmlToMarkdown,
    options::{NestingDepthLimit, Options},
};
use pulldown_cmark::{Event, Parser};

use crate::{document::Content, passages};

const UNREAD: [&str; 9] =
    ["head", "script", "style", "noscript", "template", "nav", "svg", "img", "iframe"];

pub(super) fn read(html: &str) -> Result<Content, String> {
    let options = Options {
        pad_table_cells: false,
        // The converter recurses, and no browser shows more than this.
        nesting_depth_limit: NestingDepthLimit::Error(512),
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder().options(options).skip_tags(UNREAD.into()).build();
    let tree = converter.html_to_tree(html).map_err(|error| error.to_string())?;
    let mut content = passages::markdown(unescaped(
        &converter.convert(&tree).map_err(|error| error.to_string())?,
    ));
    if content.title.is_empty()
        && let Some(title) = tree.root().find(|node| node.tag_name() == Some("title"))
        && let Some(words) = title.first_child()
    {
        content.title = words.text().map(|text| passages::label(&text)).unwrap_or_default();
    }
    Ok(content)
}

/// A passage is quoted as it stands, so it must not hold the converter's backslashes. Those that
/// keep a line from becoming a heading or a fence stay.
fn unescaped(markdown: &str) -> String {
    let (mut plain, mut copied) = (String::new(), 0);
    // An escaping backslash belongs to no event, and the parser starts a new text after it.
    for (event, text) in Parser::new(markdown).into_offset_iter() {
        let Event::Text(_) = event else { continue };
        let between = &markdown[copied..text.start];
        let is_structural = |before: &&str| {
            (before.ends_with('\n') || text.start == 1)
                && markdown[text.start..].starts_with(['#', '`', '~', '=', '-'])
        };
        let between =
            between.strip_suffix('\\').filter(|before| !is_structural(before)).unwrap_or(between);
        plain.extend([between, &markdown[text.clone()]]);
        copied = text.end;
    }
    plain + &markdown[copied..]
}
