//! From a run's input to what it asks of the kernel.
//!
//! A client sends its whole thread each time. Only what is new at the end of it counts: the stored
//! history is the truth, so nothing that a client says of the past reaches the model.

use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use a2ui::Action;
use kernel::{
    Caller, Content, Entry, Harness, Incoming, MessageId, Proposal, Question, Refusal, Snapshot,
    TaskId, Wait, Watch, clip,
};
use protocol::ErrorKind;
use serde_json::json;

use super::{
    input::Input,
    interrupts::{self, Answers, Interrupt},
};
use crate::error::Failure;

/// How many of a thread's tasks are searched for a settled proposal that a resume names.
const SEARCHED_TASKS: usize = 3;
const MAX_RESUME_ENTRIES: usize = 1_000;

#[derive(Default)]
pub(super) struct Opened {
    /// The task before this run gave it anything, if the run did and the task was there.
    pub before: Option<Snapshot>,
    /// `None` for a thread with no task yet.
    pub task: Option<Snapshot>,
    pub watch: Option<Watch>,
    /// The proposals that the resume named, whose outcomes the run owes.
    pub resumed: Vec<Arc<Proposal>>,
}

pub(super) enum Refused {
    Failed(Failure),
    /// The resume leaves out a pending proposal. These are all of the open interrupts.
    Unanswered(Vec<Interrupt>),
}

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        Self::Failed(refusal.into())
    }
}

pub(super) async fn open(
    harness: &Harness,
    caller: &Caller,
    input: &Input,
) -> Result<Opened, Refused> {
    if input.thread_id.is_empty() || input.thread_id.contains('\0') {
        return Err(Refusal::Invalid("threadId must be text, and not empty".into()).into());
    }
    if input.resume.len() > MAX_RESUME_ENTRIES {
        let limit = format!("a resume has at most {MAX_RESUME_ENTRIES} entries");
        return Err(Refusal::Invalid(limit).into());
    }
    let opening = Opening { harness, caller, input };
    match opening.attempt().await {
        // Another screen may have settled a proposal or ended the task since it was read.
        Err(Refused::Failed(Failure { error, status: None, .. }))
            if !input.resume.is_empty() || error.kind == ErrorKind::UnsupportedOperation =>
        {
            opening.attempt().await
        }
        opened => opened,
    }
}

/// The id by which the thread's client knows a stored message; see [`Opening::deliver`].
pub(super) fn client_id<'a>(id: &'a MessageId, thread: &str) -> &'a str {
    let unscoped = id.as_str().strip_suffix(thread).and_then(|id| id.strip_suffix('@'));
    unscoped.unwrap_or(id.as_str())
}

/// Refuses now what the task would refuse only after the verdicts before it had run a write.
fn check_press(task: &Snapshot, action: &Action) -> Result<(), Refusal> {
    let card = task.entries.iter().find_map(|entry| match entry {
        Entry::Card(card) if card.id() == action.surface_id => Some(card),
        _ => None,
    });
    let card = card.ok_or_else(|| {
        Refusal::Invalid("an action beside a resume must be on a recent card".into())
    })?;
    card.check_action(action).map_err(|invalid| Refusal::Invalid(invalid.to_string()))
}

struct Opening<'a> {
    harness: &'a Harness,
    caller: &'a Caller,
    input: &'a Input,
}

impl Opening<'_> {
    async fn attempt(&self) -> Result<Opened, Refused> {
        let Self { harness, caller, input } = *self;
        let tasks = harness.conversation(&caller.id, &input.thread_id.as_str().into()).await?;
        let newest = match tasks.iter().find(|it| !it.state.is_terminal()).or(tasks.first()) {
            Some(listing) => Some(harness.peek(Some(&caller.id), listing.task).await?),
            None => None,
        };
        let open = newest.as_ref().filter(|task| !task.status.state.is_terminal());

        let answers = interrupts::answers(&input.resume, open, &caller.id)?;
        let searched = tasks.iter().take(SEARCHED_TASKS).map(|it| it.task).collect();
        let mut resumed = self.settled(&answers.settled, newest.as_ref(), searched).await?;
        let said = self.said(newest.as_ref())?;
        if let Some(task) = open {
            let is_answered = |it: &Proposal| answers.verdicts.iter().any(|v| v.proposal == it.id);
            // The same resume again only asks what came of it, whatever was proposed since.
            let is_replay = !resumed.is_empty() && answers.verdicts.is_empty() && said.is_none();
            if !is_replay && !interrupts::pending(task).all(is_answered) {
                return Err(Refused::Unanswered(interrupts::open(task, &caller.id)));
            }
            if let Some((_, Content::Action(action, _))) = &said
                && !answers.verdicts.is_empty()
            {
                check_press(task, action)?;
            }
            resumed.extend(task.proposals.iter().filter(|it| is_answered(it)).cloned());
        }

        let messages = self.messages(open, answers, said);
        messages.iter().try_for_each(Incoming::check)?;
        let mut messages = messages.into_iter().peekable();
        let mut task = open.map(|task| task.id);
        while let Some(incoming) = messages.next() {
            let (now, watch) =
                self.deliver(Incoming { task, ..incoming }, messages.peek().is_none()).await?;
            if watch.is_some() {
                let before = newest.filter(|before| before.id == now.id);
                return Ok(Opened { before, task: Some(now), watch, resumed });
            }
            task = Some(now.id);
        }
        match open.filter(|task| !task.status.state.is_at_rest()) {
            Some(working) => {
                let (task, watch) = harness.subscribe(&caller.id, working.id).await?;
                Ok(Opened { before: None, task: Some(task), watch: Some(watch), resumed })
            }
            None if newest.is_none() && !input.messages.is_empty() => {
                Err(Refusal::Invalid("a new thread must end with a user message".into()).into())
            }
            None => Ok(Opened { task: newest, resumed, ..Opened::default() }),
        }
    }

    /// The proposals that these interrupts stood for. A closed question has no outcome to tell.
    async fn settled(
        &self,
        ids: &[&str],
        recent: Option<&Snapshot>,
        searched: Vec<TaskId>,
    ) -> Result<Vec<Arc<Proposal>>, Refusal> {
        let mut known = recent.map(|task| task.proposals.clone()).unwrap_or_default();
        let (mut searched, mut found) = (searched.into_iter(), Vec::new());
        for id in ids.iter().filter(|id| recent.is_none() || !Question::is_id(id)) {
            let unknown =
                || Refusal::Invalid(format!("this thread has no interrupt {:?}", clip(id, 80)));
            let id = id.parse().map_err(|_| unknown())?;
            found.push(loop {
                if let Some(proposal) = known.iter().find(|it| it.id == id) {
                    break proposal.clone();
                }
                let task = searched.next().ok_or_else(unknown)?;
                known.extend(self.harness.get(Some(&self.caller.id), task).await?.proposals);
            });
        }
        Ok(found)
    }

    /// What the person has typed or pressed since the agent last heard from them.
    fn said(&self, task: Option<&Snapshot>) -> Result<Option<(String, Content)>, Refused> {
        let Input { thread_id, run_id, messages, .. } = self.input;
        let entries = task.into_iter().flat_map(|task| &task.entries);
        let stored: HashSet<_> = (entries.filter_map(|entry| match entry {
            Entry::Message(message) => Some(client_id(&message.id, thread_id)),
            _ => None,
        }))
        .collect();
        let unheard: Vec<_> = (messages.iter().rev())
            .take_while(|it| it.role != "assistant" && !stored.contains(it.id.as_str()))
            .filter(|it| it.role == "user")
            .collect();
        if unheard.first().is_some_and(|newest| newest.has_files()) {
            let reason = "this agent takes text, not files";
            return Err(Refused::Failed(Failure::new(ErrorKind::ContentTypeNotSupported, reason)));
        }
        let typed = unheard.first().map(|newest| {
            let texts: Vec<_> = unheard.iter().rev().map(|it| it.text()).collect();
            (newest.id.clone(), Arc::from(texts.join("\n\n")))
        });
        Ok(match (self.input.action()?, typed) {
            (Some(action), Some((id, text))) => {
                Some((id, Content::Action(action.into(), Some(text))))
            }
            (Some(action), None) => {
                // Some clients give every run the same id.
                let press = json!([
                    action.name,
                    action.surface_id,
                    action.source_component_id,
                    action.context
                ]);
                let press = BuildHasherDefault::<DefaultHasher>::new().hash_one(press);
                Some((format!("action-{run_id}-{press:x}"), Content::Action(action.into(), None)))
            }
            (None, typed) => typed.map(|(id, text)| (id, Content::Text(text))),
        })
    }

    /// What to give the task, in order. Verdicts come first, since any text would dismiss them.
    fn messages(
        &self,
        task: Option<&Snapshot>,
        Answers { verdicts, replies, .. }: Answers<'_>,
        said: Option<(String, Content)>,
    ) -> Vec<Incoming> {
        let input = self.input;
        let calls = task.into_iter().flat_map(|task| &task.client_calls);
        let results: Vec<_> = calls.filter_map(|call| input.result_of(&call.id)).collect();
        let incoming = |content| Incoming {
            context: Some(input.thread_id.as_str().into()),
            display: input.display(),
            data_models: input.data_models(),
            client_tools: input.tools(),
            client_results: results.clone(),
            aside: input.aside(),
            ..Incoming::new(self.caller.clone(), None, content)
        };

        // Leaving the dismissals to a message makes one turn of the two.
        let is_message =
            matches!(&said, Some((_, Content::Text(text))) if !text.trim_start().starts_with('/'));
        let are_all_own = task.is_some_and(|it| interrupts::pending(it).all(|it| it.via.is_none()));
        let is_superseded = is_message && are_all_own && verdicts.iter().all(|it| !it.approved);
        let has_only_results = !results.is_empty() && replies.is_empty() && said.is_none();
        let verdicts = (!verdicts.is_empty() && !is_superseded || has_only_results)
            .then(|| incoming(Content::Verdicts(verdicts)));

        let replies = (replies.into_iter())
            .map(|(question, text)| (format!("answer-{question}"), Content::Text(text.into())));
        let named = replies.chain(said).map(|(id, it)| Incoming { id: id.into(), ..incoming(it) });
        verdicts.into_iter().chain(named).collect()
    }

    /// AG-UI's message ids are unique in a thread, and the kernel's for a participant. So an id
    /// that turns out to repeat one of another thread gets this thread's id added.
    async fn deliver(
        &self,
        mut incoming: Incoming,
        is_watched: bool,
    ) -> Result<(Snapshot, Option<Watch>), Refusal> {
        let send = async |incoming| match is_watched {
            true => self.harness.stream(incoming).await.map(|(task, watch)| (task, Some(watch))),
            false => self.harness.send(incoming, Wait::Stored).await.map(|task| (task, None)),
        };
        let thread = &self.input.thread_id;
        let sent = send(incoming.clone()).await?;
        if sent.0.context.as_str() == thread {
            return Ok(sent);
        }
        incoming.id = format!("{}@{thread}", incoming.id).into();
        send(incoming).await
    }
}
