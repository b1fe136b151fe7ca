//! Large things in one task: a tool's result, a table, a message, and a history of tool calls.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::sizes::{briefly, growths, ledger, lengthen, on_both_stores, per, up_to};
use crate::{
    Bench,
    a2a::{Task, fresh_id, rich_client},
    http::Connection,
    report::{Line, Target::AtMost, number},
    server::{SYNTHETIC, Server},
};

const ROWS_IN_A_KILOBYTE: usize = 10;

async fn with_ledger(bench: &Bench, store: &str) -> Result<Server> {
    Server::harness(bench, &format!("{SYNTHETIC}{store}{}", ledger(0))).await
}

/// A turn in which the model reads so many rows.
async fn read(connection: &mut Connection, count: usize, task: Option<&str>) -> Result<()> {
    let call = format!("call ledger__rows {}", json!({ "count": count }));
    connection.expect(&call, task, r#""name":"ledger__rows","state":"done""#).await
}

/// Only the last of so many rows holds this.
fn last_row(count: usize) -> String {
    format!("Customer {}", count - 1)
}

fn user(text: &str) -> Value {
    json!({ "id": fresh_id(), "role": "user", "content": text })
}

/// Over HTTP each result comes as an event stream, which is the dearer of its two forms.
pub async fn transports(bench: &Bench) -> Result<Vec<Line>> {
    let tools = Server::node("tools.mjs", "/").await?;
    let remote = format!("[mcp.ledger]\nurl = 'http://{}'\ntrust_hints = true", tools.address);
    let http = Server::harness(bench, &format!("{SYNTHETIC}{remote}")).await?;
    let stdio = with_ledger(bench, "").await?;
    let mut lines = Vec::new();
    for kilobytes in [1, bench.size(10_000)] {
        let count = kilobytes * ROWS_IN_A_KILOBYTE;
        let turn =
            async |server| briefly(bench, server, async |c| read(c, count, None).await).await;
        let work = format!("A turn that reads {} kB from MCP over HTTP", number(kilobytes as f64));
        lines.push(Line::new(work, "ms", turn(&http).await?).against("stdio", turn(&stdio).await?));
    }
    Ok(lines)
}

pub async fn payloads(bench: &Bench) -> Result<Vec<Line>> {
    on_both_stores(async |store| {
        let server = with_ledger(bench, store).await?;
        let [table, ag_ui] = table(bench, &server).await?;
        Ok([result(bench, &server).await?, table, ag_ui, message(bench, &server).await?])
    })
    .await
}

async fn result(bench: &Bench, server: &Server) -> Result<Line> {
    let sizes = up_to(bench.size(10_000), async |kilobytes| {
        let count = kilobytes * ROWS_IN_A_KILOBYTE;
        let mut connection = server.connect().await?;
        let task = connection.new_task().await?;
        read(&mut connection, count, Some(&task)).await?;
        let last = json!({ "view": "code", "source": format!("r1#/rows/{}", count - 1) });
        connection.expect(&format!("call show {last}"), Some(&task), &last_row(count)).await?;
        Ok(per(kilobytes, briefly(bench, server, async |c| read(c, count, None).await).await?))
    });
    Ok(Line::growth("A tool's JSON result, per kB", "µs", sizes.await?))
}

async fn table(bench: &Bench, server: &Server) -> Result<[Line; 2]> {
    let command = |count| format!("/ledger__rows count={count}");
    let sizes = up_to(bench.size(10_000), async |count| {
        let (command, last) = (command(count), last_row(count));
        Ok(per(
            count,
            briefly(bench, server, async |c| c.expect(&command, None, &last).await).await?,
        ))
    });
    let sizes @ [_, (count, json_rpc)] = sizes.await?;
    let ag_ui = briefly(bench, server, async |connection| {
        let (id, messages) = (fresh_id(), [user(&command(count))]);
        let run = json!({ "threadId": id, "runId": id, "messages": messages, "forwardedProps": rich_client() });
        connection.run(run.to_string(), &last_row(count)).await.map(drop)
    });
    let ag_ui = Line::new("That table over AG-UI, per row", "µs", per(count, ag_ui.await?));
    Ok([
        Line::growth("A result drawn as a table, per row", "µs", sizes),
        ag_ui.against("JSON-RPC", json_rpc).must(AtMost(1.5)),
    ])
}

async fn message(bench: &Bench, server: &Server) -> Result<Line> {
    let sizes = up_to(bench.size(1000), async |kilobytes| {
        let text = "Some words, pasted.".repeat(kilobytes * 1000 / 19);
        let send = async |c: &mut Connection| c.expect(&text, None, "the synthetic model").await;
        Ok(per(kilobytes, briefly(bench, server, send).await?))
    });
    Ok(Line::growth("A message, per kB", "µs", sizes.await?))
}

pub async fn history(bench: &Bench) -> Result<Vec<Line>> {
    on_both_stores(async |store| {
        let server = with_ledger(bench, store).await?;
        let [turn, whole] = reads(bench, &server).await?;
        Ok([turn, whole, thread(bench, &server).await?])
    })
    .await
}

async fn reads(bench: &Bench, server: &Server) -> Result<[Line; 2]> {
    let (task, mut turns) = (server.connect().await?.new_task().await?, 1);
    let sizes = up_to(bench.size(1000), async |size| {
        let turn = lengthen(server, &mut turns, size, async |c| read(c, 20, Some(&task)).await);
        let turn = turn.await?;
        let whole = briefly(bench, server, async |connection| {
            let task: Task = connection.call("GetTask", &json!({ "id": task }).to_string()).await?;
            let replies = task.artifacts.len();
            ensure!(replies == size, "GetTask gave {replies} of {size} replies");
            task.check("0000")
        });
        Ok([turn, per(size, whole.await?)])
    });
    let works = [
        ("A turn that reads 2 kB, by such turns of history", "ms"),
        ("GetTask with all of that history, per turn", "µs"),
    ];
    Ok(growths(works, sizes.await?))
}

/// A stock AG-UI client sends every message of its thread with each run.
async fn thread(bench: &Bench, server: &Server) -> Result<Line> {
    let (thread, mut messages, mut turns) = (fresh_id(), String::new(), 0);
    let sizes = up_to(bench.size(1000), async |size| {
        let turn = lengthen(server, &mut turns, size, async |connection| {
            let id = fresh_id();
            messages += &user("1").to_string();
            let run =
                format!(r#"{{"threadId":"{thread}","runId":"{id}","messages":[{messages}]}}"#);
            let reply: Value =
                serde_json::from_slice(&connection.run(run, r#""delta":"0000""#).await?)?;
            let reply = json!({ "id": reply["messageId"], "role": "assistant", "content": "0000" });
            messages += &format!(",{reply},");
            Ok(())
        });
        Ok(per(size, turn.await?))
    });
    Ok(Line::growth("An AG-UI run that brings its whole thread, per turn", "µs", sizes.await?))
}
