//! Random conversations, each run again with a crash at every one of its commits.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use fastrand::Rng;
use kernel::{
    Entry, Event, Incoming, MessageId, Refusal, Stage, State, TaskId, Wait,
    ports::{Completion, ModelErrorKind, ModelRequest, Query, ToolCall},
    records,
    testing::{Fault, Feeder, call},
};
use serde_json::json;
use tokio::sync::Notify;

use crate::{
    cards::{footer, offer},
    scene::*,
};

const SEEDS: u64 = 12;
const MOVES: usize = 12;

/// What the model does depends on the seed and on how far the task has come.
fn improvise(seed: u64, request: &ModelRequest, round: Feeder) {
    let mut hasher = DefaultHasher::new();
    (seed, request.history.len()).hash(&mut hasher);
    let mut rng = Rng::with_seed(hasher.finish());
    match rng.u8(..10) {
        0 => round.fail(ModelErrorKind::Unavailable, "It is down."),
        1 => round.finish(Completion::default()),
        2..=4 => round.say(&"Well. ".repeat(rng.usize(1..900))),
        _ => {
            round.write("One moment.");
            round.call((0..rng.usize(1..4)).map(|_| any_call(&mut rng)).collect::<Vec<_>>());
        }
    }
}

fn any_call(rng: &mut Rng) -> ToolCall {
    let seconds = rng.choice([0, 1, 99]);
    match rng.u8(..10) {
        0..=3 => {
            // Its own id as its title tells each write from every other.
            let file = call("file", json!({}));
            ToolCall {
                arguments: json!({ "title": file.id, "seconds": seconds }).to_string(),
                ..file
            }
        }
        4 | 5 => call("lookup", json!({ "seconds": seconds })),
        6 => call("spawn_subtask", json!({ "name": "Part", "goal": "Do a part." })),
        7 => call("ask_participant", json!({ "question": "Which?", "options": ["This"] })),
        8 => call("emit_ui", offer("offer", footer())),
        _ => ToolCall { arguments: "{\"tit".into(), ..call("file", json!({})) },
    }
}

/// A person at an agent whose `crash_at`th commit goes wrong, and is that process's last.
struct Run {
    scene: Scene,
    commits: Arc<AtomicUsize>,
    crash_at: Option<usize>,
    crashed: Arc<Notify>,
    acknowledged: Vec<(TaskId, MessageId)>,
    /// The titles of the writes whose Confirm the person has pressed.
    confirmed: HashSet<String>,
}

impl Run {
    fn new(seed: u64, crash: Option<(usize, Fault)>) -> Self {
        let scene = Scene::with(|settings, _| {
            settings.context_window = 6_000;
            (settings.limits.sub_tasks, settings.limits.sub_task_depth) = (1, 1);
        });
        scene.model.otherwise(move |request, round| improvise(seed, request, round));
        let commits = Arc::new(AtomicUsize::new(0));
        let crashed = Arc::new(Notify::new());
        let (counter, alarm) = (commits.clone(), crashed.clone());
        scene.store.fail_when(move || {
            let commit = counter.fetch_add(1, Ordering::Relaxed);
            let (at, fault) = crash.filter(|(at, _)| commit >= *at)?;
            alarm.notify_one();
            Some(if commit == at { fault } else { Fault::Lost })
        });
        let crash_at = crash.map(|(at, _)| at);
        Self {
            scene,
            commits,
            crash_at,
            crashed,
            acknowledged: Vec::new(),
            confirmed: HashSet::new(),
        }
    }

    async fn restart_if_crashed(&mut self) {
        settle().await;
        if self.crash_at.take_if(|at| self.commits.load(Ordering::Relaxed) > *at).is_some() {
            self.scene.crash().await;
            settle().await;
        }
    }

    /// A process that crashes meanwhile tries its commit a few times more, and then loses its store.
    async fn wait(&mut self, seconds: u64) {
        let going_down = async {
            self.crashed.notified().await;
            pass(3).await;
            drop(self.scene.store.restarted());
            std::future::pending().await
        };
        tokio::select! {
            () = pass(seconds) => {}
            () = going_down, if self.crash_at.is_some() => {}
        }
        self.restart_if_crashed().await;
    }

    /// Sends as a careful client does: again, under the same id, until it has an answer.
    async fn send(&mut self, incoming: Incoming) -> Option<TaskId> {
        loop {
            let outcome = self.scene.harness.send(incoming.clone(), Wait::Stored).await;
            self.restart_if_crashed().await;
            match outcome {
                Err(Refusal::Store(_)) => {}
                Err(_) => return None,
                Ok(task) => {
                    self.acknowledged.push((task.id, incoming.id));
                    return Some(task.id);
                }
            }
        }
    }

    async fn converse(&mut self, seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let id = self.send(text(None, "Hello.")).await.expect("a first message is accepted");
        for _ in 0..MOVES {
            let task = self.scene.get(id).await;
            let pending = task.proposals.iter().find(|proposal| proposal.stage == Stage::Pending);
            let incoming = match (rng.u8(..10), pending) {
                (0..=5, Some(proposal)) => {
                    self.confirmed.insert(proposal.arguments["title"].to_string());
                    confirm(&task, proposal)
                }
                (6, Some(it)) => {
                    press(&task, &it.surface_id(), "harness.dismiss", json!({ "token": it.token }))
                }
                (7, _) => press(&task, "offer", "accept", json!({})),
                _ => text(Some(id), "Go on."),
            };
            self.send(incoming).await;
            self.wait(rng.choice([0, 0, 2, 100]).unwrap_or(0)).await;
        }
        if rng.bool() {
            let _ = self.scene.harness.cancel(&alice(), id).await;
        }
        for _ in 0..2 {
            self.wait(3_600).await;
        }
    }

    /// Returns how many writes ran. The scene itself checks every request to the model.
    async fn check(&self, case: &str) -> usize {
        let writes = self.scene.tools.calls("file");
        let titles: HashSet<_> = writes.iter().map(|write| write["title"].to_string()).collect();
        assert_eq!(titles.len(), writes.len(), "{case}: a write ran twice");
        assert!(titles.is_subset(&self.confirmed), "{case}: a write ran unconfirmed");

        for (task, message) in &self.acknowledged {
            let entries = self.scene.get(*task).await.entries;
            let copies =
                entries.iter().filter(|it| matches!(it, Entry::Message(it) if it.id == *message));
            assert_eq!(copies.count(), 1, "{case}: an acknowledged message is lost or repeated");
        }
        let mut started = HashSet::new();
        for listing in self
            .scene
            .harness
            .list(&Query { limit: 1_000, ..Query::default() })
            .await
            .unwrap()
            .tasks
        {
            let waits_for_a_child =
                listing.details.sub_tasks.iter().any(|(_, state)| !state.is_terminal());
            assert!(
                listing.state != State::Working || waits_for_a_child,
                "{case}: a task is stuck"
            );
            for batch in records::log(&*self.scene.store, listing.task).await.unwrap() {
                started.extend(batch.events.into_iter().filter_map(|event| match event {
                    Event::ProposalRecorded(it) if it.stage == Stage::Running => {
                        Some(it.arguments["title"].to_string())
                    }
                    _ => None,
                }));
            }
        }
        assert!(titles.is_subset(&started), "{case}: a write ran before the log said so");
        writes.len()
    }
}

/// Each run has a runtime of its own, so that nothing of one outlives it.
fn run(seed: u64, crash: Option<(usize, Fault)>) -> (usize, usize) {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.unwrap().block_on(async {
        let mut run = Run::new(seed, crash);
        run.converse(seed).await;
        (
            run.check(&format!("seed {seed}, crash {crash:?}")).await,
            run.commits.load(Ordering::Relaxed),
        )
    })
}

/// Crashes one conversation at each of its commits. Returns the crashes, and the writes that ran.
fn crash_everywhere(seed: u64) -> (usize, usize) {
    let (_, commits) = run(seed, None);
    let crashes = (0..commits).flat_map(|at| [(at, Fault::Lost), (at, Fault::Unacknowledged)]);
    (2 * commits, crashes.map(|crash| run(seed, Some(crash)).0).sum())
}

#[test]
fn a_crash_at_any_commit_loses_nothing_and_runs_no_write_twice_or_unconfirmed() {
    let seeds: Vec<_> =
        (0..SEEDS).map(|seed| std::thread::spawn(move || crash_everywhere(seed))).collect();
    let (crashes, writes): (Vec<_>, Vec<_>) =
        seeds.into_iter().map(|seed| seed.join().unwrap()).unzip();
    let (crashes, writes): (usize, usize) = (crashes.iter().sum(), writes.iter().sum());
    assert!(crashes > 500 && writes > 500, "too tame: {crashes} crashes and {writes} writes");
}
