//! Lists of tasks. A page and its total come from one statement, and so from one moment.

use std::sync::Arc;

use kernel::{
    Details, State, TaskId,
    ports::{Listing, Page, Query},
};
use tokio_postgres::Row;
use uuid::Uuid;

use super::{
    pool::{Failure, Pool},
    text, timestamp,
};
use crate::columns::{state_code, state_of};

/// A page for each state, at a cost that does not grow with the number of tasks. An empty state is
/// not looked into, as its part of the index is all dead rows until the next vacuum.
const OF_PARTICIPANT: &str = "
    SELECT t.* FROM (
        SELECT m.* FROM member_counts c, LATERAL (
            SELECT updated, task FROM members
            WHERE participant = $6 AND state = c.state AND updated >= $2 AND (updated, task) < ($3, $4)
            ORDER BY updated DESC, task DESC LIMIT $5) m
        WHERE c.participant = $6 AND c.state = ANY ($1::smallint[]) AND c.tasks > 0
        ORDER BY updated DESC, task DESC LIMIT $5) m,
    LATERAL (SELECT * FROM tasks WHERE id = m.task LIMIT 1) t";
const KEPT_COUNT: &str = "SELECT coalesce(sum(tasks), 0)::bigint FROM member_counts
    WHERE participant = $6 AND state = ANY ($1) AND $7::bytea IS NULL";
/// Rows are counted on the side of the time that spans less of it.
const COUNT_SINCE: &str = "
    WITH theirs AS NOT MATERIALIZED (SELECT * FROM members WHERE participant = $6)
    SELECT coalesce(sum(CASE WHEN $2 < ((SELECT min(updated) FROM theirs WHERE state = c.state)
            + (SELECT max(updated) FROM theirs WHERE state = c.state)) / 2
        THEN tasks - (SELECT count(*) FROM theirs WHERE state = c.state AND updated < $2)
        ELSE (SELECT count(*) FROM theirs WHERE state = c.state AND updated >= $2) END), 0)::bigint
    FROM member_counts c WHERE participant = $6 AND state = ANY ($1) AND tasks > 0 AND $7::bytea IS NULL";

pub(super) async fn list(pool: &Pool, query: &Query) -> Result<Page, Failure> {
    let (count, page) = match (&query.participant, &query.context, query.since) {
        (Some(_), None, None) => (KEPT_COUNT.into(), OF_PARTICIPANT.into()),
        (Some(_), None, Some(_)) => (COUNT_SINCE.into(), OF_PARTICIPANT.into()),
        (_, context, _) => by_scan(context.is_some()),
    };
    let sql = format!(
        "SELECT total, id, context, state, updated, details
         FROM ({count}) counted (total) LEFT JOIN ({page}) page ON true ORDER BY updated DESC, id DESC"
    );
    let states = query.states.as_deref().unwrap_or(&State::ALL);
    let states = State::ALL.into_iter().filter(|state| states.contains(state)).map(state_code);
    let (before, before_task) =
        query.after.map_or((i64::MAX, Uuid::max()), |(at, task)| (at.as_microsecond(), task.0));
    let rows = pool
        .query(
            &sql,
            &[
                &states.collect::<Vec<_>>(),
                &query.since.map_or(i64::MIN, |since| since.as_microsecond()),
                &before,
                &before_task,
                &i64::try_from(query.limit).unwrap_or(i64::MAX),
                &query.participant.as_ref().map(|id| id.as_str().as_bytes()),
                &query.context.as_ref().map(|id| id.as_str().as_bytes()),
            ],
        )
        .await?;
    let total: Option<i64> = rows.first().map(|row| row.try_get(0)).transpose()?;
    Ok(Page {
        tasks: rows.iter().filter_map(|row| listing(row).transpose()).collect::<Result<_, _>>()?,
        total: total.unwrap_or(0).cast_unsigned(),
    })
}

/// The count and the page for one context, or for the operator over all tasks.
fn by_scan(in_context: bool) -> (String, String) {
    let context = if in_context { "context = $7" } else { "$7::bytea IS NULL" };
    let matching = format!(
        "FROM tasks t WHERE {context} AND state = ANY ($1::smallint[]) AND updated >= $2
         AND ($6::bytea IS NULL OR (SELECT true FROM members m
             WHERE (m.participant, m.state, m.updated, m.task) = ($6, t.state, t.updated, t.id)))"
    );
    let order = "ORDER BY updated DESC, id DESC LIMIT $5";
    (
        format!("SELECT count(*) {matching}"),
        format!("SELECT * {matching} AND (updated, id) < ($3, $4) {order}"),
    )
}

/// An empty page is one row that holds only the total.
fn listing(row: &Row) -> Result<Option<Listing>, Failure> {
    let Some(id) = row.try_get(1)? else { return Ok(None) };
    Ok(Some(Listing {
        task: TaskId(id),
        context: text(row, 2)?.into(),
        state: state_of(row.try_get(3)?).ok_or_else(|| Failure::because("a state is unknown"))?,
        updated: timestamp(row.try_get(4)?)?,
        details: Arc::new(details(row, 5)?),
    }))
}

pub(super) fn details(row: &Row, column: usize) -> Result<Details, Failure> {
    serde_json::from_slice(row.try_get(column)?).map_err(|error| Failure::of(&error))
}
