//! HTML, as the Markdown of what a reader sees.

use htmd::{
    HtmlToMarkdown,
    options::{NestingDepthLimit, Options},
};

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
    let mut content =
        passages::markdown(converter.convert(&tree).map_err(|error| error.to_string())?);
    if content.title.is_empty()
        && let Some(title) = tree.root().find(|node| node.tag_name() == Some("title"))
        && let Some(words) = title.first_child()
    {
        content.title = words.text().map(|text| passages::label(&text)).unwrap_or_default();
    }
    Ok(content)
}
