//! Turns an MCP result into the kernel's: its text, its data and the documents that it points to.

use kernel::ports::{Passage, ToolOutput};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};

use crate::secrets::Secrets;

pub(super) fn from_result(result: CallToolResult, secrets: &Secrets) -> ToolOutput {
    let mut sources = Vec::new();
    let mut cite = |source: &str, title: &str, text: &str| {
        let [source, title, text] = [source, title, text].map(|text| secrets.masked(text.into()));
        sources.push(Passage { source, title, text, readers: None });
    };
    let pieces = result.content.into_iter().map(|block| match block {
        ContentBlock::Text(block) => block.text,
        ContentBlock::Image(image) => format!("[image: {}]", image.mime_type),
        ContentBlock::Audio(audio) => format!("[audio: {}]", audio.mime_type),
        ContentBlock::ResourceLink(link) => {
            let title = link.title.as_ref().unwrap_or(&link.name);
            cite(&link.uri, title, link.description.as_ref().unwrap_or(title));
            format!("[link: {title}, {}]", link.uri)
        }
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { uri, text, .. } => {
                cite(&uri, &uri, &text);
                text
            }
            ResourceContents::BlobResourceContents { uri, .. } => format!("[file: {uri}]"),
            _ => UNKNOWN.into(),
        },
        _ => UNKNOWN.into(),
    });
    let mut text = pieces.reduce(|text, piece| text + "\n" + &piece).unwrap_or_default();
    secrets.mask(&mut text);

    let mut structured = result.structured_content.filter(|data| !data.is_null());
    if let Some(data) = &mut structured {
        secrets.mask_json(data);
        if text.is_empty() {
            text = data.to_string();
        }
    }
    ToolOutput { text, structured, is_error: result.is_error == Some(true), sources }
}

const UNKNOWN: &str = "[content of an unknown kind]";
