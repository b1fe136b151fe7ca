//! The four operations on a task's push notification configs. Each caller has their own.

use kernel::{Caller, Snapshot};
use protocol::{
    DeleteTaskPushNotificationConfigRequest, ErrorKind, GetTaskPushNotificationConfigRequest,
    ListTaskPushNotificationConfigsRequest, ListTaskPushNotificationConfigsResponse,
    TaskPushNotificationConfig,
};

use super::intake::task_id;
use crate::{app::App, error::Failure, push::registry::Registry};

async fn open<'a>(
    app: &'a App,
    caller: &'a Caller,
    task: &str,
) -> Result<(Registry<'a>, Snapshot), Failure> {
    let registry = Registry::of(app, &caller.id)?;
    Ok((registry, app.harness.peek(Some(&caller.id), task_id(task)?).await?))
}

pub(super) async fn create(
    app: &App,
    caller: &Caller,
    config: TaskPushNotificationConfig,
) -> Result<TaskPushNotificationConfig, Failure> {
    let (registry, task) = open(app, caller, &config.task_id).await?;
    let checked = registry.check(Some(task.id), config).await?;
    registry.put(task.id, task.version, checked).await
}

pub(super) async fn get(
    app: &App,
    caller: &Caller,
    request: &GetTaskPushNotificationConfigRequest,
) -> Result<TaskPushNotificationConfig, Failure> {
    let (registry, task) = open(app, caller, &request.task_id).await?;
    let config = registry.list(task.id).await?.into_iter().find(|it| it.id == request.id);
    config.ok_or_else(|| Failure::new(ErrorKind::TaskNotFound, "this task has no such webhook"))
}

pub(super) async fn list(
    app: &App,
    caller: &Caller,
    request: &ListTaskPushNotificationConfigsRequest,
) -> Result<ListTaskPushNotificationConfigsResponse, Failure> {
    let (registry, task) = open(app, caller, &request.task_id).await?;
    let mut configs = registry.list(task.id).await?;
    configs.sort_by(|a, b| str::cmp(&a.id, &b.id));
    configs.retain(|config| *config.id > *request.page_token);
    let size =
        usize::try_from(request.page_size).ok().filter(|size| (1..configs.len()).contains(size));
    let next_page_token = size.map(|size| configs[size - 1].id.clone()).unwrap_or_default();
    configs.truncate(size.unwrap_or(usize::MAX));
    Ok(ListTaskPushNotificationConfigsResponse { configs, next_page_token })
}

pub(super) async fn delete(
    app: &App,
    caller: &Caller,
    request: &DeleteTaskPushNotificationConfigRequest,
) -> Result<(), Failure> {
    let (registry, task) = open(app, caller, &request.task_id).await?;
    registry.remove(task.id, &request.id).await
}
