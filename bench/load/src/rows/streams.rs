//! Streamed chunks: one stream at full speed, many at a model's pace, and many readers of one.

use std::time::Instant;

use anyhow::Result;
use futures::future::try_join_all;

use super::{Better, beside_rust, rate};
use crate::{
    Bench,
    measure::Sample,
    report::{
        Line,
        Target::{AtLeast, AtMost},
        number,
    },
    server::Server,
};

pub async fn one_stream(bench: &Bench) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for (count, must, goal) in [(200, 4.0, 10.0), (2000, 20.0, 50.0)] {
        let count = bench.size(count);
        let measure = async |server: &Server| replies(bench, server, count).await.map(rate);
        let work = format!("One stream, N={}", number(count as f64));
        let line = beside_rust(bench, &work, ("chunks/s", Better::Higher), measure).await?;
        lines.push(line.must(AtLeast(must)).goal(AtLeast(goal)));
    }
    Ok(lines)
}

/// New tasks one after another, each with a streamed reply of `count` chunks.
pub async fn replies(bench: &Bench, server: &Server, count: usize) -> Result<Sample> {
    Sample::of_load(server, 1, bench.period(), async |c| c.turn(count, None).await.map(|()| count))
        .await
}

pub async fn paced(bench: &Bench) -> Result<Vec<Line>> {
    let (streams, count) = (bench.size(500), bench.size(200));
    let measure = async |server: &Server| {
        let mut connections = server.connections(streams).await?;
        let each = connections.iter_mut().enumerate().map(async |(index, connection)| {
            // Real streams are not in step, and ones in step would share their wake-ups.
            tokio::time::sleep(std::time::Duration::from_millis(index as u64)).await;
            connection.reply(&format!("{count}@50"), None, count).await
        });
        let all = async { try_join_all(each).await.map(|_| streams * count) };
        Ok(Sample::of(server, all).await?.cpu_micros_each().into())
    };
    let work = format!("{streams} streams at 50 chunks/s, N={count}, server CPU per chunk");
    let line = beside_rust(bench, &work, ("µs", Better::Lower), measure).await?;
    Ok(vec![line.must(AtMost(0.5)).goal(AtMost(0.25))])
}

pub async fn watchers(bench: &Bench) -> Result<Vec<Line>> {
    let (watchers, count) = (bench.size(200), bench.size(500));
    let measure = async |server: &Server| {
        broadcast(server, watchers, count).await?;
        let (mut samples, began) = (Vec::new(), Instant::now());
        while began.elapsed() < bench.period() {
            samples.push(broadcast(server, watchers, count).await?);
        }
        Ok(rate(samples.into_iter().sum()))
    };
    let work = format!("{watchers} watchers on one task, N={count}");
    let line = beside_rust(bench, &work, ("deliveries/s", Better::Higher), measure).await?;
    Ok(vec![line.must(AtLeast(2.0)).goal(AtLeast(5.0))])
}

/// From a send until every watcher has every chunk. Subscribing is not timed.
async fn broadcast(server: &Server, watchers: usize, count: usize) -> Result<Sample> {
    let mut sender = server.connect().await?;
    let task = sender.new_task().await?;
    let mut streams = Vec::new();
    for _ in 0..watchers {
        streams.push(server.connect().await?.watch(&task).await?);
    }
    let deliver = async {
        let watch = try_join_all(streams.iter_mut().map(|events| events.chunks(count)));
        tokio::try_join!(sender.turn(count, Some(&task)), watch).map(|_| watchers * count)
    };
    Sample::of(server, deliver).await
}
