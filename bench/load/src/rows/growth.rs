//! Costs that must not grow with the length of a reply, of a task, or of the store.

use std::time::Instant;

use anyhow::{Result, ensure};
use futures::future::try_join_all;

use super::{
    latency,
    sizes::{growths, up_to},
    streams, tasks,
};
use crate::{
    Bench,
    a2a::Page,
    measure::{Sample, median, millis, trials},
    report::Line,
    server::{SYNTHETIC, Server},
};

const RESTARTS: usize = 11;

pub async fn long_reply(bench: &Bench) -> Result<Vec<Line>> {
    let sizes = up_to(bench.size(20_000), async |count| {
        let server = Server::harness(bench, SYNTHETIC).await?;
        Ok(streams::replies(bench, &server, count).await?.cpu_micros_each())
    });
    Ok(vec![Line::growth("Server CPU per token, by tokens in the reply", "µs", sizes.await?)])
}

pub async fn long_task(bench: &Bench) -> Result<Vec<Line>> {
    let sizes = up_to(bench.size(1000), async |turns| {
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
        Ok([turn, median(opens).into()])
    });
    let works =
        [("A turn, by turns of history", "ms"), ("Opening a task after a restart, by turns", "ms")];
    Ok(growths(works, sizes.await?).into())
}

pub async fn many_tasks(bench: &Bench) -> Result<Vec<Line>> {
    let sizes = up_to(bench.size(bench.size(100_000)), async |count| {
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
        Ok([latency(pages.await?), start.into()])
    });
    let works =
        [("A page of ListTasks, by stored tasks", "ms"), ("Start-up, by stored tasks", "ms")];
    Ok(growths(works, sizes.await?).into())
}
