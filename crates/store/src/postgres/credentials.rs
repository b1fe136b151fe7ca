//! Issued tokens. Every look-up asks the database, so a revocation counts on all nodes at once.

use async_trait::async_trait;
use kernel::{
    ParticipantId,
    ports::{Credential, Credentials, StoreError},
};
use tokio_postgres::Row;

use super::{Postgres, pool::Failure, text, timestamp};
use crate::columns::{kind_code, kind_of};

#[async_trait]
impl Credentials for Postgres {
    async fn add_credential(&self, hash: [u8; 32], it: Credential) -> Result<(), StoreError> {
        self.pool
            .query(
                "INSERT INTO credentials VALUES ($1, $2, $3, $4, $5, $6)",
                &[
                    &hash.as_slice(),
                    &it.id.as_bytes(),
                    &it.participant.as_str().as_bytes(),
                    &kind_code(it.kind),
                    &it.created.as_microsecond(),
                    &it.expires.map(|at| at.as_microsecond()),
                ],
            )
            .await?;
        Ok(())
    }

    async fn find_credential(&self, hash: [u8; 32]) -> Result<Option<Credential>, StoreError> {
        let sql = "SELECT * FROM credentials WHERE hash = $1";
        self.pool.first(sql, &[&hash.as_slice()], credential).await
    }

    async fn credentials(&self, of: Option<&ParticipantId>) -> Result<Vec<Credential>, StoreError> {
        let theirs = if of.is_some() { "participant = $1" } else { "$1::bytea IS NULL" };
        let sql = format!("SELECT * FROM credentials WHERE {theirs} ORDER BY created, id");
        let rows = self.pool.query(&sql, &[&of.map(|id| id.as_str().as_bytes())]).await?;
        Ok(rows.iter().map(credential).collect::<Result<_, _>>()?)
    }

    async fn revoke_credential(&self, id: &str) -> Result<bool, StoreError> {
        let sql = "DELETE FROM credentials WHERE id = $1 RETURNING true";
        Ok(!self.pool.query(sql, &[&id.as_bytes()]).await?.is_empty())
    }
}

fn credential(row: &Row) -> Result<Credential, Failure> {
    Ok(Credential {
        id: text(row, 1)?.into(),
        participant: text(row, 2)?.into(),
        kind: kind_of(row.try_get(3)?)
            .ok_or_else(|| Failure::because("a token's kind is unknown"))?,
        created: timestamp(row.try_get(4)?)?,
        expires: row.try_get::<_, Option<_>>(5)?.map(timestamp).transpose()?,
    })
}
