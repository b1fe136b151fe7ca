//! The faults, dealt from a shuffled deck so that a short run has every kind. They overlap.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use fastrand::Rng;
use futures::{FutureExt, StreamExt, future::LocalBoxFuture, stream::FuturesUnordered};
use nix::sys::signal::Signal;
use tokio::{sync::mpsc, task::spawn_blocking, time::sleep};

use crate::{
    conversation::{Conversation, Record},
    fleet::Fleet,
};

#[derive(Clone, Copy)]
enum Fault {
    Kill,
    Terminate,
    Pause,
    PausePastLease,
    CrashDatabase,
    StallReader,
}

use Fault::*;

const ON_A_FILE: &[Fault] = &[Kill, Kill, Kill, Terminate, Pause, StallReader];
const ON_A_DATABASE: &[Fault] = &[
    Kill,
    Kill,
    Kill,
    Terminate,
    Pause,
    PausePastLease,
    PausePastLease,
    CrashDatabase,
    StallReader,
];

/// A fault under way. One with a stalled reader is a conversation too.
type Ongoing<'a> = LocalBoxFuture<'a, Result<Option<Record>>>;

/// Resolves when the last fault is over, and every process runs again.
pub(crate) async fn cause(fleet: &Arc<Fleet>, count: usize, mut rng: Rng) -> Result<Vec<Record>> {
    let (begun, mut ongoing) = mpsc::unbounded_channel();
    let deal = async move {
        let mut deck = Vec::new();
        for _ in 0..count {
            if deck.is_empty() {
                deck.extend(if fleet.database.is_some() { ON_A_DATABASE } else { ON_A_FILE });
                rng.shuffle(&mut deck);
            }
            if let Some(fault) = deck.pop() {
                let _ = begun.send(begin(fleet, fault, rng.fork()).await);
            }
        }
        Ok(())
    };
    let finish = async {
        let (mut running, mut records) = (FuturesUnordered::<Ongoing>::new(), Vec::new());
        loop {
            tokio::select! {
                Some(fault) = ongoing.recv() => running.push(fault),
                Some(record) = running.next() => records.extend(record?),
                else => return anyhow::Ok(records),
            }
        }
    };
    Ok(tokio::try_join!(deal, finish)?.1)
}

/// Waits until the victim is well and has had some time to take on work.
async fn begin(fleet: &Fleet, fault: Fault, mut rng: Rng) -> Ongoing<'_> {
    let mut node = fleet.nodes[rng.usize(..fleet.nodes.len())].clone().lock_owned().await;
    sleep(Duration::from_millis(rng.u64(200..1_500))).await;
    fleet.tally.count(match fault {
        Kill => "faults: kill -9",
        Terminate => "faults: SIGTERM",
        Pause => "faults: SIGSTOP, briefly",
        PausePastLease => "faults: SIGSTOP, past the lease",
        CrashDatabase => "faults: database crash",
        StallReader => "faults: stalled reader",
    });
    let length = Duration::from_millis(match fault {
        Kill | Terminate => rng.u64(..500),
        PausePastLease => rng.u64(6_000..10_000),
        _ => rng.u64(200..2_000),
    });
    match fault {
        Kill | Terminate => async move {
            let signal = if matches!(fault, Kill) { Signal::SIGKILL } else { Signal::SIGTERM };
            fleet.end(&mut node, signal).await?;
            sleep(length).await;
            fleet.launch(&mut node).await.map(|()| None)
        }
        .boxed_local(),
        Pause | PausePastLease => async move {
            node.signal(Signal::SIGSTOP)?;
            sleep(length).await;
            node.signal(Signal::SIGCONT).map(|()| None)
        }
        .boxed_local(),
        CrashDatabase => async move {
            let Some(database) = fleet.database.clone() else { return Ok(None) };
            let mut database = database.lock_owned().await;
            spawn_blocking(move || {
                database.crash()?;
                std::thread::sleep(length);
                database.resume().map(|()| None)
            })
            .await?
        }
        .boxed_local(),
        StallReader => Conversation::new(fleet, rng).flood().map(|it| Ok(Some(it))).boxed_local(),
    }
}
