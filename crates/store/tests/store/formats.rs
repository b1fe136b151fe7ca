//! Databases that earlier releases wrote, which `examples/fixture.rs` filled. Never write one again.

use std::{fs, path::PathBuf, sync::Arc};

use kernel::{
    Caller, Content, Harness, Incoming, Ports, Settings, Snapshot, Stage, State, Wait,
    ports::{Effect, Query},
    records,
    testing::{ScriptedModel, ScriptedTools},
};
use scratch_postgres::output_of;
use serde_json::json;

use crate::scene::{Database, Handle, at, join, replies, until};

/// One for each migration, so a new format cannot come without its fixture.
fn fixtures(store: &str, extension: &str) -> Vec<PathBuf> {
    let root = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    let formats = fs::read_dir(root.join("migrations").join(store)).unwrap().count();
    (1..=formats)
        .map(|format| root.join(format!("tests/fixtures/format-{format}.{extension}")))
        .collect()
}

#[tokio::test]
async fn work_goes_on_from_every_sqlite_format() {
    for fixture in fixtures("sqlite", "sqlite") {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("harness.db");
        fs::copy(fixture, &file).unwrap();
        work_goes_on(join(&format!("sqlite:{}", file.display())).await).await;
    }
}

#[tokio::test]
async fn work_goes_on_from_every_postgres_format() {
    for fixture in fixtures("postgres", "pgdump") {
        let database = Database::new();
        let mut restore = database.server().command("pg_restore");
        restore.args(["--no-owner", "-d", database.name()]).stdin(fs::File::open(fixture).unwrap());
        output_of(&mut restore).unwrap();
        work_goes_on(database.join().await).await;
    }
}

async fn work_goes_on(store: Handle) {
    let alice = Caller::person("alice");
    let named = async |name: &str| {
        let task = store.find_message(&alice.id, &name.into()).await.unwrap().unwrap();
        records::task(&*store, task).await.unwrap()
    };
    let (long, done, pending) = (named("long").await, named("done").await, named("pending").await);
    let of_alice = Query { participant: Some(alice.id.clone()), limit: 9, ..Query::default() };
    let page = store.list(&of_alice).await.unwrap();
    let names: Vec<_> = page.tasks.iter().map(|it| it.details.name.as_str()).collect();
    assert_eq!((page.total, names), (4, vec!["working", "pending", "done", "long"]));
    assert_eq!(replies(&long), ["Noted."; 20]);
    assert_eq!((done.status.state, done.proposals[0].stage), (State::Completed, Stage::Committed));
    assert_eq!(done.proposals[0].reference.as_deref(), Some("T-1"));
    assert!(store.spent(Some(&alice.id), jiff::civil::date(2027, 1, 15)).await.unwrap() >= 210);
    assert_eq!(store.find_credential([7; 32]).await.unwrap().unwrap().participant, alice.id);
    assert_eq!(store.lease_webhooks(at(0), at(1), 9).await.unwrap().webhooks[0].config, b"config");

    let (model, tools) = (Arc::new(ScriptedModel::default()), Arc::new(ScriptedTools::default()));
    model.otherwise(|_, round| round.say("Again."));
    let schema = json!({ "type": "object", "properties": { "title": { "type": "string" } } });
    tools.add("file", Effect::Write, schema, async |_| json!({}));
    let ports = Ports {
        tools: Some(tools.clone()),
        clock: Arc::new(|| at(60)),
        ..Ports::on(store.clone(), model)
    };
    let harness = Harness::start(Settings::default(), ports);
    let send = async |task, content| {
        harness.send(Incoming::new(alice.clone(), Some(task), content), Wait::AtRest).await.unwrap()
    };

    until(async || replies(&named("working").await) == ["Again."]).await;
    assert_eq!(
        replies(&send(long.id, Content::Text("More.".into())).await).last(),
        Some(&"Again.")
    );
    send(pending.id, confirmation(&pending)).await;
    assert_eq!(json!(tools.calls("file")), json!([{ "title": "Pending" }]));
}

/// A press on Confirm, with the token that was signed back then.
fn confirmation(task: &Snapshot) -> Content {
    let proposal = &task.proposals[0];
    let press = json!({ "version": "v0.9", "action": {
        "name": "harness.confirm", "surfaceId": proposal.surface_id(), "sourceComponentId": "confirm",
        "timestamp": "2027-01-15T08:01:00Z", "context": { "token": proposal.token },
    } });
    match a2ui::ClientMessage::parse_all(&press).unwrap().remove(0) {
        a2ui::ClientMessage::Action(action) => Content::Action(action.into(), None),
        other => panic!("{other:?} is no action"),
    }
}
