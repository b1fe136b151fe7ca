//! Issued tokens. Every look-up reads the file, so a revocation by another process counts at once.

use async_trait::async_trait;
use kernel::{
    ParticipantId,
    ports::{Credential, Credentials, StoreError},
};
use rusqlite::{OptionalExtension, Row, params, types::FromSqlError};

use super::{Sqlite, reads::timestamp};
use crate::columns::{kind_code, kind_of};

#[async_trait]
impl Credentials for Sqlite {
    async fn add_credential(&self, hash: [u8; 32], it: Credential) -> Result<(), StoreError> {
        let added = self.writer.write(move |group| {
            group.run(
                "INSERT OR REPLACE INTO credentials VALUES (?, ?, ?, ?, ?, ?)",
                params![
                    hash,
                    it.id,
                    it.participant.as_str(),
                    kind_code(it.kind),
                    it.created.as_microsecond(),
                    it.expires.map(|at| at.as_microsecond())
                ],
            )
        });
        added.await.map(drop)
    }

    async fn find_credential(&self, hash: [u8; 32]) -> Result<Option<Credential>, StoreError> {
        self.readers.look_up(|sql| {
            let mut statement = sql.prepare_cached("SELECT * FROM credentials WHERE hash = ?")?;
            statement.query_row([hash], credential).optional()
        })
    }

    async fn credentials(&self, of: Option<&ParticipantId>) -> Result<Vec<Credential>, StoreError> {
        let theirs = if of.is_some() { "participant = ?" } else { "? ISNULL" };
        let query = format!("SELECT * FROM credentials WHERE {theirs} ORDER BY created, id");
        let of = of.map(ToString::to_string);
        self.read(move |sql| sql.prepare_cached(&query)?.query_map([of], credential)?.collect())
            .await
    }

    async fn revoke_credential(&self, id: &str) -> Result<bool, StoreError> {
        let id = id.to_owned();
        let revoked = self
            .writer
            .write(move |group| group.run("DELETE FROM credentials WHERE id = ?", params![id]));
        Ok(revoked.await? > 0)
    }
}

fn credential(row: &Row) -> rusqlite::Result<Credential> {
    Ok(Credential {
        id: row.get(1)?,
        participant: row.get_ref(2)?.as_str()?.into(),
        kind: kind_of(row.get(3)?).ok_or(FromSqlError::InvalidType)?,
        created: timestamp(row.get(4)?)?,
        expires: row.get::<_, Option<i64>>(5)?.map(timestamp).transpose()?,
    })
}
