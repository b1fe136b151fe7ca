//! Real servers under load and faults, and then an audit of what they kept.

mod audit;
mod card;
mod conversation;
mod faults;
mod fleet;
mod ledger;
mod tally;
mod watcher;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use anyhow::{Result, bail};
use clap::{Parser, ValueEnum};
use fastrand::Rng;
use futures::future::join_all;

use crate::{conversation::Conversation, fleet::Fleet};

/// How many people talk to the agent at once.
const PEOPLE: usize = 8;

#[derive(Parser)]
#[command(bin_name = "cargo xtask chaos")]
struct Args {
    /// How many faults to cause on each store
    #[arg(long, default_value_t = 120)]
    faults: usize,
    /// Fixes the faults and what people say, but not how they interleave [default: random]
    #[arg(long)]
    seed: Option<u64>,
    /// Only this store
    #[arg(long)]
    store: Option<Store>,
    /// The binary to test
    #[arg(long, env = "TINY_HARNESS")]
    binary: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Store {
    Sqlite,
    Postgres,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode> {
    if let Some(file) = std::env::var_os(ledger::FILE_VARIABLE) {
        return ledger::serve(file.into()).await.map(|()| ExitCode::SUCCESS);
    }
    let args = Args::parse();
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let stores =
        [(Store::Sqlite, "SQLite, one server"), (Store::Postgres, "PostgreSQL, three nodes")];
    let mut violations = 0;
    for (store, title) in
        stores.into_iter().filter(|(it, _)| args.store.is_none_or(|only| only == *it))
    {
        println!("\n{title}, seed {seed}");
        let fleet = Arc::new(Fleet::start(&args.binary, store).await?);
        let outcome = tokio::select! {
            outcome = run(&fleet, args.faults, Rng::with_seed(seed)) => outcome,
            _ = tokio::signal::ctrl_c() => bail!("interrupted"),
        };
        violations += fleet.tally.print();
        if violations > 0 || outcome.is_err() {
            println!("The nodes' logs are in {}", fleet.keep_files().display());
        }
        outcome?;
    }
    Ok(if violations == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn run(fleet: &Arc<Fleet>, faults: usize, mut rng: Rng) -> Result<()> {
    let (storm, is_over) = tokio::sync::watch::channel(false);
    let people =
        (0..PEOPLE).map(|_| rng.fork()).collect::<Vec<_>>().into_iter().map(async |mut rng| {
            let mut records = Vec::new();
            while !*is_over.borrow() {
                records.push(Conversation::new(fleet, rng.fork()).chat().await);
            }
            records
        });
    let faults = async {
        let records = faults::cause(fleet, faults, rng).await;
        storm.send_replace(true);
        records
    };
    let (records, of_stalled_readers) = tokio::join!(join_all(people), faults);
    let records: Vec<_> = records.into_iter().flatten().chain(of_stalled_readers?).collect();
    audit::run(fleet, &records).await
}
