//! Creating or upgrading the schema, which any number of nodes may try at once.

use deadpool_postgres::Transaction;

use super::pool::{Failure, Pool};
use crate::OpenError;

/// The format version is the number of these that have run.
const MIGRATIONS: [&str; 1] = [include_str!("../../migrations/postgres/1.sql")];
const MIGRATION_LOCK: i64 = i64::from_be_bytes(*b"tinyharn");

/// Brings the schema up to date, and returns the signing key.
pub(super) async fn prepare(pool: &Pool, place: &str) -> Result<Vec<u8>, OpenError> {
    let failed = |failure: Failure| OpenError::Failed { place: place.into(), cause: failure.cause };
    let mut client = pool.connection().await.map_err(failed)?;
    let transaction = client.transaction().await.map_err(|error| failed(error.into()))?;
    let (place, known) = (place.to_owned(), MIGRATIONS.len());
    match format_of(&transaction).await.map_err(failed)? {
        None => Err(OpenError::Foreign { place }),
        Some(found) if found > known => Err(OpenError::Newer { place, found, known }),
        Some(found) => upgrade(transaction, found).await.map_err(failed),
    }
}

/// Waits for any other node that is upgrading. `None` is a schema that holds other things.
async fn format_of(sql: &Transaction<'_>) -> Result<Option<usize>, Failure> {
    let lock =
        format!("SET LOCAL statement_timeout = 0; SELECT pg_advisory_xact_lock({MIGRATION_LOCK})");
    sql.batch_execute(&lock).await?;
    let survey = "SELECT count(*) = 0, count(*) FILTER (WHERE tablename = 'format') = 1,
        current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')
        FROM pg_tables WHERE schemaname = 'tiny_harness'";
    let row = sql.query_one(survey, &[]).await?;
    let (is_empty, is_ours, holds_any_text) = (row.try_get(0)?, row.try_get(1)?, row.try_get(2)?);
    match (is_empty, is_ours, holds_any_text) {
        (_, _, false) => Err(Failure::because("the database's encoding must be UTF8")),
        (true, ..) => Ok(Some(0)),
        (_, false, _) => Ok(None),
        (_, true, _) => {
            let row = sql.query_one("SELECT version FROM tiny_harness.format", &[]).await?;
            Ok(usize::try_from(row.try_get::<_, i32>(0)?).ok())
        }
    }
}

async fn upgrade(sql: Transaction<'_>, found: usize) -> Result<Vec<u8>, Failure> {
    if found < MIGRATIONS.len() {
        // A role that was given the schema may have no right to create one, even "if not exists".
        let schema = "SELECT FROM pg_namespace WHERE nspname = 'tiny_harness'";
        if sql.query(schema, &[]).await?.is_empty() {
            sql.batch_execute("CREATE SCHEMA tiny_harness").await?;
        }
        for migration in &MIGRATIONS[found..] {
            sql.batch_execute(migration).await?;
        }
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|cause| Failure::because(&cause.to_string()))?;
        let keep = "INSERT INTO secrets VALUES ('signing', $1) ON CONFLICT DO NOTHING";
        sql.execute(keep, &[&key.as_slice()]).await?;
        sql.batch_execute(&format!("UPDATE format SET version = {}", MIGRATIONS.len())).await?;
    }
    let key = sql.query_one("SELECT value FROM secrets WHERE name = 'signing'", &[]).await?;
    sql.commit().await?;
    Ok(key.try_get(0)?)
}
