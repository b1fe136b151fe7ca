//! New tasks a second, the headline.

use anyhow::Result;
use futures::future::try_join_all;

use super::{Better, beside_rust, rate};
use crate::{
    Bench,
    measure::{Sample, trials},
    report::{Line, Target::AtLeast},
    server::{CARD, Server},
};

pub const CONNECTIONS: usize = 32;
pub const WORK: &str = "New task, blocking send, N=1, 32 connections";

pub async fn new_tasks(bench: &Bench) -> Result<Vec<Line>> {
    let measure = async |server: &Server| load(bench, server).await.map(rate);
    let rust = beside_rust(bench, WORK, ("tasks/s", Better::Higher), measure).await?;
    let js = rust.clone().against("JS", rate(js_peer(bench).await?));
    Ok(vec![js.must(AtLeast(10.0)), rust.goal(AtLeast(1.0))])
}

pub async fn load(bench: &Bench, server: &Server) -> Result<Sample> {
    Sample::of_load(server, CONNECTIONS, bench.period(), async |c| c.new_task().await.map(|_| 1))
        .await
}

/// Adds `count` tasks to the server's store.
pub async fn store(server: &Server, count: usize) -> Result<()> {
    let connections = server.connections(CONNECTIONS).await?;
    let each = connections.into_iter().enumerate().map(async |(index, mut connection)| {
        let share = (index..count).step_by(CONNECTIONS).len();
        trials(share, async || connection.new_task().await).await
    });
    try_join_all(each).await.map(drop)
}

pub async fn js_peer(bench: &Bench) -> Result<Sample> {
    let peer = Server::node("peer.mjs", CARD).await?;
    // A whole run first, since the JIT needs longer than a load's usual warm-up.
    load(bench, &peer).await?;
    load(bench, &peer).await
}
