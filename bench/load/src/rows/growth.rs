//! Costs that must not grow with the length of a reply, of a task, or of the store.

use std::time::Instant;

use anyhow::{Result, ensure};
use futures::future::try_join_all;

use super::{latency, streams, tasks};
use crate::{
    Bench,
    a2a::Page,
    measure::{Sample, median, millis, trials},
    report::Line,
    server::{SYNTHETIC, Server},
};

const RESTARTS: usize = 11;

pub async fn long_reply(bench: &Bench) -> Result<Vec<Line>> {
    let at = async |count| {
        let server = Server::harness(bench, SYNTHETIC).await?;
        anyhow::Ok((count, streams::replies(bench, &server, count).await?.cpu_micros_each()))
    };
    let sizes = [at(bench.size(2000)).await?, at(bench.size(20_000)).await?];
    Ok(vec![Line::growth("Server CPU per token, by tokens in the reply", "µs", sizes)])
}

pub async fn long_task(bench: &Bench) -> Result<Vec<Line>> {
    let at = async |turns: usize| {
        let mut server = Server::harness(bench, SYNTHETIC).await?;
        // Several tasks, so that the timed turns hardly lengthen any of them.
        let each = server.connections(8).await?.into_iter().map(async |mut connection| {
            let task = connection.new_task().await?;
            trials(turns - 1, async || connection.turn(1, Some(&task)).await).await.map(|_| task)
        });
        let tasks = try_join_all(each).await?;

        let mut connection = server.connect().await?;
        let more_turns = async {
            for task in tasks.iter().cycle().take(tasks.len() * bench.size(20)) {
                connection.turn(1, Some(task)).await?;
            }
            Ok(tasks.len() * bench.size(20))
        };
        let turn = latency(Sample::of(&server, more_turns).await?);

        let mut opens = Vec::new();
        for _ in 0..bench.size(RESTARTS) {
            server.restart().await?;
            for (task, mut connection) in tasks.iter().zip(server.connections(tasks.len()).await?) {
                let began = Instant::now();
                connection.watch(task).await?;
                opens.push(millis(began.elapsed()));
            }
        }
        anyhow::Ok(((turns, turn), (turns, median(opens))))
    };
    let (small, large) = (at(bench.size(100)).await?, at(bench.size(1000)).await?);
    Ok(vec![
        Line::growth("A turn, by turns of history", "ms", [small.0, large.0]),
        Line::growth("Opening a task after a restart, by turns", "ms", [small.1, large.1]),
    ])
}

pub async fn many_tasks(bench: &Bench) -> Result<Vec<Line>> {
    let at = async |count: usize| {
        let mut server = Server::harness(bench, SYNTHETIC).await?;
        tasks::store(&server, count).await?;

        let restart = async || server.restart().await.map(|()| millis(server.start_time));
        let start = median(trials(bench.size(RESTARTS), restart).await?);
        let pages = Sample::of_load(&server, 1, bench.period(), async |connection| {
            let page: Page = connection.call("ListTasks", r#"{"pageSize":50}"#).await?;
            let found = (page.tasks.len(), page.total_size);
            ensure!(found == (50, count), "expected 50 of {count} tasks, not {found:?}");
            Ok(1)
        });
        anyhow::Ok(((count, latency(pages.await?)), (count, start)))
    };
    let small = bench.size(bench.size(10_000));
    let (small, large) = (at(small).await?, at(small * 10).await?);
    Ok(vec![
        Line::growth("A page of ListTasks, by stored tasks", "ms", [small.0, large.0]),
        Line::growth("Start-up, by stored tasks", "ms", [small.1, large.1]),
    ])
}
