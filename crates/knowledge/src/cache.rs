//! The index file: each document's text and vectors, kept so that they are made only once.
//!
//! Search never depends on it. When it fails, the cost is work done again, and a warning.

use std::{
    collections::HashSet,
    fs::{self, File},
    io,
    path::Path,
    sync::{Arc, Once},
    time::Duration,
};

use parking_lot::Mutex;
use rusqlite::{
    Connection, ErrorCode, OptionalExtension, Transaction, TransactionBehavior::Immediate, params,
};
use sha2::{Digest as _, Sha256};

use crate::document::{Content, Document};

/// Part of every stamp. Raise it when the same file would now give other text or passages.
const READER_VERSION: u32 = 3;

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS documents (
        path BLOB PRIMARY KEY, stamp TEXT NOT NULL, content TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS vectors (
        path BLOB, digest BLOB, embedder TEXT, vector BLOB NOT NULL,
        PRIMARY KEY (path, digest, embedder));";

pub(crate) struct Cache {
    connection: Option<Mutex<Connection>>,
    warning: Once,
}

/// Creates the file for its owner alone. SQLite gives its journals the same permissions.
pub(crate) fn create(path: &Path) -> io::Result<()> {
    // An existing file is never opened here: closing it would drop this process's SQLite locks.
    match files::open_private(path, File::options().create_new(true)) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
        _ => {}
    }
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(())
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    // Turning on WAL ignores the timeout, and two processes may be starting together.
    for _ in 0..50 {
        match connection.execute_batch(SCHEMA) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                std::thread::sleep(Duration::from_millis(20));
            }
            _ => break,
        }
    }
    connection.execute_batch(SCHEMA)?;
    Ok(connection)
}

fn key(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

fn digest(text: &str) -> Vec<u8> {
    Sha256::digest(text).to_vec()
}

/// Keeps the vectors of the passages that are as they were.
fn store(connection: &Connection, document: &Document, stamp: &str) -> rusqlite::Result<()> {
    let Document { path, content, .. } = document;
    let Ok(json) = serde_json::to_string(content) else { return Ok(()) };
    connection.prepare_cached("REPLACE INTO documents VALUES (?, ?, ?)")?.execute(params![
        key(path),
        format!("{READER_VERSION} {stamp}"),
        json
    ])?;
    let mut stale: HashSet<Vec<u8>> = connection
        .prepare_cached("SELECT digest FROM vectors WHERE path = ?")?
        .query_map([key(path)], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    for index in 0..content.spans.len() {
        if !stale.is_empty() {
            stale.remove(&digest(&content.in_context(index)));
        }
    }
    let mut delete =
        connection.prepare_cached("DELETE FROM vectors WHERE path = ? AND digest = ?")?;
    stale.iter().try_for_each(|digest| delete.execute([key(path), digest]).map(drop))
}

impl Cache {
    pub(crate) fn open(path: &Path) -> Self {
        let connection = connect(path).or_else(|error| match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)
                if fs::remove_file(path).and_then(|()| create(path)).is_ok() =>
            {
                tracing::warn!("{} was damaged, and is being built again", path.display());
                connect(path)
            }
            _ => Err(error),
        });
        let warn = |error: &_| tracing::warn!("going on without {}: {error}", path.display());
        Self { connection: connection.inspect_err(warn).ok().map(Mutex::new), warning: Once::new() }
    }

    fn attempt<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Option<T> {
        let connection = self.connection.as_ref()?.lock();
        let warn = |error: &_| {
            self.warning.call_once(|| {
                let path = connection.path().unwrap_or_default();
                tracing::warn!("{path} failed, so some documents will be indexed again: {error}");
            });
        };
        work(&connection).inspect_err(warn).ok()
    }

    fn change(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<()>) {
        self.attempt(|connection| {
            let transaction = Transaction::new_unchecked(connection, Immediate)?;
            work(&transaction)?;
            transaction.commit()
        });
    }

    pub(crate) fn content(&self, path: &Path, stamp: &str) -> Option<Content> {
        let json: String = self.attempt(|connection| {
            connection
                .prepare_cached("SELECT content FROM documents WHERE path = ? AND stamp = ?")?
                .query_row(params![key(path), format!("{READER_VERSION} {stamp}")], |row| {
                    row.get(0)
                })
                .optional()
        })??;
        let content: Content = serde_json::from_str(&json).ok()?;
        let is_sound =
            content.spans.iter().all(|span| content.text.get(span.bytes.clone()).is_some());
        is_sound.then_some(content)
    }

    /// Takes each document with its file's stamp.
    pub(crate) fn store_contents(&self, documents: &[(Arc<Document>, &str)]) {
        self.change(|connection| {
            documents.iter().try_for_each(|(document, stamp)| store(connection, document, stamp))
        });
    }

    /// Forgets every other document.
    pub(crate) fn retain<'a>(&self, paths: impl Iterator<Item = &'a Path>) {
        let kept: HashSet<_> = paths.map(key).collect();
        self.change(|connection| {
            let stored: Vec<Vec<u8>> = connection
                .prepare_cached("SELECT path FROM documents")?
                .query_map([], |row| row.get(0))?
                .collect::<Result<_, _>>()?;
            for path in stored.iter().filter(|path| !kept.contains(path.as_slice())) {
                connection.execute("DELETE FROM documents WHERE path = ?", [path])?;
                connection.execute("DELETE FROM vectors WHERE path = ?", [path])?;
            }
            Ok(())
        });
    }

    pub(crate) fn vector(&self, embedder: &str, path: &Path, text: &str) -> Option<Box<[f32]>> {
        let bytes: Vec<u8> = self.attempt(|connection| {
            connection
                .prepare_cached(
                    "SELECT vector FROM vectors WHERE path = ? AND digest = ? AND embedder = ?",
                )?
                .query_row(params![key(path), digest(text), embedder], |row| row.get(0))
                .optional()
        })??;
        Some(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    }

    pub(crate) fn store_vectors<'a>(
        &self,
        embedder: &str,
        mut vectors: impl Iterator<Item = (&'a Path, &'a str, &'a [f32])>,
    ) {
        self.change(|connection| {
            let mut insert =
                connection.prepare_cached("REPLACE INTO vectors VALUES (?, ?, ?, ?)")?;
            vectors.try_for_each(|(path, text, vector)| {
                let bytes: Vec<u8> = vector.iter().flat_map(|part| part.to_le_bytes()).collect();
                insert.execute(params![key(path), digest(text), embedder, bytes]).map(drop)
            })
        });
    }
}
