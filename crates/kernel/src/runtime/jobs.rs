//! The calls to ports that effects make, each under its time limit.

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use serde_json::Value;
use tokio::time::timeout;

use super::round::{broke_off, call_model};
use crate::{
    FailureCode, ParticipantId, Period, Proposal, Read,
    decide::Found,
    ports::{
        Arguments, Effect, Knowledge, ModelEvent, ModelRequest, Passage, ToolError, ToolOutput,
        Usage,
    },
    setup::Setup,
    task::{Failure, narrowed},
    text::{clip, tail},
    toolbox::{Access, Builtin},
};

const SEARCH_RESULTS: usize = 5;
const SKILL_BYTES: usize = 200_000;
/// Parsing this much would keep other tasks waiting.
const LARGE_TEXT_BYTES: usize = 256 << 10;

pub(super) async fn read(
    setup: &Setup,
    access: Access,
    read: &Read,
    audience: &[ParticipantId],
) -> Result<Found, String> {
    let limit = setup.limits().tool_timeout.0;
    if let Some(builtin) = Builtin::named(&read.tool) {
        let found = timeout(limit, read_builtin(setup, builtin, &read.arguments, audience)).await;
        return found.unwrap_or_else(|_| Err(timed_out(limit)));
    }
    // After a restart the tool's server may be starting, and the tool may have become a write.
    if setup.toolbox(access).get(&read.tool).is_none() {
        setup.await_tools().await;
    }
    let toolbox = setup.toolbox(access);
    let offered = toolbox.get(&read.tool).filter(|offered| offered.tool.effect == Effect::Read);
    let limit = offered.ok_or("the tool is not available now")?.tool.timeout.unwrap_or(limit);
    let output = call(setup, &read.tool, &read.arguments, limit).await;
    output.map(Found::Output).map_err(|error| error.to_string())
}

pub(super) async fn write(
    setup: &Setup,
    access: Access,
    proposal: &Proposal,
) -> Result<Arc<ToolOutput>, ToolError> {
    if setup.toolbox(access).get(&proposal.tool).is_none() {
        setup.await_tools().await;
    }
    let toolbox = setup.toolbox(access);
    let offered = toolbox.get(&proposal.tool).filter(|offered| proposal.describes(&offered.tool));
    let offered =
        offered.ok_or_else(|| ToolError::NotRun("the tool has changed or gone".into()))?;
    let limit = offered.tool.timeout.unwrap_or(setup.limits().write_timeout.0);
    call(setup, &proposal.tool, &proposal.arguments, limit).await
}

async fn call(
    setup: &Setup,
    tool: &str,
    arguments: &Arguments,
    limit: Duration,
) -> Result<Arc<ToolOutput>, ToolError> {
    let tools =
        setup.ports.tools.as_ref().ok_or_else(|| ToolError::NotRun("there are no tools".into()))?;
    let output = timeout(limit, tools.call(tool, arguments.clone())).await;
    let output = output.map_err(|_| ToolError::Interrupted(timed_out(limit)))??;
    let shown_bytes = setup.limits().result_bytes;
    if output.text.len() < LARGE_TEXT_BYTES {
        return Ok(with_data(output, shown_bytes).into());
    }
    let read = tokio::task::spawn_blocking(move || with_data(output, shown_bytes).into());
    read.await.map_err(|error| ToolError::Interrupted(error.to_string()))
}

/// Finds the data in an output, of which the model is shown `shown_bytes`.
fn with_data(mut output: ToolOutput, shown_bytes: usize) -> ToolOutput {
    // Some servers only wrap their text, which would hide the data in it.
    let text = &output.text;
    output.structured.take_if(|data| {
        let only = data.as_object().filter(|fields| fields.len() == 1);
        only.is_some_and(|it| {
            ["content", "result", "text"]
                .iter()
                .any(|key| it.get(*key).is_some_and(|it| it == text))
        })
    });
    // JSON in the text is data too, and a large result is not kept in both forms.
    let parsed = serde_json::from_str::<Value>(&output.text).ok();
    if let Some(parsed) = parsed.filter(|value| value.is_object() || value.is_array()) {
        let is_same = output.structured.as_ref().is_none_or(|data| *data == parsed);
        if is_same && output.text.len() > shown_bytes {
            output.text.clear();
        }
        output.structured.get_or_insert(parsed);
    }
    output
}

fn timed_out(limit: Duration) -> String {
    format!("it timed out after {}", Period(limit))
}

async fn read_builtin(
    setup: &Setup,
    builtin: Builtin,
    arguments: &Arguments,
    audience: &[ParticipantId],
) -> Result<Found, String> {
    let text = |key: &str| {
        arguments.get(key).and_then(Value::as_str).ok_or_else(|| format!("{key} must be a string"))
    };
    let knowledge = || setup.ports.knowledge.as_deref().ok_or("there are no documents");
    let skills = || setup.ports.skills.as_deref().ok_or("there are no skills");
    let limit = setup.limits().result_bytes;
    let skill = match builtin {
        Builtin::SearchKnowledge => {
            let found = knowledge()?.search(text("query")?, SEARCH_RESULTS, audience).await;
            return Ok(Found::Passages(found.map_err(|error| error.0)?, String::new()));
        }
        Builtin::ListKnowledge => return list(knowledge()?, audience, limit).await,
        Builtin::ReadDocument => {
            let document = knowledge()?.read(text("source")?, audience).await;
            let page = arguments.get("page").and_then(Value::as_u64).unwrap_or(1);
            return page_of(document.map_err(|error| error.0)?, page as usize, limit);
        }
        Builtin::LoadSkill => skills()?.load(text("name")?).await,
        _ => skills()?.resource(text("name")?, text("resource")?).await,
    };
    let skill = skill.map_err(|error| error.0)?;
    let skill = if skill.trim().is_empty() { "(empty)".into() } else { clip(&skill, SKILL_BYTES) };
    Ok(Found::Text(skill.into_owned(), None))
}

async fn list(
    knowledge: &dyn Knowledge,
    audience: &[ParticipantId],
    limit: usize,
) -> Result<Found, String> {
    let collections = knowledge.collections(audience).await.map_err(|error| error.0)?;
    let (mut text, mut readers) = (format!("{} collections.", collections.len()), None::<Vec<_>>);
    for collection in &collections {
        let (count, all) = (collection.documents.len(), collection.documents.join("\n"));
        let some = clip(&all, limit / collections.len());
        text.push_str(&format!("\n\n{}, {count} documents:\n{some}", collection.name));
        if let Some(allowed) = &collection.readers {
            readers = Some(narrowed(readers.as_deref(), allowed));
        }
    }
    Ok(Found::Text(text, readers))
}

fn page_of(document: Passage, page: usize, bytes: usize) -> Result<Found, String> {
    let pages = document.text.len().div_ceil(bytes.max(1)).max(1);
    if !(1..=pages).contains(&page) {
        return Err(format!("the document has {pages} pages"));
    }
    let edge = |page: usize| document.text.floor_char_boundary(page * bytes);
    let text = document.text[edge(page - 1)..edge(page)].to_owned();
    let more = if pages > 1 { format!("\n\nPage {page} of {pages}.") } else { String::new() };
    Ok(Found::Passages(vec![Passage { text, ..document }], more))
}

/// A summary of `conversation`, which `request` asks for, in at most a quarter of its size.
pub(super) async fn summarise(
    setup: &Setup,
    payer: &ParticipantId,
    request: ModelRequest,
    conversation: &str,
) -> Result<(Arc<str>, Usage), Failure> {
    let mut events = call_model(setup, payer, request).await;
    let mut summary = String::new();
    let usage = loop {
        match events.next().await.ok_or_else(broke_off)? {
            Ok(ModelEvent::Text(text)) => summary.push_str(&text),
            Ok(ModelEvent::Restarted) => summary.clear(),
            Ok(ModelEvent::Arguments { .. }) => {}
            Ok(ModelEvent::Finished(completion)) => break completion.usage,
            Err(failure) if failure.code == FailureCode::ContextOverflow => break Usage::default(),
            Err(failure) => return Err(failure),
        }
    };
    // Without a summary the conversation must still go on, with the end of what was dropped.
    let room = (conversation.len() / 4).max(1_000);
    let summary = match summary.trim() {
        "" => tail(conversation, room).into(),
        summary => clip(summary, room),
    };
    Ok((summary.into(), usage))
}
