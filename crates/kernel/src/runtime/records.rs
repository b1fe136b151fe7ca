//! An operator's access to stored tasks. It needs no running agent, and disturbs none.

use jiff::Timestamp;

use super::{
    Update,
    live::Live,
    loaded::{Loaded, decode},
};
use crate::{
    Batch, Refusal, Snapshot, State, TaskId,
    ports::{LoadFrom, Query, Store, StoreError},
};

/// Every batch of a task, oldest first; none for a task that does not exist.
pub async fn log(store: &dyn Store, id: TaskId) -> Result<Vec<Batch>, StoreError> {
    let log = store.load(id, LoadFrom::After(0)).await?;
    log.batches.iter().map(|bytes| decode(id, bytes)).collect()
}

/// A task with all of its entries.
pub async fn task(store: &dyn Store, id: TaskId) -> Result<Snapshot, Refusal> {
    let task = Loaded::whole(store, id, u64::MAX).await?.task;
    if task.version == 0 { Err(Refusal::NotFound) } else { Ok(task.snapshot(usize::MAX)) }
}

/// What a watcher would have been told by the batches after `version`, had it missed the live
/// tokens, with the version of each batch; and the task as it is after the last.
pub async fn updates_since(
    store: &dyn Store,
    id: TaskId,
    version: u64,
) -> Result<(Vec<(u64, Vec<Update>)>, Snapshot), StoreError> {
    let mut loaded = Loaded::recent(store, id, version).await?;
    let mut updates = Vec::new();
    for bytes in store.load(id, LoadFrom::After(loaded.task.version)).await?.batches {
        let before = loaded.task.status.clone();
        let changes = loaded.follow(store, &bytes).await?;
        updates
            .push((loaded.task.version, Live::default().project(&loaded.task, &before, changes)));
    }
    Ok((updates, loaded.task.snapshot(0)))
}

/// Removes a task with its sub-tasks, and returns how many that made. Work under way is refused.
pub async fn purge(store: &dyn Store, id: TaskId) -> Result<usize, Refusal> {
    let (mut family, mut unread) = (Vec::new(), vec![id]);
    while let Some(next) = unread.pop() {
        let task = Loaded::recent(store, next, u64::MAX).await?.task;
        if task.version == 0 {
            continue;
        }
        let is_awaited = next == id && task.details.parent.is_some() && task.ending.is_none();
        if task.status.state == State::Working || task.owner.is_some() || is_awaited {
            return Err(Refusal::invalid(format!("task {next} is still at work; cancel it first")));
        }
        unread.extend(task.details.sub_tasks.iter().map(|(child, _)| child));
        family.push((next, task.version));
    }
    // Sub-tasks go first, so that an interrupted purge leaves none without its parent.
    for (task, version) in family.iter().rev() {
        if !store.purge(*task, *version).await? {
            return Err(Refusal::invalid(format!("task {task} has just changed; try again")));
        }
    }
    if family.is_empty() { Err(Refusal::NotFound) } else { Ok(family.len()) }
}

/// Purges the tasks whose status has not changed since `cutoff`, and returns how many that made.
pub async fn purge_older(store: &dyn Store, cutoff: Timestamp) -> Result<usize, StoreError> {
    let after = Some((cutoff, TaskId(uuid::Uuid::nil())));
    let mut query = Query { after, limit: 10_000, ..Query::default() };
    let mut purged = 0;
    loop {
        let page = store.list(&query).await?.tasks;
        let Some(last) = page.last() else { return Ok(purged) };
        query.after = Some((last.updated, last.task));
        let roots: Vec<_> =
            page.iter().filter(|it| it.details.parent.is_none()).map(|it| it.task).collect();
        // Purges that run together share their commits.
        for some in roots.chunks(64) {
            for result in
                futures::future::join_all(some.iter().map(|task| purge(store, *task))).await
            {
                match result {
                    Ok(count) => purged += count,
                    Err(Refusal::Store(error)) => return Err(error),
                    Err(_) => {}
                }
            }
        }
    }
}
