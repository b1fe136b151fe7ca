//! The cards that the server draws itself. All are in the basic catalog, so any client can use them.

mod command;
mod confirmation;
pub(crate) mod field;
pub(crate) mod form;

use serde_json::json;

pub use command::{argument_hint, command_arguments};
pub use confirmation::{Confirmation, Status, confirmation, edited};
pub use form::{form, form_arguments};

use crate::layout::{Layout, event};
use crate::{Message, safe_url};

/// The event that approves a proposal, with `context.token` and any edits in `context.arguments`.
pub const CONFIRM: &str = "harness.confirm";
/// The event that turns a proposal down, with `context.token`.
pub const DISMISS: &str = "harness.dismiss";
/// The event that submits a tool's form, with `context.arguments`.
pub const RUN: &str = "harness.run";
/// The event that picks an option of a question, with `context.answer`.
pub const ANSWER: &str = "harness.answer";

/// Whether this is the id of a confirmation's surface. No other surface may have such an id.
pub fn is_confirmation(surface_id: &str) -> bool {
    surface_id.starts_with(crate::validate::RESERVED)
}

/// What follows a question: a button for each option, or once it is answered, the answer.
pub fn question(surface_id: &str, options: &[String], answer: Option<&str>) -> Vec<Message> {
    let mut layout = Layout::default();
    let mut children = Vec::new();
    if let Some(answer) = answer {
        children.push(layout.text("note", &format!("Answered: {answer}"), "caption"));
    } else if !options.is_empty() {
        let buttons: Vec<_> = (options.iter().enumerate())
            .map(|(at, option)| {
                let action = event(ANSWER, json!({"answer": option}));
                layout.button(&format!("option-{at}"), option, json!({"action": action}))
            })
            .collect();
        children.push(layout.add(
            "options",
            "Column",
            json!({"children": buttons, "align": "start"}),
        ));
        children.push(layout.text("note", "Pick one, or write your own answer.", "caption"));
    }
    layout.card(children).into_messages(surface_id, None)
}

/// A note with a button that opens `url`. The address is shown, and an unsafe one gets no button.
pub fn link(surface_id: &str, text: &str, label: &str, url: &str) -> Vec<Message> {
    let mut layout = Layout::default();
    let mut children = vec![layout.text("text", text, "body"), layout.text("url", url, "caption")];
    if let Some(url) = safe_url(url) {
        let action = json!({"functionCall": {"call": "openUrl", "args": {"url": url}}});
        let open = layout.button("open", label, json!({"action": action}));
        children.push(layout.add("actions", "Row", json!({"children": [open]})));
    }
    layout.card(children).into_messages(surface_id, None)
}
