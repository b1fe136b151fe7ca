//! Nodes on PostgreSQL. CPU figures leave out the database's own.

use std::time::Instant;

use anyhow::Result;
use scratch_postgres::Postgres;

use super::{latency, rate, streams, tasks};
use crate::{
    Bench,
    http::Events,
    measure::{median, millis},
    report::{
        Line,
        Target::{AtLeast, Within},
    },
    server::{SYNTHETIC, Server},
};

pub async fn postgres(bench: &Bench) -> Result<Vec<Line>> {
    let js = rate(tasks::js_peer(bench).await?);
    let postgres = Postgres::start()?;
    let config = format!("{SYNTHETIC}[store]\nurl = '{}'", postgres.url("postgres"));
    let node = Server::harness(bench, &config).await?;
    let new_tasks = rate(tasks::load(bench, &node).await?);
    let turn = latency(streams::replies(bench, &node, 1).await?);
    let stream = rate(streams::replies(bench, &node, 200).await?);
    let other = Server::harness(bench, &config).await?;
    let crossing = crossing(&node, &other, bench.size(300)).await?;

    Ok(vec![
        Line::new(format!("PostgreSQL: {}", tasks::WORK), "tasks/s", new_tasks)
            .against("JS", js)
            .must(AtLeast(4.0)),
        Line::new("PostgreSQL: one streamed turn, N=1", "ms", turn),
        Line::new("PostgreSQL: one stream, N=200", "chunks/s", stream),
        Line::new("PostgreSQL: delay added to a token that crosses nodes, median", "ms", crossing)
            .must(Within(10.0)),
    ])
}

/// How far apart each chunk reaches a reader on either node. Only one of them owns the task.
async fn crossing(node: &Server, other: &Server, count: usize) -> Result<f64> {
    let arrivals = async |mut events: Events| {
        let mut times = Vec::new();
        for index in 0..count {
            events.chunk(index).await?;
            times.push(Instant::now());
        }
        anyhow::Ok(times)
    };
    let mut sender = node.connect().await?;
    let task = sender.new_task().await?;
    let far = other.connect().await?.watch(&task).await?;
    let near = async { arrivals(sender.stream(&format!("{count}@100"), Some(&task)).await?).await };
    let (near, far) = tokio::try_join!(near, arrivals(far))?;
    Ok(median(near.into_iter().zip(far).map(|(a, b)| millis(a.max(b) - a.min(b)))))
}
