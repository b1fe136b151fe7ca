//! What each A2A operation does, whichever binding it came by.

use axum::http::request::Parts;
use jiff::Timestamp;
use kernel::{
    Caller, Refusal, Snapshot, State, TaskId, Wait, Watch,
    ports::{Listing, Query},
};
use protocol::{
    ErrorKind, ListTasksRequest, ListTasksResponse, SendMessageRequest, SendMessageResponse, Task,
    jsonrpc::Call,
};
use serde::Serialize;

use super::{
    intake::{self, Intake, task_id},
    tasks, wire,
};
use crate::{app::App, error::Failure, identity::Principal};

const DEFAULT_PAGE: i32 = 50;
const MAX_PAGE: i32 = 100;

pub(super) enum Answer {
    Once(Single),
    /// A snapshot, and the updates after it if any can follow.
    Stream(Task, Option<Watch>),
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Single {
    Task(Task),
    Sent(SendMessageResponse),
    Tasks(ListTasksResponse),
}

pub(super) async fn perform(
    app: &App,
    request: &Parts,
    principal: &Principal,
    call: Call,
) -> Result<Answer, Failure> {
    check_version(request)?;
    let harness = &app.harness;
    let single = match call {
        Call::SendMessage(request) => {
            Single::Sent(SendMessageResponse::Task(send(app, principal, &request).await?))
        }
        Call::SendStreamingMessage(request) => return stream(app, principal, &request).await,
        Call::SubscribeToTask(request) => {
            let caller = principal.caller(None)?;
            return Ok(streamed(harness.subscribe(&caller.id, task_id(&request.id)?).await?, None));
        }
        Call::GetTask(request) => {
            let (caller, history) =
                (principal.caller(None)?, history_length(request.history_length)?);
            Single::Task(tasks::whole(
                &harness.get(Some(&caller.id), task_id(&request.id)?).await?,
                history,
            ))
        }
        Call::ListTasks(request) => {
            Single::Tasks(list(app, &principal.caller(None)?, &request).await?)
        }
        Call::CancelTask(request) => {
            match harness.cancel(&principal.caller(None)?, task_id(&request.id)?).await {
                Err(Refusal::Ended) => {
                    return Err(Failure::new(
                        ErrorKind::TaskNotCancelable,
                        "this task has already ended",
                    ));
                }
                ended => Single::Task(tasks::whole(&ended?, None)),
            }
        }
        Call::CreateTaskPushNotificationConfig(_)
        | Call::GetTaskPushNotificationConfig(_)
        | Call::ListTaskPushNotificationConfigs(_)
        | Call::DeleteTaskPushNotificationConfig(_) => return Err(no_push()),
        Call::GetExtendedAgentCard(_) => {
            return Err(Failure::new(
                ErrorKind::UnsupportedOperation,
                "this agent has no extended card",
            ));
        }
    };
    Ok(Answer::Once(single))
}

fn check_version(request: &Parts) -> Result<(), Failure> {
    let asked = request.headers.get(protocol::VERSION_HEADER).map(|version| version.as_bytes());
    match asked.unwrap_or_default() {
        b"" | b"1.0" | [b'1', b'.', b'0', b'.', ..] => Ok(()),
        _ => Err(Failure::new(ErrorKind::VersionNotSupported, "this agent speaks A2A 1.0")),
    }
}

async fn send(
    app: &App,
    principal: &Principal,
    request: &SendMessageRequest,
) -> Result<Task, Failure> {
    let (caller, intake, history) = accept(principal, request)?;
    let at_once = request.configuration.as_ref().is_some_and(|it| it.return_immediately);
    let snapshot = match intake {
        Intake::Message(incoming) => {
            app.harness.send(incoming, if at_once { Wait::Stored } else { Wait::AtRest }).await?
        }
        Intake::ErrorReport(task) => app.harness.peek(Some(&caller.id), task).await?,
    };
    Ok(tasks::whole(&snapshot, history))
}

async fn stream(
    app: &App,
    principal: &Principal,
    request: &SendMessageRequest,
) -> Result<Answer, Failure> {
    let (caller, intake, history) = accept(principal, request)?;
    Ok(match intake {
        Intake::Message(incoming) => streamed(app.harness.stream(incoming).await?, history),
        Intake::ErrorReport(task) => Answer::Stream(
            tasks::bounded(&app.harness.peek(Some(&caller.id), task).await?, history),
            None,
        ),
    })
}

fn accept(
    principal: &Principal,
    request: &SendMessageRequest,
) -> Result<(Caller, Intake, Option<usize>), Failure> {
    let caller = principal.caller(request.message.metadata.participant_id.as_deref())?;
    let configuration = request.configuration.as_ref();
    if configuration.is_some_and(|it| it.task_push_notification_config.is_some()) {
        return Err(no_push());
    }
    let history = history_length(configuration.and_then(|it| it.history_length))?;
    Ok((caller.clone(), intake::read(request, caller)?, history))
}

fn streamed((snapshot, watch): (Snapshot, Watch), history: Option<usize>) -> Answer {
    Answer::Stream(tasks::bounded(&snapshot, history), Some(watch))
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
        let mut task = match app.harness.get(Some(&caller.id), listing.task).await {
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

fn token(last: &Listing) -> String {
    format!("{}_{}", last.updated.as_microsecond(), last.task)
}

fn read_token(token: &str) -> Result<(Timestamp, TaskId), Failure> {
    let place = token.split_once('_').and_then(|(updated, task)| {
        Some((Timestamp::from_microsecond(updated.parse().ok()?).ok()?, task.parse().ok()?))
    });
    place.ok_or_else(|| Failure::invalid("pageToken is not one that ListTasks returned"))
}

fn history_length(asked: Option<i32>) -> Result<Option<usize>, Failure> {
    asked
        .map(usize::try_from)
        .transpose()
        .map_err(|_| Failure::invalid("historyLength must not be negative"))
}

fn no_push() -> Failure {
    Failure::new(ErrorKind::PushNotificationNotSupported, "this agent sends no push notifications")
}
