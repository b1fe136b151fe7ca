//! SendMessage and SendStreamingMessage.

use std::sync::Arc;

use futures::TryStreamExt;
use kernel::{Caller, Incoming, Refusal, Snapshot, Wait, Watch};
use protocol::{SendMessageRequest, Task, TaskPushNotificationConfig};

use super::{
    intake::{self, Intake},
    operations::{Answer, history_length},
    tasks,
};
use crate::{app::App, error::Failure, identity::Principal, push::registry::Registry};

struct Accepted {
    caller: Caller,
    intake: Intake,
    history: Option<usize>,
    webhook: Option<TaskPushNotificationConfig>,
    returns_at_once: bool,
}

pub(super) async fn send(
    app: &Arc<App>,
    principal: &Principal,
    request: SendMessageRequest,
) -> Result<Task, Failure> {
    let Accepted { caller, intake, history, webhook, returns_at_once } =
        accept(app, principal, request).await?;
    let wait = if returns_at_once { Wait::Stored } else { Wait::AtRest };
    let snapshot = match (intake, webhook) {
        (Intake::Message(incoming), None) => app.harness.send(incoming, wait).await?,
        (Intake::Message(incoming), Some(webhook)) => {
            let (stored, watch) = with_webhook(app, incoming, webhook).await?;
            if returns_at_once {
                return Ok(tasks::whole(&stored, history));
            }
            watch.try_for_each(async |_| Ok(())).await?;
            app.harness.peek(Some(&caller.id), stored.id).await?
        }
        (Intake::ErrorReport(task), _) => app.harness.peek(Some(&caller.id), task).await?,
    };
    Ok(tasks::whole(&snapshot, history))
}

pub(super) async fn stream(
    app: &Arc<App>,
    principal: &Principal,
    request: SendMessageRequest,
) -> Result<Answer, Failure> {
    let Accepted { caller, intake, history, webhook, .. } = accept(app, principal, request).await?;
    let permit = principal.permit_stream(app, &caller)?;
    let (snapshot, watch) = match intake {
        Intake::Message(incoming) => {
            let (snapshot, watch) = match webhook {
                Some(webhook) => with_webhook(app, incoming, webhook).await?,
                None => app.harness.stream(incoming).await?,
            };
            (snapshot, Some(watch))
        }
        Intake::ErrorReport(task) => (app.harness.peek(Some(&caller.id), task).await?, None),
    };
    Ok(Answer::Stream(tasks::whole(&snapshot, history), watch, permit))
}

async fn accept(
    app: &App,
    principal: &Principal,
    request: SendMessageRequest,
) -> Result<Accepted, Failure> {
    let caller = principal.caller(request.message.metadata.participant_id.as_deref())?;
    let intake = intake::read(&request, caller.clone())?;
    let configuration = request.configuration.unwrap_or_default();
    let history = history_length(configuration.history_length)?;
    principal.admit(app).await?;
    Ok(Accepted {
        caller,
        intake,
        history,
        webhook: configuration.task_push_notification_config,
        returns_at_once: configuration.return_immediately,
    })
}

/// Stores a message and then a webhook that hears of all from that message on. If either is
/// refused, neither is stored.
async fn with_webhook(
    app: &Arc<App>,
    incoming: Incoming,
    webhook: TaskPushNotificationConfig,
) -> Result<(Snapshot, Watch), Failure> {
    let app = app.clone();
    // A client with a webhook may hang up at once, which must not part the two.
    let stored = tokio::spawn(async move {
        let sender = incoming.caller.id.clone();
        let registry = Registry::of(&app, &sender)?;
        let version = match incoming.task {
            Some(task) => app.harness.peek(Some(&sender), task).await?.version,
            None => 0,
        };
        let checked = registry.check(incoming.task, webhook).await?;
        let (snapshot, watch) = app.harness.stream(incoming).await?;
        registry.put(snapshot.id, version, checked).await?;
        Ok((snapshot, watch))
    });
    stored.await.map_err(|_| Refusal::Stopping)?
}
