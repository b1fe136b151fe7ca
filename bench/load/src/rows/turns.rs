//! Turns through the real provider adapter: the first token, a tool round and a confirmation.

use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::latency;
use crate::{
    Bench,
    a2a::{Task, text_part},
    http::{Connection, Events},
    measure::{Disk, Sample, median, millis, trials},
    provider::{self, Provider},
    report::{Line, Target::Within},
    server::Server,
};

const DESK: &str = "[mcp.desk]\ncommand = 'tiny-harness'\nargs = ['desk', '--database', 'desk.db']";

pub async fn first_token(bench: &Bench) -> Result<Vec<Line>> {
    let provider = Provider::start().await?;
    let server = Server::harness(bench, &provider.config()).await?;
    let mut direct = Connection::open(provider.address, Default::default()).await?;
    let mut through = server.connect().await?;
    let chat = json!({ "stream": true, "messages": [{ "role": "user", "content": "1" }] });

    // The disk's speed drifts, so it is timed between the trials.
    let mut disk = Disk::new()?;
    let delay = async || {
        let began = Instant::now();
        let mut events = Events::new(direct.post(provider::PATH, chat.to_string()).await?);
        events.skip_to("0000").await?;
        let alone = began.elapsed();
        events.ends_with("[DONE]").await?;

        let began = Instant::now();
        let mut events = through.stream("1", None).await?;
        events.chunk(0).await?;
        let added = millis(began.elapsed()) - millis(alone);
        events.finish().await?;
        Ok((added, disk.fsync_millis()?))
    };
    let (added, fsyncs): (Vec<_>, Vec<_>) =
        trials(bench.size(500), delay).await?.into_iter().unzip();
    let (added, fsync) = (median(added), median(fsyncs));
    let line = Line::new("Delay added to a model's first token, median", "ms", added)
        .against("one fsync", fsync);
    Ok(vec![line.must(Within(fsync + 4.0)).goal(Within(fsync + 1.0))])
}

pub async fn tool_round(bench: &Bench) -> Result<Vec<Line>> {
    let provider = Provider::start().await?;
    let server = Server::harness(bench, &(provider.config() + DESK)).await?;
    let turn = async |text: &str| {
        let work = async |connection: &mut Connection| {
            let mut task = connection.send(&text_part(text), None).await?;
            if text == "write" {
                task = connection.send(&confirmation(&task)?, Some(&task.id)).await?;
            }
            task.check("0000").map(|()| 1)
        };
        Sample::of_load(&server, 1, bench.period(), work).await.map(latency)
    };
    let plain = turn("1").await?;
    let lines = [
        Line::new("A turn with one MCP read", "ms", turn("read").await?),
        Line::new("A turn with one write, proposed and confirmed", "ms", turn("write").await?),
    ];
    Ok(lines.map(|line| line.against("a turn with no tool", plain)).into())
}

/// The part that presses Confirm on a task's card.
fn confirmation(task: &Task) -> Result<String> {
    fn items(value: &Value) -> impl Iterator<Item = &Value> {
        value.as_array().into_iter().flatten()
    }
    let parts = task.artifacts.iter().flat_map(|artifact| &artifact.parts);
    let updates =
        parts.flat_map(|part| items(&part.data)).map(|message| &message["updateComponents"]);
    let (update, button) = updates
        .flat_map(|update| items(&update["components"]).map(move |component| (update, component)))
        .find(|(_, component)| component["action"]["event"]["name"] == "harness.confirm")
        .context("the write brought no confirmation")?;
    let action = json!({
        "name": "harness.confirm",
        "surfaceId": update["surfaceId"],
        "sourceComponentId": button["id"],
        "timestamp": "2026-01-01T00:00:00Z",
        "context": { "token": button["action"]["event"]["context"]["token"] },
    });
    let data = json!([{ "version": "v0.9", "action": action }]);
    Ok(json!({ "mediaType": "application/a2ui+json", "data": data }).to_string())
}
