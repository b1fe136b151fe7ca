//! What the rows share that set a size against a tenth of it.

use anyhow::Result;
use scratch_postgres::Postgres;

use super::latency;
use crate::{
    Bench,
    http::Connection,
    measure::Sample,
    report::{Figure, Line},
    server::{Server, bench_folder},
};

/// The `[mcp]` section of `bench/js/tools.mjs`, with `ledger__rows` and so many `others`.
pub fn ledger(others: usize) -> String {
    let script = bench_folder().join("js/tools.mjs");
    format!("[mcp.ledger]\ncommand = 'node'\nargs = ['{}', '{others}']\n", script.display())
}

/// Measures `at` a tenth of `size`, and then at all of it.
pub async fn up_to<T>(
    size: usize,
    mut at: impl AsyncFnMut(usize) -> Result<T>,
) -> Result<[(usize, T); 2]> {
    Ok([(size / 10, at(size / 10).await?), (size, at(size).await?)])
}

/// A line for each work and unit, from a figure for each at both sizes.
pub fn growths<const N: usize>(
    works: [(&str, &str); N],
    sizes: [(usize, [Figure; N]); 2],
) -> [Line; N] {
    std::array::from_fn(|index| {
        let (work, unit) = works[index];
        Line::growth(work, unit, sizes.map(|(size, figures)| (size, figures[index])))
    })
}

/// The lines on SQLite, and then on PostgreSQL. `measure` is given a `[store]` section.
pub async fn on_both_stores<L: IntoIterator<Item = Line>>(
    measure: impl AsyncFn(&str) -> Result<L>,
) -> Result<Vec<Line>> {
    let sqlite = measure("").await?;
    let postgres = Postgres::start()?;
    let others = measure(&format!("[store]\nurl = '{}'\n", postgres.url("postgres"))).await?;
    Ok(sqlite.into_iter().chain(others.into_iter().map(|line| line.on("PostgreSQL"))).collect())
}

/// The milliseconds that `work` takes, from a short load on one connection.
pub async fn briefly(
    bench: &Bench,
    server: &Server,
    work: impl AsyncFn(&mut Connection) -> Result<()>,
) -> Result<Figure> {
    let once = async |connection: &mut Connection| work(connection).await.map(|()| 1);
    Sample::of_load(server, 1, bench.period() / 5, once).await.map(latency)
}

/// Milliseconds for a piece of work, as microseconds for each of its `units`.
pub fn per(units: usize, whole: Figure) -> Figure {
    Figure { value: whole.value * 1e3 / units as f64, cpu: whole.cpu.map(|cpu| cpu / units as f64) }
}

/// Takes a task of `turns` turns to `size`, and gives the milliseconds of a turn among the last.
pub async fn lengthen(
    server: &Server,
    turns: &mut usize,
    size: usize,
    mut turn: impl AsyncFnMut(&mut Connection) -> Result<()>,
) -> Result<Figure> {
    let mut connection = server.connect().await?;
    let mut run_to = async |end: usize| {
        let count = end - std::mem::replace(turns, end);
        for _ in 0..count {
            turn(&mut connection).await?;
        }
        Ok(count)
    };
    // Enough turns to take in their share of the checkpoints.
    run_to(size - (size / 2).min(200)).await?;
    Sample::of(server, run_to(size)).await.map(latency)
}
