//! Memory, and what a server costs before it has any work.

use anyhow::Result;

use super::{Better, beside_rust};
use crate::{
    Bench,
    measure::{median, millis, trials},
    report::{
        Line,
        Target::{AtMost, Within},
        number,
    },
    server::{SYNTHETIC, Server},
};

/// The Python package needs its own Python and a Temporal server, so its figures are constants.
const PYTHON: &str = "Python tiny-harness 0.9.0 (recorded earlier, not run)";
const PYTHON_START_CPU_MILLIS: f64 = 5000.0;
const PYTHON_IDLE_MEGABYTES: f64 = 397.0;

pub async fn open_streams(bench: &Bench) -> Result<Vec<Line>> {
    let tasks = bench.size(2000);
    let mut lines = Vec::new();
    for (state, is_working) in [("parked", false), ("working", true)] {
        let measure = async |server: &Server| {
            let open = async || {
                let mut connection = server.connect().await?;
                if is_working {
                    let mut events = connection.stream("300@1", None).await?;
                    return events.chunk(0).await.map(|()| events);
                }
                let task = connection.new_task().await?;
                connection.watch(&task).await
            };
            let _streams = trials(tasks, open).await?;
            Ok(server.megabytes()?.into())
        };
        let work =
            format!("Memory, {} {state} tasks with an open stream each", number(tasks as f64));
        let line = beside_rust(bench, &work, ("MB", Better::Lower), measure).await?;
        lines.push(line.must(AtMost(1.0)).goal(AtMost(0.5)));
    }
    Ok(lines)
}

pub async fn start_and_idle(bench: &Bench) -> Result<Vec<Line>> {
    let start = async || {
        let server = Server::harness(bench, SYNTHETIC).await?;
        Ok((millis(server.start_time), millis(server.cpu()?)))
    };
    let (clock, cpu): (Vec<_>, Vec<_>) = trials(bench.size(11), start).await?.into_iter().unzip();

    let server = Server::harness(bench, SYNTHETIC).await?;
    tokio::time::sleep(bench.period() / 3).await;
    let before = server.cpu()?;
    tokio::time::sleep(bench.period()).await;
    let idle = millis(server.cpu()? - before) / bench.period().as_secs_f64();

    Ok(vec![
        Line::new("Start to first card, with a new store", "ms", median(clock)),
        Line::new("Start to first card, CPU", "ms", median(cpu))
            .against(PYTHON, PYTHON_START_CPU_MILLIS)
            .must(AtMost(1.0 / 50.0))
            .goal(AtMost(1.0 / 200.0)),
        Line::new("Idle memory", "MB", server.megabytes()?)
            .against(PYTHON, PYTHON_IDLE_MEGABYTES)
            .must(AtMost(1.0 / 10.0))
            .goal(AtMost(1.0 / 20.0)),
        Line::new("Idle CPU", "ms/s", idle).must(Within(1.0)),
    ])
}
