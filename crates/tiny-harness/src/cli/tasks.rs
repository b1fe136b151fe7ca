//! `tasks`: the operator's view of the store.

use std::{collections::HashMap, process::ExitCode};

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::Timestamp;
use kernel::{
    Batch, Body, Entry, Period, Proposal, Snapshot, State, TaskId, clip,
    ports::{Query, Store},
    records,
};
use serde_json::{Value, json};

use super::{local, period, print, print_json, remark};
use crate::Config;

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// List tasks, newest first
    List {
        /// Only this participant's
        #[arg(long, value_name = "ID")]
        participant: Option<String>,
        /// Only those in this state
        #[arg(long, value_parser = state())]
        state: Option<State>,
        /// How many to list
        #[arg(long, default_value_t = 50)]
        limit: usize,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a task's transcript
    Show { task: TaskId },
    /// Print a task's whole log as JSON, with who confirmed what and when
    Export { task: TaskId },
    /// Remove tasks and their sub-tasks for good
    #[group(required = true, multiple = false)]
    Purge {
        /// The tasks to remove
        #[arg(value_name = "TASK")]
        tasks: Vec<TaskId>,
        /// Remove every task that has been still for this long, such as 30d
        #[arg(long, value_name = "PERIOD", value_parser = period)]
        older_than: Option<Period>,
    },
}

/// The log can be long, so it is written as it is and never becomes a [`Value`].
#[derive(serde::Serialize)]
struct Export {
    #[serde(flatten)]
    summary: Value,
    log: Vec<Batch>,
}

fn state() -> impl TypedValueParser<Value = State> {
    let named = |name: String| State::ALL.into_iter().find(|state| state.name() == name);
    PossibleValuesParser::new(State::ALL.map(State::name))
        .try_map(move |name| named(name).ok_or("unknown state"))
}

pub(super) async fn run(config: &Config, command: &Command) -> Result<ExitCode> {
    let store = &*config.open_store().await?;
    let read =
        async |task| records::task(store, task).await.with_context(|| format!("task {task}"));
    match command {
        Command::List { participant, state, limit, json } => {
            let (participant, states) =
                (participant.as_deref().map(Into::into), state.map(|state| vec![state]));
            list(store, &Query { participant, states, limit: *limit, ..Query::default() }, *json)
                .await?;
        }
        Command::Show { task } => show(&read(*task).await?)?,
        Command::Export { task } => {
            let snapshot = read(*task).await?;
            let log = records::log(store, *task).await?;
            let summary = json!({
                "id": task,
                "context": snapshot.context,
                "state": snapshot.status.state.name(),
                "details": snapshot.details,
                "proposals": snapshot.proposals.iter().map(|it| audit(it)).collect::<Vec<_>>(),
            });
            print_json(&Export { summary, log })?;
        }
        Command::Purge { tasks, older_than } => {
            let mut purged = 0;
            if let Some(period) = older_than {
                purged +=
                    records::purge_older(store, Timestamp::now().saturating_sub(period.0)?).await?;
            }
            for task in tasks {
                purged +=
                    records::purge(store, *task).await.with_context(|| format!("task {task}"))?;
            }
            print(format!("Removed {purged} task{}.", if purged == 1 { "" } else { "s" }))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn list(store: &dyn Store, query: &Query, as_json: bool) -> Result<()> {
    let page = store.list(query).await?;
    if as_json {
        let rows = page.tasks.iter().map(|it| {
            json!({ "id": it.task, "context": it.context, "state": it.state.name(), "updated": it.updated, "details": it.details })
        });
        return print_json(&rows.collect::<Vec<_>>());
    }
    for listing in &page.tasks {
        let creator = listing.details.participants.first().map_or("", |it| it.id.as_str());
        let (creator, name) = (clip(creator, 15), clip(&listing.details.name, 50));
        print(format!(
            "{}  {}  {:21}  {creator:16}  {name}",
            listing.task,
            local(listing.updated),
            listing.state
        ))?;
    }
    if page.total == 0 {
        remark("There are no tasks.");
    } else if page.total > page.tasks.len() as u64 {
        remark(format!(
            "These are the newest {} of {}; raise --limit for more.",
            page.tasks.len(),
            page.total
        ));
    }
    Ok(())
}

fn show(task: &Snapshot) -> Result<()> {
    let people: Vec<_> = task
        .details
        .participants
        .iter()
        .map(|it| format!("{} ({})", it.id, it.role.name()))
        .collect();
    print(format!(
        "{}\n{} since {}, with {}",
        task.details.name,
        task.status.state,
        local(task.status.at),
        people.join(", ")
    ))?;
    let proposals: HashMap<_, _> = task.proposals.iter().map(|it| (it.surface_id(), it)).collect();
    for entry in &task.entries {
        let (who, what) = match entry {
            Entry::Reply { text, .. } => ("agent".into(), text.to_string()),
            Entry::Message(message) => match &message.body {
                Body::Text { from, text } => (from.to_string(), text.to_string()),
                Body::Action { from, action, .. } => {
                    (from.to_string(), format!("pressed {}", action.name))
                }
                Body::Notice { text, .. } => ("notice".into(), text.to_string()),
                Body::Answer { .. } => continue,
            },
            Entry::Card(card) => match proposals.get(card.id()) {
                Some(proposal) => {
                    ("proposal".into(), serde_json::to_string_pretty(&audit(proposal))?)
                }
                None => (
                    "card".into(),
                    tui_cards::preview::print(
                        &serde_json::to_string(&card.to_messages())?,
                        Some(76),
                    )?,
                ),
            },
        };
        // Indented, so that no text can pass for the start of another entry.
        print(format!("\n{who}:\n  {}", what.trim_end().replace('\n', "\n  ")))?;
    }
    Ok(())
}

fn audit(proposal: &Proposal) -> Value {
    let (by, at) = proposal.answered.clone().unzip();
    json!({
        "id": proposal.id,
        "tool": proposal.tool,
        "arguments": proposal.arguments,
        "status": proposal.stage.status(),
        "answered_by": by,
        "answered_at": at,
        "reference": proposal.reference,
    })
}
