//! The kernel's front door. Every binding, the workbench and the tests come in here.

use std::{sync::Arc, time::Duration};

use super::{
    Watch,
    loaded::Loaded,
    owner::{Follow, Mail, Opened},
    owners::Owners,
};
use crate::{
    Caller, Content, ContextId, Guarded, Incoming, Origin, ParticipantId, Ports, Refusal, Settings,
    SlashCommand, Snapshot, TaskId,
    decide::{self, Command, Rejection, Sending},
    ports::{Admission, Listing, Page, Query},
    prompt,
    setup::Setup,
};

/// A running agent. Clones share it.
#[derive(Clone)]
pub struct Harness(Arc<Owners>);

/// When a send returns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// As soon as the message is stored.
    Stored,
    /// When the task next parks or ends.
    AtRest,
}

impl Harness {
    /// Starts the agent, which at once resumes whatever its store holds unfinished.
    pub fn start(settings: Settings, ports: Ports) -> Self {
        let harness = Self(Owners::new(Setup::new(settings, ports)));
        tokio::spawn(harness.0.clone().keep_time());
        harness
    }

    pub fn settings(&self) -> &Settings {
        &self.0.setup.settings
    }

    pub fn ports(&self) -> &Ports {
        &self.0.setup.ports
    }

    /// Gives tool servers that are still starting a bounded time to offer their tools.
    pub async fn await_tools(&self) {
        self.0.setup.await_tools().await;
    }

    /// How many turns this node is running.
    pub fn running_turns(&self) -> usize {
        Arc::strong_count(&self.0.turn_ticket) - 1
    }

    pub fn commands(&self, visitor: bool) -> Vec<SlashCommand> {
        decide::slash_commands(&self.0.setup, visitor)
    }

    /// Stores a message and has it handled. Dropping the future never stops the work.
    pub async fn send(&self, incoming: Incoming, wait: Wait) -> Result<Snapshot, Refusal> {
        let follow = if wait == Wait::Stored { Follow::Now } else { Follow::AtRest };
        Ok(self.deliver(incoming, follow).await?.snapshot)
    }

    /// The task with the message stored, and its updates until it next parks or ends.
    pub async fn stream(&self, incoming: Incoming) -> Result<(Snapshot, Watch), Refusal> {
        self.deliver(incoming, Follow::UntilRest).await?.watched()
    }

    /// The task as it is, and its updates until it ends.
    pub async fn subscribe(
        &self,
        viewer: &ParticipantId,
        task: TaskId,
    ) -> Result<(Snapshot, Watch), Refusal> {
        self.0.open(task, Some(viewer), Follow::UntilEnd).await?.watched()
    }

    /// The task with all of its entries. Without a `viewer` it is the operator who asks.
    pub async fn get(
        &self,
        viewer: Option<&ParticipantId>,
        task: TaskId,
    ) -> Result<Snapshot, Refusal> {
        Ok(self.0.open(task, viewer, Follow::Whole).await?.snapshot)
    }

    /// The task with its newest entries.
    pub async fn peek(
        &self,
        viewer: Option<&ParticipantId>,
        task: TaskId,
    ) -> Result<Snapshot, Refusal> {
        Ok(self.0.open(task, viewer, Follow::Now).await?.snapshot)
    }

    /// Resolves when the task has ended, which waits for running writes and for sub-tasks.
    pub async fn cancel(&self, caller: &Caller, task: TaskId) -> Result<Snapshot, Refusal> {
        let command = Command::Cancel(Some(caller.clone()));
        Ok(self
            .0
            .ask(task, Follow::AtRest, |reply| Mail::Command(command, Some(reply)))
            .await?
            .snapshot)
    }

    pub async fn list(&self, query: &Query) -> Result<Page, Refusal> {
        Ok(self.ports().store.list(query).await?)
    }

    /// The participant's tasks in a context, newest first, without sub-tasks. Those that they were
    /// invited to count only while they have started none, so nobody can slip into a conversation.
    pub async fn conversation(
        &self,
        participant: &ParticipantId,
        context: &ContextId,
    ) -> Result<Vec<Listing>, Refusal> {
        let is_theirs = |listing: &Listing| listing.details.is_started_by(participant);
        let (participant, context) = (Some(participant.clone()), Some(context.clone()));
        let mut page =
            self.list(&Query { participant, context, limit: 100, ..Query::default() }).await?;
        page.tasks.retain(|listing| listing.details.parent.is_none());
        if page.tasks.iter().any(is_theirs) {
            page.tasks.retain(is_theirs);
        }
        Ok(page.tasks)
    }

    /// Counts a message against a limit per minute for `key`, of which `whose` is the owner in words.
    pub async fn admit(&self, key: &str, limit: u32, whose: &str) -> Result<(), Refusal> {
        match self.ports().allowances.admit(key, limit, self.0.setup.now()).await? {
            Admission::Admitted => Ok(()),
            Admission::RetryAfter(retry_after) => Err(Refusal::Limited {
                reason: format!("{whose} may send {limit} messages a minute"),
                retry_after,
            }),
        }
    }

    /// Refuses new work and ends every stream, then gives running writes up to `grace` to finish.
    /// All else is in the log, and goes on at the next start.
    pub async fn shut_down(&self, grace: Duration) {
        let _ = tokio::time::timeout(grace, self.0.stop()).await;
    }

    async fn deliver(&self, incoming: Incoming, follow: Follow) -> Result<Opened, Refusal> {
        incoming.check()?;
        let (sender, id) = (incoming.caller.id.clone(), incoming.id.clone());
        let task = match self.accept(incoming, follow).await {
            Ok(opened) => return Ok(opened),
            Err(Rejection::Duplicate(task)) => task,
            // What a message did the first time may be why it is refused now.
            Err(rejection) => match self.ports().store.find_message(&sender, &id).await {
                Ok(Some(task)) if rejection.is_about_the_message() => task,
                _ => return Err(rejection.into()),
            },
        };
        // The first try may have been stored by a commit that seemed to fail.
        self.0.post(task, Mail::Command(Command::Wake, None));
        self.0.open(task, Some(&sender), follow).await
    }

    async fn accept(&self, incoming: Incoming, follow: Follow) -> Result<Opened, Rejection> {
        let setup = &self.0.setup;
        let is_full = setup.limits().running_turns.is_some_and(|cap| self.running_turns() >= cap);
        if is_full && !matches!(incoming.content, Content::Complete) {
            let reason = "the agent is running as many turns as it may".into();
            return Err(Refusal::Limited { reason, retry_after: Duration::from_secs(5) }.into());
        }
        if let Some(limit) = setup.limits().messages_per_minute {
            self.admit(&format!("participant {}", incoming.caller.id), limit, "a participant")
                .await?;
        }
        let may_name_a_tool = match &incoming.content {
            Content::Text(text) => decide::may_name_a_late_tool(setup, text),
            Content::Action(..) | Content::Verdicts(_) => true,
            Content::Complete => false,
        };
        if may_name_a_tool {
            setup.await_tools().await;
        }
        let (task, origin) = match incoming.task {
            Some(task) => (task, None),
            None => (TaskId::generate(), Some(self.origin(&incoming).await?)),
        };
        self.route(task, Sending::new(incoming, origin), follow).await
    }

    /// Gives a message to a task, after the sub-tasks that it turns out to answer.
    async fn route(
        &self,
        task: TaskId,
        mut sending: Sending,
        follow: Follow,
    ) -> Result<Opened, Rejection> {
        let send = |sending| {
            self.0.ask(task, follow, |reply| {
                Mail::Command(Command::Send(Box::new(sending)), Some(reply))
            })
        };
        if sending.origin.is_some() {
            return send(sending).await;
        }
        let parts = match send(sending.clone()).await {
            Err(Rejection::Forward(parts)) => parts,
            result => return result,
        };
        // A repeat must not reach a sub-task, which has never seen this id.
        let Incoming { caller, id, .. } = &sending.incoming;
        if let Some(task) =
            self.ports().store.find_message(&caller.id, id).await.map_err(Refusal::from)?
        {
            return Err(Rejection::Duplicate(task));
        }
        let is_text = matches!(sending.incoming.content, Content::Text(_));
        for (at, (child, content)) in parts.into_iter().enumerate() {
            sending.is_answer = matches!(content, Content::Text(_));
            let id = format!("{}/{at}", sending.incoming.id).into();
            let caller = sending.incoming.caller.clone();
            let incoming = Incoming {
                id,
                display: sending.incoming.display,
                ..Incoming::new(caller, Some(child), content)
            };
            let part = Sending { is_answer: sending.is_answer, ..Sending::new(incoming, None) };
            let opened = match Box::pin(self.route(child, part, Follow::Now)).await {
                Err(Rejection::Duplicate(_)) => self.0.open(child, None, Follow::Now).await?,
                // Words are heard even if the proposal that they would dismiss has just been settled.
                Err(Rejection::Refused(Refusal::Invalid(_) | Refusal::Ended))
                    if is_text && !sending.is_answer =>
                {
                    self.0.open(child, None, Follow::Now).await?
                }
                result => result?,
            };
            sending.forwarded.push(opened.snapshot.into());
        }
        send(sending).await
    }

    async fn origin(&self, incoming: &Incoming) -> Result<Arc<Origin>, Refusal> {
        let Content::Text(text) = &incoming.content else {
            return Err(Refusal::invalid(
                "only text can start a task; this message needs a taskId",
            ));
        };
        let (context, inherited) = match &incoming.context {
            Some(context) => {
                // Boxed, as it would more than double what every message's future holds.
                (context.clone(), Box::pin(self.inheritance(&incoming.caller.id, context)).await?)
            }
            None => (uuid::Uuid::now_v7().to_string().into(), None),
        };
        Ok(decide::origin(&incoming.caller, text, context, self.settings().lifecycle, inherited)
            .into())
    }

    async fn inheritance(
        &self,
        creator: &ParticipantId,
        context: &ContextId,
    ) -> Result<Option<Guarded>, Refusal> {
        let tasks = self.conversation(creator, context).await?;
        // Being invited to somebody's task does not make its context one's own.
        let newest = tasks.first().filter(|listing| listing.details.is_started_by(creator));
        let Some(newest) = newest else { return Ok(None) };
        let earlier = Loaded::recent(&*self.ports().store, newest.task, u64::MAX).await?;
        Ok(prompt::inheritance(&earlier.task))
    }
}

impl Opened {
    fn watched(self) -> Result<(Snapshot, Watch), Refusal> {
        Ok((self.snapshot, self.watch.ok_or(Refusal::Stopping)?))
    }
}
