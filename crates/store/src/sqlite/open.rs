//! Opening the file: its permissions, its format, and the lock that a server holds on it.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{Connection, TransactionBehavior, config::DbConfig};

use crate::OpenError;

/// The format version is the number of these that have run.
const MIGRATIONS: [&str; 1] = [include_str!("../../migrations/sqlite/1.sql")];
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"tiny");

/// Creates or upgrades the database, and returns the connection that writes and the signing key.
pub(super) fn prepare(path: &Path) -> Result<(Connection, Vec<u8>), OpenError> {
    let failed = |cause: rusqlite::Error| failure(path, cause);
    // Closing any handle of a file drops this process's SQLite locks on it, so only a new one is touched.
    // SQLite gives its other files the same permissions.
    if !path.exists() {
        files::open_private(path, &mut File::options()).map_err(|cause| failure(path, cause))?;
    }
    let mut connection = connect(path).map_err(failed)?;
    if format_of(&connection, path)? < MIGRATIONS.len() {
        connection.pragma_update(None, "journal_mode", "WAL").map_err(failed)?;
        let transaction =
            connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed)?;
        // Another process may have got there first.
        for migration in &MIGRATIONS[format_of(&transaction, path)?..] {
            transaction.execute_batch(migration).map_err(failed)?;
        }
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|cause| failure(path, cause))?;
        transaction
            .execute("INSERT OR IGNORE INTO secrets VALUES ('signing', ?)", [key])
            .map_err(failed)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID).map_err(failed)?;
        transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32).map_err(failed)?;
        transaction.commit().map_err(failed)?;
    }
    // FULL is an fsync for every commit.
    let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
        PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864; PRAGMA cache_size = -8000;";
    connection.execute_batch(settings).map_err(failed)?;
    let key = connection
        .query_row("SELECT value FROM secrets WHERE name = 'signing'", [], |row| row.get(0));
    Ok((connection, key.map_err(failed)?))
}

pub(super) fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    // Without this, an fsync on macOS stops short of the disk.
    connection.pragma_update(None, "fullfsync", true)?;
    connection.set_prepared_statement_cache_capacity(64);
    // Otherwise a statement with a bound LIMIT is parsed and planned again each time that it runs.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(connection)
}

fn format_of(connection: &Connection, path: &Path) -> Result<usize, OpenError> {
    let sql = "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
        FROM pragma_user_version, pragma_application_id";
    let header = connection.query_row(sql, [], |row| <(u32, i32, u32)>::try_from(row));
    let (format, application, tables) = header.map_err(|cause| failure(path, cause))?;
    let (place, found, known) = (path.display().to_string(), format as usize, MIGRATIONS.len());
    if tables > 0 && application != APPLICATION_ID {
        return Err(OpenError::Foreign { place });
    }
    if found > known {
        return Err(OpenError::Newer { place, found, known });
    }
    Ok(found)
}

pub(super) fn failure(path: &Path, cause: impl ToString) -> OpenError {
    OpenError::Failed { place: path.display().to_string(), cause: cause.to_string() }
}

/// The right to run a store's tasks. It ends with its process, however that ends.
#[derive(Debug)]
pub struct ServerLock {
    _lock: File,
    address: PathBuf,
}

impl ServerLock {
    pub fn acquire(database: &Path) -> Result<Self, OpenError> {
        // Every name of the database must lead to the same lock.
        let real = fs::canonicalize(database).unwrap_or_else(|_| database.to_owned());
        let address = real.with_added_extension("url");
        let lock = files::open_private(&real.with_added_extension("lock"), &mut File::options())
            .map_err(|cause| failure(database, cause))?;
        match lock.try_lock() {
            Ok(()) => {
                let _ = fs::remove_file(&address);
                Ok(Self { _lock: lock, address })
            }
            Err(TryLockError::Error(cause)) => Err(failure(database, cause)),
            Err(TryLockError::WouldBlock) => {
                let url = fs::read_to_string(address).ok().filter(|url| !url.is_empty());
                Err(OpenError::InUse { place: database.display().to_string(), url })
            }
        }
    }

    /// Tells those who find the store in use where its server is.
    pub fn announce(&self, url: &str) -> io::Result<()> {
        files::open_private(&self.address, &mut File::options())?.write_all(url.as_bytes())
    }

    /// Where the store's server last said it was, unless that one stopped in good order.
    pub fn announced(database: &Path) -> Option<String> {
        fs::read_to_string(fs::canonicalize(database).ok()?.with_added_extension("url")).ok()
    }
}

impl Drop for ServerLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.address);
    }
}
