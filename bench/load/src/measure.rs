//! Ways to time work, with the server's CPU beside the clock.

use std::{
    fs::File,
    io::Write,
    iter::Sum,
    time::{Duration, Instant},
};

use anyhow::Result;
use futures::future::try_join_all;
use tempfile::TempDir;

use crate::{
    http::Connection,
    server::{Server, scratch},
};

#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub units: usize,
    pub elapsed: Duration,
    pub cpu: Duration,
}

impl Sample {
    /// Times `work`, which returns how many units it did.
    pub async fn of(server: &Server, work: impl Future<Output = Result<usize>>) -> Result<Self> {
        let (cpu, began) = (server.cpu()?, Instant::now());
        let units = work.await?;
        Ok(Self { units, elapsed: began.elapsed(), cpu: server.cpu()? - cpu })
    }

    /// Repeats `work` on each of `connections` for `period`, after a third of that to warm up.
    pub async fn of_load(
        server: &Server,
        connections: usize,
        period: Duration,
        work: impl AsyncFn(&mut Connection) -> Result<usize>,
    ) -> Result<Self> {
        let mut connections = server.connections(connections).await?;
        let mut run = async |period| {
            let end = Instant::now() + period;
            let each = connections.iter_mut().map(async |connection| {
                let mut units = work(connection).await?;
                while Instant::now() < end {
                    units += work(connection).await?;
                }
                anyhow::Ok(units)
            });
            Ok(try_join_all(each).await?.into_iter().sum())
        };
        run(period / 3).await?;
        Self::of(server, run(period)).await
    }

    pub fn per_second(&self) -> f64 {
        self.units as f64 / self.elapsed.as_secs_f64()
    }

    pub fn millis_each(&self) -> f64 {
        millis(self.elapsed) / self.units as f64
    }

    pub fn cpu_micros_each(&self) -> f64 {
        self.cpu.as_secs_f64() * 1e6 / self.units as f64
    }
}

impl Sum for Sample {
    fn sum<I: Iterator<Item = Self>>(samples: I) -> Self {
        samples.fold(Self::default(), |sum, sample| Self {
            units: sum.units + sample.units,
            elapsed: sum.elapsed + sample.elapsed,
            cpu: sum.cpu + sample.cpu,
        })
    }
}

pub fn millis(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

/// Runs `trial` `count` times, one after another.
pub async fn trials<T>(count: usize, mut trial: impl AsyncFnMut() -> Result<T>) -> Result<Vec<T>> {
    let mut results = Vec::new();
    for _ in 0..count {
        results.push(trial().await?);
    }
    Ok(results)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// A file on the servers' disk, to time that disk with.
pub struct Disk {
    file: File,
    _folder: TempDir,
}

impl Disk {
    pub fn new() -> Result<Self> {
        let folder = scratch()?;
        Ok(Self { file: File::create(folder.path().join("fsync"))?, _folder: folder })
    }

    /// What it takes to append a page and make it durable.
    pub fn fsync_millis(&mut self) -> Result<f64> {
        let began = Instant::now();
        self.file.write_all(&[1; 4096])?;
        self.file.sync_data()?;
        Ok(millis(began.elapsed()))
    }
}
