//! Connections. A query is one round trip, and ends in bounded time whatever the network does.

use std::{error::Error, time::Duration};

use deadpool_postgres::{Manager, Object, PoolError};
use kernel::ports::StoreError;
use tokio::time::{Instant, error::Elapsed, timeout_at};
use tokio_postgres::{Row, error::SqlState, types::ToSql};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::Address;

/// A little more than the server's own limit on a statement.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);

pub(super) type Values<'a> = [&'a (dyn ToSql + Sync)];

pub(super) struct Pool(deadpool_postgres::Pool);

#[derive(Debug)]
pub(super) struct Failure {
    pub cause: String,
    /// The server's reason, if it gave one.
    pub code: Option<SqlState>,
}

impl Pool {
    pub(super) fn new(
        address: &Address,
        tls: &MakeRustlsConnect,
        size: usize,
    ) -> Result<Self, Failure> {
        let manager = Manager::new(address.config.clone(), tls.clone());
        let pool = deadpool_postgres::Pool::builder(manager).max_size(size).build();
        pool.map(Self).map_err(|error| Failure::of(&error))
    }

    pub(super) async fn connection(&self) -> Result<Object, Failure> {
        Ok(tokio::time::timeout(PATIENCE, self.0.get()).await??)
    }

    pub(super) async fn query(&self, sql: &str, values: &Values<'_>) -> Result<Vec<Row>, Failure> {
        let deadline = Instant::now() + PATIENCE;
        let client = self.connection().await?;
        let rows = async { client.query(&client.prepare_cached(sql).await?, values).await };
        let rows = timeout_at(deadline, rows).await;
        // After a failover a connection may lead nowhere, or to a server that only reads.
        let is_astray = rows.as_ref().map_or(true, |rows| {
            rows.as_ref().is_err_and(|it| it.code() == Some(&SqlState::READ_ONLY_SQL_TRANSACTION))
        });
        if is_astray {
            drop(Object::take(client));
        }
        Ok(rows??)
    }

    /// The first row, if there is one, as `read` reads it.
    pub(super) async fn first<T>(
        &self,
        sql: &str,
        values: &Values<'_>,
        read: impl FnOnce(&Row) -> Result<T, Failure>,
    ) -> Result<Option<T>, StoreError> {
        Ok(self.query(sql, values).await?.first().map(read).transpose()?)
    }

    /// The first column of the first row, unless it is missing or null.
    pub(super) async fn value<T>(
        &self,
        sql: &str,
        values: &Values<'_>,
    ) -> Result<Option<T>, StoreError>
    where
        T: tokio_postgres::types::FromSqlOwned,
    {
        Ok(self.first(sql, values, |row| Ok(row.try_get(0)?)).await?.flatten())
    }
}

impl Failure {
    pub(super) fn of(error: &(dyn Error + 'static)) -> Self {
        Self { cause: cause(error), code: None }
    }

    pub(super) fn because(cause: &str) -> Self {
        Self { cause: cause.into(), code: None }
    }
}

/// The library's errors say only what kind they are; the reason is in their sources.
pub(super) fn cause(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| Error::source(*error));
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        match error.as_db_error() {
            // Its details may quote what somebody else has stored.
            Some(it) => Self { cause: it.message().into(), code: Some(it.code().clone()) },
            None => Self::of(&error),
        }
    }
}

impl From<PoolError> for Failure {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Backend(error) => error.into(),
            other => Self::of(&other),
        }
    }
}

impl From<Elapsed> for Failure {
    fn from(_: Elapsed) -> Self {
        Self::because("the database did not answer in time")
    }
}

impl From<Failure> for StoreError {
    fn from(failure: Failure) -> Self {
        Self(failure.cause)
    }
}
