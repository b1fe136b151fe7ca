//! What answers when no model is connected: it searches the documents and quotes what it finds.

use kernel::ports::{Citation, Item, ModelRequest, ModelStream, ToolResult};
use serde_json::json;

use crate::built_in::{call, say};

/// Says that no model is connected, and how to connect one.
pub const NO_MODEL_NOTICE: &str = "No model is connected. To connect one, set OPENAI_API_KEY, \
    ANTHROPIC_API_KEY or GEMINI_API_KEY, or add a [model] section to tiny-harness.toml, and start \
    again.";

const SEARCH: &str = "search_knowledge";
const MOST_PASSAGES: usize = 3;
/// After this many bytes of quotation, further passages are only named.
const QUOTED_BYTES: usize = 1200;

pub(crate) fn answer(request: ModelRequest) -> ModelStream {
    let can_search = request.allow_calls && request.tools.iter().any(|tool| tool.name == SEARCH);
    let mut answer = match request.items().next_back() {
        Some(Item::User(question)) if can_search => {
            return call(SEARCH, json!({ "query": question }).to_string());
        }
        Some(Item::Results(results)) => results.iter().map(report).collect::<Vec<_>>().join("\n\n"),
        _ => "There are no documents to search. /help lists what works without a model.".into(),
    };
    let has_said_so = request.history.iter().any(
        |item| matches!(item, Item::Assistant(output) if output.text.ends_with(NO_MODEL_NOTICE)),
    );
    if !has_said_so {
        answer.extend(["\n\n", NO_MODEL_NOTICE]);
    }
    say(answer)
}

fn report(result: &ToolResult) -> String {
    if result.is_error {
        format!("{} failed: {}", result.name, result.content)
    } else if !result.citations.is_empty() {
        cite(&result.citations)
    } else if result.name == SEARCH {
        "Nothing in the documents matches that. Try other words, or /help for the commands.".into()
    } else {
        format!("{} is done.", result.name)
    }
}

fn cite(citations: &[Citation]) -> String {
    let (mut sections, mut quoted) = (Vec::new(), 0);
    // Another collection is about something else altogether.
    let related = citations.iter().filter(|it| collection(it) == collection(&citations[0]));
    for Citation { n, passage } in related.take(MOST_PASSAGES) {
        let title = if passage.title.is_empty() { &passage.source } else { &passage.title };
        let title = without_markers(title);
        quoted += passage.text.len();
        // Another document often shares only a word with the question, so it is merely named.
        let goes_on = passage.source == citations[0].passage.source && quoted <= QUOTED_BYTES;
        sections.push(if sections.is_empty() || goes_on {
            format!("From {title} [{n}]:\n\n{}", reflow(&without_markers(&passage.text)))
        } else {
            format!("See also {title} [{n}].")
        });
    }
    sections.join("\n\n")
}

fn collection(citation: &Citation) -> Option<&str> {
    citation.passage.source.split_once('/').map(|(collection, _)| collection)
}

/// Joins the lines that an author wrapped, since a renderer may show the answer as plain text.
fn reflow(text: &str) -> String {
    let (mut out, mut in_code, mut is_open) = (String::new(), false, false);
    for line in text.lines() {
        let words = line.trim();
        let is_fence = words.starts_with("```");
        in_code ^= is_fence;
        let is_prose = !(in_code || is_fence || words.is_empty() || words.starts_with(['|', '#']));
        let marker = words.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_item = ["- ", "* ", "+ ", "> ", ". ", ") "].iter().any(|m| marker.starts_with(m));
        out.extend(if is_open && is_prose && !is_item { [" ", words] } else { ["\n", line] });
        is_open = is_prose;
    }
    // A passage may end inside a block of code, which must not swallow the rest of the answer.
    if in_code {
        out.push_str("\n```");
    }
    out.trim_start().to_owned()
}

/// A document's own `[2]` would read as a citation, so outside code it becomes `(2)`.
fn without_markers(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let (mut rest, mut in_code) = (text, false);
    while let Some((before, after)) = rest.split_once('[') {
        in_code ^= before.matches('`').count() % 2 == 1;
        let (number, tail) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
        let marker = tail.strip_prefix(']').filter(|_| !in_code && !number.is_empty());
        match marker {
            Some(_) => out.extend([before, "(", number, ")"]),
            None => out.extend([before, "["]),
        }
        rest = marker.unwrap_or(after);
    }
    out + rest
}
