//! The queries that read tasks.

use std::{cmp::Reverse, sync::Arc};

use jiff::{Timestamp, civil::Date};
use kernel::{
    MessageId, ParticipantId, State, TaskId,
    ports::{Due, Listing, LoadFrom, Log, Page, Query},
};
use rusqlite::{Connection, OptionalExtension, Result, Row, params, types::FromSqlError};
use uuid::Uuid;

use crate::columns::{day_code, state_code, state_of};

/// Where a task stands in a list.
type Place = (i64, TaskId);

pub(super) fn version(sql: &Connection, task: TaskId) -> Result<u64> {
    let mut statement = sql.prepare_cached("SELECT version FROM tasks WHERE id = ?")?;
    let version =
        statement.query_row([task.0.as_bytes()], |row| row.get::<_, i64>(0)).optional()?;
    Ok(version.unwrap_or(0).cast_unsigned())
}

pub(super) fn load(sql: &Connection, task: TaskId, from: LoadFrom) -> Result<Log> {
    let id = task.0.as_bytes();
    let (after, checkpoint) = match from {
        LoadFrom::After(version) => (i64::try_from(version).unwrap_or(i64::MAX), None),
        LoadFrom::Checkpoint => {
            let mut statement =
                sql.prepare_cached("SELECT version, body FROM checkpoints WHERE task = ?")?;
            statement.query_row([id], |row| row.try_into()).optional()?.unwrap_or_default()
        }
    };
    let mut last = sql.prepare_cached("SELECT version, last_batch FROM tasks WHERE id = ?")?;
    let last = last.query_row([id], |row| <(i64, Option<i64>)>::try_from(row)).optional()?;
    let (version, mut next) = last.unwrap_or_default();
    let mut batch = sql.prepare_cached("SELECT previous, body FROM batches WHERE id = ?")?;
    let mut batches = Vec::new();
    for _ in after..version {
        let body;
        (next, body) = batch.query_row([next], |row| row.try_into())?;
        batches.push(body);
    }
    batches.reverse();
    Ok(Log { checkpoint, batches })
}

pub(super) fn find_message(
    sql: &Connection,
    sender: &ParticipantId,
    message: &MessageId,
) -> Result<Option<TaskId>> {
    let mut statement =
        sql.prepare_cached("SELECT task FROM batches WHERE sender = ? AND message = ?")?;
    statement.query_row([sender.as_str(), message.as_str()], |row| task_id(row, 0)).optional()
}

pub(super) fn due(sql: &Connection, now: Timestamp) -> Result<Due> {
    let now = [now.as_microsecond()];
    let mut due = sql.prepare_cached("SELECT id FROM tasks WHERE wake_at <= ?")?;
    let mut next = sql.prepare_cached("SELECT min(wake_at) FROM tasks WHERE wake_at > ?")?;
    Ok(Due {
        tasks: due.query_map(now, |row| task_id(row, 0))?.collect::<Result<_>>()?,
        next: next
            .query_row(now, |row| row.get::<_, Option<i64>>(0))?
            .map(timestamp)
            .transpose()?,
    })
}

pub(super) fn spent(sql: &Connection, payer: Option<&ParticipantId>, day: Date) -> Result<u64> {
    let mut statement =
        sql.prepare_cached("SELECT tokens FROM spends WHERE day = ? AND payer = ?")?;
    let key = params![day_code(day), payer.map_or("", ParticipantId::as_str)];
    Ok(statement
        .query_row(key, |row| row.get::<_, i64>(0))
        .optional()?
        .unwrap_or(0)
        .cast_unsigned())
}

pub(super) fn listing(sql: &Connection, task: TaskId) -> Result<Listing> {
    let mut statement =
        sql.prepare_cached("SELECT context, state, updated, details FROM tasks WHERE id = ?")?;
    statement.query_row([task.0.as_bytes()], |row| {
        let details =
            serde_json::from_str(row.get_ref(3)?.as_str()?).map_err(FromSqlError::other)?;
        Ok(Listing {
            task,
            context: row.get_ref(0)?.as_str()?.into(),
            state: state_of(row.get(1)?).ok_or(FromSqlError::InvalidType)?,
            updated: timestamp(row.get(2)?)?,
            details: Arc::new(details),
        })
    })
}

pub(super) fn list(sql: &Connection, query: &Query) -> Result<Page> {
    let states = query.states.as_deref().unwrap_or(&State::ALL);
    let states: Vec<_> = states.iter().copied().map(state_code).collect();
    let since = query.since.map_or(i64::MIN, |since| since.as_microsecond());
    let before = query
        .after
        .map_or((i64::MAX, TaskId(Uuid::max())), |(at, task)| (at.as_microsecond(), task));

    let (mut places, total) = match (&query.participant, &query.context) {
        (Some(participant), None) => {
            of_participant(sql, query, participant.as_str(), &states, since, before)?
        }
        _ => {
            let mut all = by_scan(sql, query, &states, since)?;
            let total = all.len() as u64;
            all.retain(|place| *place < before);
            (all, total)
        }
    };
    places.sort_unstable_by_key(|place| Reverse(*place));
    let tasks = places.iter().take(query.limit).map(|(_, task)| listing(sql, *task));
    Ok(Page { tasks: tasks.collect::<Result<_>>()?, total })
}

/// A page for each state, at a cost that does not grow with the number of tasks.
fn of_participant(
    sql: &Connection,
    query: &Query,
    participant: &str,
    states: &[i16],
    since: i64,
    before: Place,
) -> Result<(Vec<Place>, u64)> {
    let mut page = sql.prepare_cached(
        "SELECT updated, task FROM members
         WHERE participant = ? AND state = ? AND updated >= ? AND (updated, task) < (?, ?)
         ORDER BY updated DESC, task DESC LIMIT ?",
    )?;
    // Rows are counted on the side of `since` that spans less time.
    let mut counts = sql.prepare_cached(
        "WITH theirs AS NOT MATERIALIZED (SELECT * FROM members WHERE participant = ?1)
         SELECT state, CASE WHEN ?2 < ((SELECT min(updated) FROM theirs WHERE state = c.state)
                 + (SELECT max(updated) FROM theirs WHERE state = c.state)) / 2
             THEN tasks - (SELECT count(*) FROM theirs WHERE state = c.state AND updated < ?2)
             ELSE (SELECT count(*) FROM theirs WHERE state = c.state AND updated >= ?2) END
         FROM member_counts c WHERE participant = ?1 AND tasks > 0",
    )?;
    let limit = i64::try_from(query.limit).unwrap_or(i64::MAX);
    let (mut places, mut total) = (Vec::new(), 0);
    for counted in counts.query_map(params![participant, since], |row| row.try_into())? {
        let (state, count): (i16, i64) = counted?;
        if states.contains(&state) {
            let values = params![participant, state, since, before.0, before.1.0.as_bytes(), limit];
            for found in page.query_map(values, place)? {
                places.push(found?);
            }
            total += count;
        }
    }
    Ok((places, total.cast_unsigned()))
}

/// The matching tasks of one context, or for the operator of all.
fn by_scan(sql: &Connection, query: &Query, states: &[i16], since: i64) -> Result<Vec<Place>> {
    let in_context = if query.context.is_some() { "context = ?1" } else { "?1 ISNULL" };
    let mut statement = sql.prepare_cached(&format!(
        "SELECT updated, id, state FROM tasks WHERE {in_context} AND updated >= ?2 AND (?3 ISNULL OR EXISTS (
             SELECT 1 FROM members WHERE (participant, members.state, members.updated, task) = (?3, tasks.state, tasks.updated, id)))"
    ))?;
    let context = query.context.as_ref().map(|context| context.as_str());
    let mut rows = statement.query(params![
        context,
        since,
        query.participant.as_ref().map(|id| id.as_str())
    ])?;
    let mut places = Vec::new();
    while let Some(row) = rows.next()? {
        if states.contains(&row.get(2)?) {
            places.push(place(row)?);
        }
    }
    Ok(places)
}

fn place(row: &Row) -> Result<Place> {
    Ok((row.get(0)?, task_id(row, 1)?))
}

pub(super) fn task_id(row: &Row, column: usize) -> Result<TaskId> {
    row.get(column).map(|bytes| TaskId(Uuid::from_bytes(bytes)))
}

pub(super) fn timestamp(microseconds: i64) -> Result<Timestamp> {
    Timestamp::from_microsecond(microseconds)
        .map_err(|_| FromSqlError::OutOfRange(microseconds).into())
}
