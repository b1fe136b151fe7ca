//! Fills an empty store with the tasks that `tests/store/formats.rs` expects of every format.
//!
//! `docs/storage.md` says how to keep the result as a fixture.

use std::{error::Error, path::Path, sync::Arc};

use jiff::Timestamp;
use kernel::{
    Caller, Content, Harness, Incoming, Kind, Ports, Settings, Verdict, Wait,
    ports::{Completion, Credential, Effect, Usage, Webhook},
    testing::{ScriptedModel, ScriptedTools, call},
};
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let url = Some(std::env::args().nth(1).ok_or("give the URL of an empty store")?);
    let location = store::Config { url, ..Default::default() }.location(Path::new("."))?;
    let (store, now) = (store::open(&location).await?, Timestamp::from_second(1_800_000_000)?);
    let (model, tools) = (Arc::new(ScriptedModel::default()), Arc::new(ScriptedTools::default()));
    for (name, effect) in [("lookup", Effect::Read), ("file", Effect::Write)] {
        let schema = json!({ "type": "object", "properties": { "title": { "type": "string" } } });
        tools.add(name, effect, schema, async |_| json!({ "reference": "T-1" }));
    }
    model.otherwise(|_, round| {
        round.write("Noted.");
        round.finish(Completion {
            usage: Usage { output: 10, ..Usage::default() },
            ..Completion::default()
        });
    });
    let ports = Ports {
        tools: Some(tools),
        clock: Arc::new(move || now),
        ..Ports::on(store.clone(), model.clone())
    };
    let harness = Harness::start(Settings::default(), ports);
    let message = |task, content| Incoming::new(Caller::person("alice"), task, content);
    let start =
        |name: &str| Incoming { id: name.into(), ..message(None, Content::Text(name.into())) };

    // Long enough for a checkpoint and a tail.
    let long = harness.send(start("long"), Wait::AtRest).await?.id;
    for turn in 1..20 {
        harness
            .send(
                message(Some(long), Content::Text(format!("Turn {turn}, 計画").into())),
                Wait::AtRest,
            )
            .await?;
    }

    model.next_round().call([call("lookup", json!({}))]);
    model.next_round().call([call("file", json!({ "title": "Done" }))]);
    let done = harness.send(start("done"), Wait::AtRest).await?;
    let verdict = Verdict { proposal: done.proposals[0].id, approved: true, edits: None };
    for content in [Content::Verdicts(vec![verdict]), Content::Complete] {
        harness.send(message(Some(done.id), content), Wait::AtRest).await?;
    }

    model.next_round().call([call("file", json!({ "title": "Pending" }))]);
    harness.send(start("pending"), Wait::AtRest).await?;

    let _unfinished = model.next_round();
    harness.send(start("working"), Wait::Stored).await?;

    let (participant, id) = ("alice".into(), "token".into());
    let credential = Credential { id, participant, kind: Kind::Human, created: now, expires: None };
    store.add_credential([7; 32], credential).await?;
    let (owner, id, config) = ("alice".into(), "hook".into(), b"config".into());
    store.put_webhook(Webhook { task: long, owner, id, config, delivered: 1, failures: 0 }).await?;
    Ok(())
}
