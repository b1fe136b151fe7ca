//! Comparing what people were told with what the store and the ledger hold at the end.

use std::{collections::BTreeSet, fs};

use anyhow::{Result, ensure};
use protocol::{ListTasksRequest, Task};

use crate::{
    card::Card,
    conversation::{Record, has_ended, sub_tasks},
    fleet::Fleet,
    tally::{Tally, Violation::*},
    watcher::View,
};

const COMMITTED: &str = "writes: committed";
const COMPARED: &str = "watchers: followed to the end, and compared";

pub(crate) async fn run(fleet: &Fleet, records: &[Record]) -> Result<()> {
    let (tally, ledger) =
        (&fleet.tally, fs::read_to_string(fleet.file("ledger")).unwrap_or_default());
    let ledger: Vec<_> = ledger.lines().collect();
    let mut tasks = records.len();
    for record in records {
        tally.count("tasks");
        match fleet.insist(async |client| client.get(&record.task, None).await).await {
            Ok(task) => {
                tasks += sub_tasks(&task).len();
                endings(tally, &task);
                messages(tally, record, &task);
                writes(tally, record, &task, &ledger);
                watchers(tally, record, &task);
            }
            Err(error) => tally.report(MessageLost, format!("{}: {error}", record.task)),
        }
    }
    let listed =
        fleet.insist(async |client| client.list(ListTasksRequest::default()).await).await?;
    if usize::try_from(listed.total_size) != Ok(tasks) {
        let counts = format!("there are {} tasks, and should be {tasks}", listed.total_size);
        tally.report(MessageRepeated, counts);
    }
    for index in 0..fleet.nodes.len() {
        let log = fs::read_to_string(fleet.file(&format!("node-{index}.log")))?;
        for line in log.lines().filter(|line| line.contains("panicked")) {
            tally.report(Misbehaved, line.into());
        }
    }
    ensure!(tally.has(COMMITTED) && tally.has(COMPARED), "too little happened to judge by");
    Ok(())
}

fn messages(tally: &Tally, record: &Record, task: &Task) {
    for id in &record.acknowledged {
        tally.count("messages acknowledged");
        match task.history.iter().filter(|message| message.message_id == *id).count() {
            1 => {}
            0 => tally.report(MessageLost, format!("{}: {id}", task.id)),
            _ => tally.report(MessageRepeated, format!("{}: {id}", task.id)),
        }
    }
}

fn endings(tally: &Tally, task: &Task) {
    for sub_task in sub_tasks(task) {
        tally.count("tasks: sub-tasks");
        if !has_ended(sub_task) {
            tally.report(TaskStuck, format!("{}: {sub_task:?} has not ended", task.id));
        }
    }
    if !task.status.state.is_terminal() {
        tally.report(TaskStuck, format!("{}: it is {}", task.id, task.status.state.label()));
    }
}

fn writes(tally: &Tally, record: &Record, task: &Task, ledger: &[&str]) {
    for write in &record.writes {
        let runs = ledger.iter().filter(|line| **line == write.key).count();
        let cards = Card::all_for(task, &write.key);
        let status = cards.first().map_or("without a card", Card::status);
        tally.count(format!("writes: {status}"));
        let violation = match (write.confirmations, runs, status) {
            (2.., ..) | (_, 2.., _) => WriteRepeated,
            (0, 1, _) => WriteUnconfirmed,
            (0, 0, "dismissed") | (1, 1, "committed") | (1, _, "unknown") | (1, 0, "failed") => {
                continue;
            }
            _ => WriteMisreported,
        };
        let confirmed = format!("was confirmed {} times", write.confirmations);
        tally.report(
            violation,
            format!("{}: {} {confirmed}, ran {runs} times and is {status}", task.id, write.key),
        );
    }
}

fn watchers(tally: &Tally, record: &Record, task: &Task) {
    let truth = View::of(task);
    let disagree = |what: String| tally.report(WatcherDisagreed, format!("{}: {what}", task.id));
    for watcher in &record.watchers {
        if watcher.view.state.is_terminal() {
            tally.count(COMPARED);
            if watcher.view != truth {
                disagree(format!(
                    "{:.300} is not {:.300}",
                    format!("{:?}", watcher.view),
                    format!("{truth:?}")
                ));
            }
        }
        for id in watcher.messages.difference(&truth.messages) {
            disagree(format!("message {id} was shown and is gone"));
        }
        let changed = watcher
            .finished_replies
            .iter()
            .filter(|(id, text)| truth.replies.get(id).map_or("", String::as_str) != text);
        for id in changed.map(|(id, _)| id).chain(&watcher.garbled).collect::<BTreeSet<_>>() {
            disagree(format!("{id} was garbled, or changed after its last chunk"));
        }
    }
}
