//! What this renderer can show: a table from media type to view, which it declares to the agent.

use a2ui::ClientMessage;
use protocol::extensions::{ClientCapabilities, MessageActivity, Surface};
use protocol::{Content, Message, Part, Role, SendMessageConfiguration, SendMessageRequest};
use serde_json::Value;

/// Turns a part into what the transcript shows, or gives `None` for one that it cannot read.
type View = fn(&Part, Role) -> Option<Shown<'_>>;

/// A new kind of content, such as MCP Apps, is one more row.
const VIEWS: [(&str, View); 3] =
    [("text/plain", text), ("text/markdown", text), (a2ui::MEDIA_TYPE, ui)];

const CATALOGS: [&str; 2] = [a2ui::BASIC_CATALOG, a2ui::RICH_CATALOG];

/// How much of a data part a placeholder quotes, in characters.
const PREVIEW: usize = 200;

pub(crate) enum Shown<'a> {
    Text(&'a str),
    Surfaces(Vec<a2ui::Message>),
    /// The names of the actions that a person took.
    Actions(Vec<String>),
    Placeholder {
        kind: String,
        detail: String,
    },
}

/// A request for `parts` that declares this surface and its renderer.
pub(crate) fn request(parts: Vec<Part>) -> SendMessageRequest {
    let mut message = Message::user(parts);
    let activity = MessageActivity { surface: Some(Surface::text()), ..Default::default() };
    message.metadata.activity = Some(Box::new(activity));
    message.metadata.a2ui_capabilities = Some(ClientCapabilities::new(CATALOGS));
    let accepted_output_modes = VIEWS.map(|(media_type, _)| media_type.into()).into();
    let configuration = SendMessageConfiguration { accepted_output_modes, ..Default::default() };
    SendMessageRequest { configuration: Some(configuration), ..message.into() }
}

/// Shows a part through its view, or as a placeholder that names its kind.
pub(crate) fn show(part: &Part, sender: Role) -> Shown<'_> {
    if sender == Role::User && part.is_complete() {
        return Shown::Actions(vec!["complete".to_owned()]);
    }
    let kind = kind_of(part);
    let essence = kind.split(';').next().unwrap_or_default().trim();
    let view = VIEWS.iter().find(|(media_type, _)| media_type.eq_ignore_ascii_case(essence));
    view.and_then(|(_, view)| view(part, sender)).unwrap_or_else(|| {
        let detail = match &part.content {
            Content::Url(url) => url.to_string(),
            Content::Data(data) => data.as_str().chars().take(PREVIEW).collect(),
            _ => part.filename.to_string(),
        };
        Shown::Placeholder { kind: kind.to_owned(), detail }
    })
}

fn kind_of(part: &Part) -> &str {
    match &part.content {
        _ if part.as_a2ui().is_some() => a2ui::MEDIA_TYPE,
        _ if !part.media_type.is_empty() => &part.media_type,
        Content::Text(_) => "text/plain",
        Content::Data(_) => "application/json",
        Content::Raw(_) | Content::Url(_) => "file",
        Content::Missing => "unknown part",
    }
}

fn text(part: &Part, _: Role) -> Option<Shown<'_>> {
    part.as_text().map(Shown::Text)
}

/// Only the agent draws: A2UI from a participant is read as actions, whatever it holds.
fn ui(part: &Part, sender: Role) -> Option<Shown<'_>> {
    let data: Value = part.as_data()?.parse().ok()?;
    if sender == Role::User {
        let names =
            ClientMessage::parse_all(&data).ok()?.into_iter().filter_map(|sent| match sent {
                ClientMessage::Action(action) => Some(action.name),
                ClientMessage::Error(_) => None,
            });
        return Some(Shown::Actions(names.collect()));
    }
    let items = if let Value::Array(items) = data { items } else { vec![data] };
    let messages: Vec<_> = items.into_iter().filter_map(|item| item.try_into().ok()).collect();
    (!messages.is_empty()).then_some(Shown::Surfaces(messages))
}
