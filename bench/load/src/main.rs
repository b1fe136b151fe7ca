//! The benchmark: runs the chosen rows one after another and prints a Markdown table.
//!
//! `cargo xtask bench` builds everything and then runs
//! `load HARNESS PROBE_RESULTS [--quick] [ROW...]`. It needs Linux, for its CPU and memory figures.

mod a2a;
mod http;
mod measure;
mod probes;
mod provider;
mod report;
mod rows;
mod server;
mod wire;

use std::{path::PathBuf, process::ExitCode, time::Duration};

use anyhow::{Context, Result, bail};
use nix::sys::resource::{Resource, getrlimit, setrlimit};

/// A row that takes this long has hung.
const ROW_TIMEOUT: Duration = Duration::from_secs(300);

pub struct Bench {
    pub harness: PathBuf,
    /// Small sizes and short runs, which show that the rows work and nothing about speed.
    pub quick: bool,
}

impl Bench {
    /// A size, or a tenth of it in a quick run.
    pub fn size(&self, full: usize) -> usize {
        if self.quick { full.div_ceil(10) } else { full }
    }

    /// How long a load is kept up.
    pub fn period(&self) -> Duration {
        Duration::from_millis(self.size(3000) as u64)
    }
}

// One thread, so that the client takes at most one core from the server.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode> {
    let mut args = std::env::args().skip(1);
    let (Some(harness), Some(probe_results)) = (args.next(), args.next()) else {
        bail!("run this through `cargo xtask bench`");
    };
    let (flags, names): (Vec<_>, Vec<_>) = args.partition(|arg| arg == "--quick");
    let bench = Bench { harness: harness.into(), quick: !flags.is_empty() };
    let (_, most_files) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most_files, most_files)?;

    let mut lines = Vec::new();
    let mut failures = Vec::new();
    for name in &names {
        eprintln!("Running {name}");
        let result = tokio::time::timeout(ROW_TIMEOUT, rows::run(name, &bench)).await;
        match result.context("it hung").flatten() {
            Ok(more) => lines.extend(more),
            Err(error) => failures.push(format!("**{name}** failed: {error:#}")),
        }
    }
    lines.extend(probes::read(&std::fs::read_to_string(probe_results)?)?);

    report::print(&bench, &lines)?;
    failures.iter().for_each(|failure| println!("\n{failure}"));
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
