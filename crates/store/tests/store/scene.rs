//! Empty databases, and commits to put in them.

use std::{
    path::Path,
    sync::{Arc, Weak},
    time::Duration,
};

use jiff::Timestamp;
use kernel::{
    Details, Entry, Kind, Participant, Role, Snapshot, State, TaskId,
    ports::{Backend, Commit, Listing},
};
use parking_lot::Mutex;
use scratch_postgres::Postgres;
use store::{Config, Location};

pub(crate) type Handle = Arc<dyn Backend>;

/// An empty database, on a server that lives as long as any test uses it.
pub(crate) struct Database {
    server: Arc<Postgres>,
    name: String,
}

impl Database {
    pub(crate) fn new() -> Self {
        static SERVER: Mutex<Weak<Postgres>> = Mutex::new(Weak::new());
        let mut shared = SERVER.lock();
        let server = shared.upgrade().unwrap_or_else(|| Postgres::start().unwrap().into());
        *shared = Arc::downgrade(&server);
        drop(shared);
        let name = format!("test_{}", uuid::Uuid::new_v4().simple());
        server.sql("postgres", &format!("CREATE DATABASE {name}")).unwrap();
        Self { server, name }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn server(&self) -> &Postgres {
        &self.server
    }

    pub(crate) fn url(&self) -> String {
        self.server.url(&self.name)
    }

    pub(crate) fn sql(&self, sql: &str) -> String {
        self.server.sql(&self.name, &format!("SET search_path = tiny_harness; {sql}")).unwrap()
    }

    pub(crate) async fn join(&self) -> Handle {
        join(&self.url()).await
    }

    /// The URL for a new role that is named after the database, and has no rights.
    pub(crate) fn url_of_new_role(&self) -> String {
        self.sql(&format!("CREATE ROLE {} LOGIN", self.name));
        self.url().replacen("//postgres@", &format!("//{}@", self.name), 1)
    }
}

pub(crate) fn locate(url: &str) -> Result<Location, String> {
    Config { url: Some(url.into()), ..Config::default() }.location(Path::new("/"))
}

pub(crate) async fn join(url: &str) -> Handle {
    store::join(&locate(url).unwrap()).await.unwrap()
}

/// Why the store at `url` does not open.
pub(crate) async fn refusal(url: &str) -> String {
    store::join(&locate(url).unwrap()).await.err().expect("the store is refused").to_string()
}

pub(crate) fn at(seconds: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + seconds).unwrap()
}

pub(crate) fn listing(task: TaskId, people: &[&str], state: State, updated: i64) -> Listing {
    let participants = people.iter().map(|id| Participant {
        id: (*id).into(),
        kind: Kind::Human,
        role: Role::Admin,
        visitor: false,
    });
    let details = Details { participants: participants.collect(), ..Details::default() };
    Listing {
        task,
        context: "context".into(),
        state,
        updated: at(updated),
        details: details.into(),
    }
}

/// A commit whose batch is [`batch`] of its version. The first lists the task for alice.
pub(crate) fn commit(task: TaskId, version: u64) -> Commit {
    Commit {
        task,
        version,
        batch: batch(version),
        listing: (version == 1).then(|| listing(task, &["alice"], State::Working, 0)),
        owner: None,
        wake_at: None,
        checkpoint: None,
        message: None,
        spend: None,
    }
}

/// Bytes that are not text.
pub(crate) fn batch(version: u64) -> Vec<u8> {
    [&[0xff, 0][..], &version.to_be_bytes()].concat()
}

pub(crate) async fn new_task(store: &Handle, versions: u64) -> TaskId {
    let task = TaskId::generate();
    for version in 1..=versions {
        store.append(commit(task, version)).await.unwrap();
    }
    task
}

/// Fails, where it would otherwise hang.
pub(crate) async fn soon<T>(event: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), event).await.expect("it happens")
}

pub(crate) async fn until(mut holds: impl AsyncFnMut() -> bool) {
    soon(async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}

pub(crate) fn replies(task: &Snapshot) -> Vec<&str> {
    let replies = task.entries.iter().filter_map(|entry| match entry {
        Entry::Reply { text, .. } => Some(&**text),
        _ => None,
    });
    replies.collect()
}
