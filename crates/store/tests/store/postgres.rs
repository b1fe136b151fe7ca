//! What is particular to PostgreSQL: opening it, leases, notices and outages.

use futures::future::join_all;
use kernel::{
    TaskId,
    ports::{AppendError, Commit, LoadFrom, MAX_WHISPER_BYTES, Signal},
};
use scratch_postgres::Postgres;

use crate::scene::{
    Database, Handle, at, batch, commit, join, locate, new_task, refusal, soon, until,
};

async fn signal(node: &Handle) -> Signal {
    soon(node.cluster().unwrap().signal()).await
}

#[tokio::test]
async fn nodes_that_start_together_agree_on_one_key() {
    let database = Database::new();

    let nodes = join_all((0..4).map(|_| database.join())).await;

    assert!(nodes.iter().all(|node| node.signing_key() == nodes[0].signing_key()));
    assert_ne!(nodes[0].signing_key(), Database::new().join().await.signing_key());
}

#[tokio::test]
async fn a_role_needs_no_more_than_the_schema() {
    let database = Database::new();
    let url = database.url_of_new_role();
    assert!(refusal(&url).await.contains("permission denied for database"));

    database.sql(&format!("CREATE SCHEMA tiny_harness AUTHORIZATION {}", database.name()));

    new_task(&join(&url).await, 2).await;
}

#[tokio::test]
async fn a_schema_that_is_newer_or_not_ours_is_refused_untouched() {
    let cases = [
        ("format AS SELECT 2 AS version", "has format 2, and this release reads up to 1"),
        ("orders (id int)", "is a database of some other program"),
    ];
    for (table, complaint) in cases {
        let database = Database::new();
        database.sql(&format!("CREATE SCHEMA tiny_harness; CREATE TABLE {table}"));

        let refusal = refusal(&database.url()).await;

        assert!(refusal.contains(complaint), "{refusal}");
        assert_eq!(
            database.sql("SELECT count(*) FROM pg_tables WHERE schemaname = 'tiny_harness'"),
            "1"
        );
    }
}

#[tokio::test]
async fn errors_name_the_cause_and_never_the_password() {
    let database = Database::new();
    let url = format!("{}_typo", database.url().replacen('@', ":hunter2@", 1));
    let mut complaints = vec![(refusal(&url).await, "_typo\" does not exist")];
    complaints.push((format!("{:?}", locate(&url)), "postgres://127.0.0.1"));
    for (url, cause) in [
        ("postgres://u:hunter2@localhost/d?sslmode=yes", "store.url: sslmode must be"),
        ("postgres://u:hunter2@localhost/d?colour=red", "unknown option `colour`"),
        ("postgres://u:hunter2@localhost:port/d", "`port`"),
        ("postgres://u:hunter2@localhost/d?sslcert=a.pem", "sslcert and sslkey go together"),
        ("mysql://u:hunter2@localhost/d", "must be sqlite:FILE or postgres://"),
    ] {
        complaints.push((locate(url).unwrap_err(), cause));
    }
    for (complaint, cause) in complaints {
        assert!(complaint.contains(cause) && !complaint.contains("hunter2"), "{complaint}");
    }
}

#[tokio::test]
async fn a_commit_that_cannot_be_stored_fails_no_other_in_its_group() {
    let database = Database::new();
    let node = database.join().await;
    let too_long: String = (0..400).map(|_| uuid::Uuid::new_v4().to_string()).collect();

    let appends = (0..9).map(|n| {
        let message = (n == 4).then(|| (too_long.as_str().into(), "m".into()));
        node.append(Commit { message, ..commit(TaskId::generate(), 1) })
    });

    let stored: Vec<_> = join_all(appends).await.iter().map(Result::is_ok).collect();
    assert_eq!(stored, (0..9).map(|n| n != 4).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_task_is_due_for_others_once_its_owner_has_left_or_fallen_silent() {
    let database = Database::new();
    let (leaver, silent, heir) = tokio::join!(database.join(), database.join(), database.join());
    let tasks = [TaskId::generate(), TaskId::generate()];
    for (task, node) in tasks.into_iter().zip([&leaver, &silent]) {
        let owned = Commit { owner: Some(node.node()), wake_at: Some(at(0)), ..commit(task, 1) };
        node.append(owned).await.unwrap();
        assert_eq!(node.due(at(0)).await.unwrap().tasks, [task]);
        assert_eq!(heir.is_alive(node.node()).await, Ok(true));
    }
    assert_eq!(heir.due(at(0)).await.unwrap().tasks, []);

    leaver.leave().await;
    assert_eq!(heir.due(at(0)).await.unwrap().tasks, [tasks[0]]);
    assert!(matches!(leaver.append(commit(tasks[0], 2)).await, Err(AppendError::Store(_))));

    let id = silent.node();
    drop(silent);
    until(async || heir.is_alive(id).await == Ok(false)).await;
    assert_eq!(heir.due(at(0)).await.unwrap().tasks.len(), 2);
}

#[tokio::test]
async fn a_node_without_a_lease_adds_nothing_and_comes_back_as_another() {
    let database = Database::new();
    let node = database.join().await;
    let (former, task) = (node.node(), new_task(&node, 1).await);

    // This blocks the test's only thread, so the node has no chance to notice.
    database.sql("DELETE FROM nodes");

    assert_eq!(node.append(commit(task, 2)).await, Err(AppendError::Conflict));
    assert_eq!(node.version(task).await, Ok(1));
    assert_ne!(node.node(), former);
    assert_eq!(signal(&node).await, Signal::Missed);
    assert_eq!(node.append(commit(task, 2)).await, Ok(()));
}

#[tokio::test]
async fn a_node_hears_all_that_others_do_in_order_and_nothing_of_its_own() {
    let database = Database::new();
    let (a, b) = tokio::join!(database.join(), database.join());
    let operator = store::open(&locate(&database.url()).unwrap()).await.unwrap();
    let mut tasks = join_all((0..450).map(|_| new_task(&a, 1))).await;
    new_task(&b, 2).await;

    join_all(tasks.iter().map(|task| a.append(commit(*task, 2)))).await;
    let (task, longest) = (tasks[0], "é".repeat(MAX_WHISPER_BYTES / 2));
    let texts = ["same", "other words\n", "same", "", &longest];
    texts.iter().for_each(|text| a.cluster().unwrap().whisper(task, (*text).into()));

    while !tasks.is_empty() {
        let Signal::Moved(moved) = signal(&b).await else { panic!("{} are unheard", tasks.len()) };
        tasks.remove(tasks.iter().position(|task| *task == moved).unwrap());
    }
    for text in texts {
        assert_eq!(signal(&b).await, Signal::Whisper(task, text.into()));
    }
    operator.purge(task, 2).await.unwrap();
    assert_eq!(signal(&b).await, Signal::Moved(task));
}

#[tokio::test]
async fn an_outage_is_an_error_and_then_the_node_goes_on() {
    let mut server = Postgres::start().unwrap();
    let node = join(&server.url("postgres")).await;
    let (id, task) = (node.node(), new_task(&node, 2).await);

    server.crash().unwrap();
    assert!(matches!(node.append(commit(task, 3)).await, Err(AppendError::Store(_))));
    let away = node.version(task).await.unwrap_err().to_string();
    assert!(away.starts_with("the store is unavailable: "), "{away}");
    server.resume().unwrap();

    assert_eq!(signal(&node).await, Signal::Missed);
    node.append(commit(task, 3)).await.unwrap();
    assert_eq!(node.load(task, LoadFrom::After(0)).await.unwrap().batches, [1, 2, 3].map(batch));
    assert_eq!(node.node(), id);
}

#[test]
fn a_url_in_place_of_a_variable_s_name_is_not_repeated() {
    let url_env = Some("postgres://app:hunter2@db/harness".into());
    let error = store::Config { url_env, ..Default::default() }.location(".".as_ref()).unwrap_err();
    assert_eq!(
        error,
        "store.url_env: must be the name of an environment variable that is set, not the secret"
    );
}
