//! The work that a task's state calls for. Running it is all that recovery needs to do.

use std::sync::Arc;

use futures::{FutureExt, StreamExt, future::BoxFuture};

use super::{
    jobs,
    owners::{Owners, RETRY_PAUSE},
};
use crate::{
    ProposalId, Refusal, Stage, TaskId,
    decide::{Command, Rejection},
    ports::{RemoteReport, RemoteState, ToolError},
    prompt,
    task::{Phase, Task, size_of_item},
    toolbox::Access,
};

/// Names a piece of work. It is started when it becomes wanted, and dropped when it no longer is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Effect {
    Round(u32),
    Compaction { turn: u32, round: u32 },
    Deadline { turn: u32 },
    Read(String),
    Write(ProposalId),
    Brief { child: TaskId, roster: u32 },
    CancelSubTask(TaskId),
    Report { version: u64 },
    Delegate { exchange: usize },
    CancelRemote { exchange: usize },
}

pub(super) fn wanted(task: &Task) -> Vec<Effect> {
    let (turn, round) = (task.turns, task.rounds);
    let mut effects = match task.phase() {
        None => Vec::new(),
        Some(Phase::BetweenRounds) => vec![Effect::Deadline { turn }],
        Some(Phase::InRound) => vec![Effect::Deadline { turn }, Effect::Round(round)],
        Some(Phase::Compacting { .. }) => {
            vec![Effect::Deadline { turn }, Effect::Compaction { turn, round }]
        }
    };
    effects.extend(task.reads.iter().map(|read| Effect::Read(read.call_id.clone())));
    effects.extend(task.own_proposals(Stage::Running).map(|proposal| Effect::Write(proposal.id)));
    for sub_task in &task.sub_tasks {
        if sub_task.roster < task.roster {
            effects.push(Effect::Brief { child: sub_task.id, roster: task.roster });
        } else if task.ending.is_some() {
            effects.push(Effect::CancelSubTask(sub_task.id));
        }
    }
    effects.extend(task.unreported.map(|version| Effect::Report { version }));
    if let Some(remote) = task.remote.as_ref().filter(|_| task.has_remote_work()) {
        let exchange = remote.exchange();
        effects.push(match task.ending {
            Some(_) => Effect::CancelRemote { exchange },
            None => Effect::Delegate { exchange },
        });
    }
    effects
}

/// The work for an effect that the owner does not drive itself, ending in the command that reports it.
/// A write is dispatched only if it is `fresh`: started by the commit that has just been made.
pub(super) fn work(
    owners: &Arc<Owners>,
    task: &Task,
    effect: &Effect,
    fresh: bool,
) -> Option<BoxFuture<'static, Command>> {
    let (owners, setup) = (owners.clone(), owners.setup.clone());
    let access = Access::of(&setup, task);
    Some(match *effect {
        Effect::Round(_) | Effect::Deadline { .. } => return None,
        Effect::Compaction { .. } => {
            let Some(Phase::Compacting { items }) = task.phase() else { return None };
            let half_window = setup.settings.quarter_window().saturating_mul(2);
            let dropped =
                task.memory.history.items()[..items].iter().map(size_of_item).sum::<usize>();
            let conversation =
                prompt::to_summarise(task, items, half_window.min(dropped * 2 + 16_000));
            let request = prompt::summary_request(&setup, task, &conversation);
            let payer = task.payer.clone();
            async move {
                Command::Summarised(jobs::summarise(&setup, &payer, request, &conversation).await)
            }
            .boxed()
        }
        Effect::Read(ref call_id) => {
            let read = task.reads.iter().find(|read| read.call_id == *call_id)?.clone();
            let audience = task.details.audience();
            async move {
                let found = jobs::read(&setup, access, &read, &audience).await;
                Command::ReadEnded { call_id: read.call_id.clone(), found }
            }
            .boxed()
        }
        Effect::Write(id) => {
            let proposal = task.proposals.iter().find(|proposal| proposal.id == id)?.clone();
            async move {
                let outcome = match fresh {
                    true => jobs::write(&setup, access, &proposal).await,
                    false => Err(ToolError::Interrupted("the agent stopped while it ran".into())),
                };
                Command::WriteEnded { id, outcome }
            }
            .boxed()
        }
        Effect::Brief { child, roster } => {
            let brief = task.brief(task.sub_tasks.iter().find(|it| it.id == child)?);
            async move {
                let _ = insist(&owners, child, || Command::Brief(brief.clone())).await;
                Command::Briefed { id: child, roster }
            }
            .boxed()
        }
        // The sub-task's own report ends the wait, unless it has been purged.
        Effect::CancelSubTask(child) => async move {
            match insist(&owners, child, || Command::Cancel(None)).await {
                Err(Refusal::NotFound) => Command::SubTaskLost(child),
                _ => Command::Wake,
            }
        }
        .boxed(),
        Effect::Report { version } => {
            let (parent, report) = (task.details.parent?, Arc::new(task.snapshot(0)));
            async move {
                let _ = insist(&owners, parent, || Command::Report(report.clone())).await;
                Command::Reported { version }
            }
            .boxed()
        }
        Effect::Delegate { exchange } => delegate(owners, task, exchange)?,
        Effect::CancelRemote { exchange } => {
            let remote = task.remote.as_ref()?;
            let (agent, remote_task) = (remote.agent.clone(), remote.task.clone());
            async move {
                if let Some((agents, id)) = setup.ports.agents.as_ref().zip(remote_task.as_ref()) {
                    agents.cancel(&agent, id).await;
                }
                Command::RemoteReport {
                    exchange,
                    report: RemoteReport { remote_task, state: RemoteState::Canceled },
                }
            }
            .boxed()
        }
    })
}

fn delegate(
    owners: Arc<Owners>,
    task: &Task,
    exchange: usize,
) -> Option<BoxFuture<'static, Command>> {
    let (id, remote) = (task.id, task.remote.as_ref()?);
    let agents = owners.setup.ports.agents.as_ref();
    let reports = agents.map(|agents| agents.delegate(&remote.agent, remote.delegation()));
    let follow = async move {
        if let Some(mut reports) = reports {
            while let Some(report) = reports.next().await {
                let _ = insist(&owners, id, || Command::RemoteReport {
                    exchange,
                    report: report.clone(),
                })
                .await;
            }
        }
        // After a final report this one changes nothing.
        let state = RemoteState::Failed { cause: "it can no longer be reached".into() };
        Command::RemoteReport { exchange, report: RemoteReport { remote_task: None, state } }
    };
    Some(follow.boxed())
}

/// Gives a command to a task, again and again while the store is away.
async fn insist(
    owners: &Arc<Owners>,
    task: TaskId,
    command: impl Fn() -> Command,
) -> Result<(), Refusal> {
    loop {
        match owners.execute(task, command()).await {
            Err(Rejection::Refused(Refusal::Store(_) | Refusal::Stopping)) => {
                tokio::time::sleep(RETRY_PAUSE).await
            }
            Err(Rejection::Refused(refusal)) => return Err(refusal),
            _ => return Ok(()),
        }
    }
}
