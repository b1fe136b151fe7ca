//! The rows, by the names that choose them.

mod access;
mod adapters;
mod cluster;
mod commands;
mod documents;
mod footprint;
mod growth;
mod large;
mod listing;
mod sizes;
mod streams;
mod tasks;
mod turns;

use anyhow::{Result, bail};

use crate::{
    Bench,
    measure::Sample,
    report::{Figure, Line},
    server::{SYNTHETIC, Server},
};

pub async fn run(name: &str, bench: &Bench) -> Result<Vec<Line>> {
    match name {
        "tasks" => tasks::new_tasks(bench).await,
        "stream" => streams::one_stream(bench).await,
        "paced" => streams::paced(bench).await,
        "watchers" => streams::watchers(bench).await,
        "memory" => footprint::open_streams(bench).await,
        "start" => footprint::start_and_idle(bench).await,
        "first-token" => turns::first_token(bench).await,
        "tool-round" => turns::tool_round(bench).await,
        "bindings" => access::bindings(bench).await,
        "identity" => access::identity(bench).await,
        "postgres" => cluster::postgres(bench).await,
        "long-reply" => growth::long_reply(bench).await,
        "long-task" => growth::long_task(bench).await,
        "many-tasks" => growth::many_tasks(bench).await,
        "adapters" => adapters::wires(bench).await,
        "many-tools" => adapters::many_tools(bench).await,
        "mcp-http" => large::transports(bench).await,
        "payloads" => large::payloads(bench).await,
        "history" => large::history(bench).await,
        "filters" => listing::filters(bench).await,
        "passages" => documents::passages(bench).await,
        "cli" => commands::command_line(bench).await,
        _ => bail!("there is no such row"),
    }
}

#[derive(Clone, Copy)]
enum Better {
    Higher,
    Lower,
}

/// Measures tiny-harness, then the Rust peer on one and on two threads, and keeps the peer's better.
async fn beside_rust(
    bench: &Bench,
    work: &str,
    (unit, better): (&str, Better),
    measure: impl AsyncFn(&Server) -> Result<Figure>,
) -> Result<Line> {
    let ours = measure(&Server::harness(bench, SYNTHETIC).await?).await?;
    let one = measure(&Server::rust_peer(1).await?).await;
    let two = measure(&Server::rust_peer(2).await?).await;
    // The peer may drop a reader that falls behind, and then only its other run counts.
    let (threads, peer) = match (one, two, better) {
        (Ok(one), Ok(two), Better::Higher) if two.value > one.value => ("2 threads", two),
        (Ok(one), Ok(two), Better::Lower) if two.value < one.value => ("2 threads", two),
        (Ok(one), ..) => ("1 thread", one),
        (Err(_), Ok(two), _) => ("2 threads", two),
        (Err(error), Err(_), _) => return Err(error.context("the Rust peer failed")),
    };
    Ok(Line::new(work, unit, ours).against(format!("Rust, {threads}"), peer))
}

fn rate(sample: Sample) -> Figure {
    Figure { value: sample.per_second(), cpu: Some(sample.cpu_micros_each()) }
}

fn latency(sample: Sample) -> Figure {
    Figure { value: sample.millis_each(), cpu: Some(sample.cpu_micros_each()) }
}
