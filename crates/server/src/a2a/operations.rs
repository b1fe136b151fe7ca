//! What each A2A operation does, whichever binding it came by.

use std::sync::Arc;

use axum::http::request::Parts;
use jiff::Timestamp;
use kernel::{
    Caller, Entry, Refusal, Snapshot, State, TaskId, Watch,
    ports::{Listing, Query},
};
use protocol::{
    AgentCard, ErrorKind, ListTaskPushNotificationConfigsResponse, ListTasksRequest,
    ListTasksResponse, SendMessageResponse, Task, TaskPushNotificationConfig, jsonrpc::Call,
};
use serde::Serialize;

use super::{card, intake::task_id, negotiation, send, tasks, webhooks, wire};
use crate::{
    app::App,
    error::Failure,
    identity::{Permit, Principal},
};

const DEFAULT_PAGE: i32 = 50;
const MAX_PAGE: i32 = 100;

pub(super) enum Answer {
    Once(Single),
    /// A snapshot, and the updates after it if any can follow.
    Stream(Task, Option<Watch>, Permit),
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Single {
    Task(Task),
    Sent(SendMessageResponse),
    Tasks(ListTasksResponse),
    Webhook(TaskPushNotificationConfig),
    Webhooks(ListTaskPushNotificationConfigsResponse),
    Card(AgentCard),
    Empty {},
}

pub(super) async fn perform(
    app: &Arc<App>,
    head: &Parts,
    principal: &Principal,
    call: Call,
) -> Result<Answer, Failure> {
    negotiation::check_version(head)?;
    let (harness, caller) = (&app.harness, || principal.caller(None));
    let single = match call {
        Call::SendMessage(request) => {
            Single::Sent(SendMessageResponse::Task(send::send(app, principal, request).await?))
        }
        Call::SendStreamingMessage(request) => return send::stream(app, principal, request).await,
        Call::SubscribeToTask(request) => {
            let caller = caller()?;
            let permit = principal.permit_stream(app, &caller)?;
            let (snapshot, watch) = harness.subscribe(&caller.id, task_id(&request.id)?).await?;
            return Ok(Answer::Stream(tasks::whole(&snapshot, None), Some(watch), permit));
        }
        Call::GetTask(request) => {
            let (caller, history) = (caller()?, history_length(request.history_length)?);
            let snapshot = harness.get(Some(&caller.id), task_id(&request.id)?).await?;
            Single::Task(tasks::whole(&snapshot, history))
        }
        Call::ListTasks(request) => Single::Tasks(list(app, &caller()?, &request).await?),
        Call::CancelTask(request) => {
            match harness.cancel(&caller()?, task_id(&request.id)?).await {
                Err(Refusal::Ended) => {
                    let reason = "this task has already ended";
                    return Err(Failure::new(ErrorKind::TaskNotCancelable, reason));
                }
                ended => Single::Task(tasks::whole(&ended?, None)),
            }
        }
        Call::CreateTaskPushNotificationConfig(config) => {
            Single::Webhook(webhooks::create(app, &caller()?, config).await?)
        }
        Call::GetTaskPushNotificationConfig(request) => {
            Single::Webhook(webhooks::get(app, &caller()?, &request).await?)
        }
        Call::ListTaskPushNotificationConfigs(request) => {
            Single::Webhooks(webhooks::list(app, &caller()?, &request).await?)
        }
        Call::DeleteTaskPushNotificationConfig(request) => {
            webhooks::delete(app, &caller()?, &request).await?;
            Single::Empty {}
        }
        Call::GetExtendedAgentCard(_) => Single::Card(card::extended(app, head, principal).await?),
    };
    Ok(Answer::Once(single))
}

async fn list(
    app: &App,
    caller: &Caller,
    request: &ListTasksRequest,
) -> Result<ListTasksResponse, Failure> {
    let page_size = request.page_size.unwrap_or(DEFAULT_PAGE);
    if !(1..=MAX_PAGE).contains(&page_size) {
        return Err(Failure::invalid(format!("pageSize must be from 1 to {MAX_PAGE}")));
    }
    let is_asked = |state: &State| wire::state(*state) == request.status;
    let query = Query {
        participant: Some(caller.id.clone()),
        context: (!request.context_id.is_empty()).then(|| (&*request.context_id).into()),
        states: (request.status != Default::default())
            .then(|| State::ALL.into_iter().filter(is_asked).collect()),
        since: request.status_timestamp_after.map(|since| since.0),
        after: (!request.page_token.is_empty())
            .then(|| read_token(&request.page_token))
            .transpose()?,
        // One more shows whether there is another page.
        limit: page_size as usize + 1,
    };
    let mut page = app.harness.list(&query).await?;
    let has_more = page.tasks.len() > page_size as usize;
    page.tasks.truncate(page_size as usize);

    let history = history_length(request.history_length)?.unwrap_or(0);
    let artifacts = request.include_artifacts.unwrap_or(false);
    let mut listed = Vec::with_capacity(page.tasks.len());
    for listing in &page.tasks {
        if history == 0 && !artifacts {
            listed.push(tasks::listed(listing));
            continue;
        }
        let mut task = match open(app, caller, listing.task, history, artifacts).await {
            Err(Refusal::NotFound) => continue,
            snapshot => tasks::whole(&snapshot?, Some(history)),
        };
        task.artifacts.retain(|_| artifacts);
        listed.push(task);
    }
    Ok(ListTasksResponse {
        tasks: listed,
        next_page_token: page
            .tasks
            .last()
            .filter(|_| has_more)
            .map(token)
            .unwrap_or_default()
            .into(),
        page_size,
        total_size: page.total.try_into().unwrap_or(i32::MAX),
    })
}

/// A listed task, without reading its whole log for messages that are among the newest entries.
async fn open(
    app: &App,
    caller: &Caller,
    task: TaskId,
    history: usize,
    artifacts: bool,
) -> Result<Snapshot, Refusal> {
    let recent = app.harness.peek(Some(&caller.id), task).await?;
    let messages = recent.entries.iter().filter(|entry| matches!(entry, Entry::Message(_)));
    if recent.earlier == 0 || !artifacts && messages.count() >= history {
        return Ok(recent);
    }
    app.harness.get(Some(&caller.id), task).await
}

fn token(last: &Listing) -> String {
    format!("{}_{}", last.updated.as_microsecond(), last.task)
}

fn read_token(token: &str) -> Result<(Timestamp, TaskId), Failure> {
    let place = token.split_once('_').and_then(|(updated, task)| {
        Some((Timestamp::from_microsecond(updated.parse().ok()?).ok()?, task.parse().ok()?))
    });
    place.ok_or_else(|| Failure::invalid("pageToken is not one that ListTasks returned"))
}

pub(super) fn history_length(asked: Option<i32>) -> Result<Option<usize>, Failure> {
    asked
        .map(usize::try_from)
        .transpose()
        .map_err(|_| Failure::invalid("historyLength must not be negative"))
}
