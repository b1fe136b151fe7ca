//! The ports of a replay. Each answers from the log, when its turn has come.

use std::sync::Arc;

use async_trait::async_trait;
use futures::{FutureExt, StreamExt, stream, stream::BoxStream};
use kernel::{
    Event, FailureCode, ParticipantId, Stage,
    ports::{
        Agent, Agents, Arguments, Collection, Completion, Delegation, Knowledge, KnowledgeError,
        Model, ModelError, ModelErrorKind, ModelEvent, ModelIdentity, ModelRequest, ModelStream,
        Passage, RemoteReport, SkillError, SkillSummary, Skills, Tool, ToolError, ToolOutput,
        ToolResult, Tools,
    },
};
use parking_lot::Mutex;
use serde_json::Value;

use super::{lockstep::Lockstep, step::Step};
use crate::Profile;

pub(super) struct Outputs {
    lockstep: Arc<Lockstep>,
    profile: Profile,
    tools: Arc<[Tool]>,
    /// The system prompt that the kernel has built.
    pub prompt: Mutex<Arc<str>>,
}

type Round = Vec<Result<ModelEvent, ModelError>>;

impl Model for Outputs {
    fn identity(&self) -> &ModelIdentity {
        self.profile.model.identity()
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        // A request for a summary has no tools, and a prompt of its own.
        if !request.tools.is_empty() {
            *self.prompt.lock() = request.system.clone();
        }
        let lockstep = self.lockstep.clone();
        let round = async move {
            let is_its = |step: &Step, twin| round(step).filter(|_| twin == Some(request.task));
            stream::iter(
                lockstep.cue(|step, progress| is_its(step, progress.twin(step.task))).await,
            )
        };
        round.flatten_stream().boxed()
    }
}

/// What the model must have streamed for `step` to follow.
fn round(step: &Step) -> Option<Round> {
    let fails = |kind, message: &str| {
        let cut = step.batch.events[..step.index].iter().find_map(|event| match event {
            Event::RoundCut { text, .. } => Some(&**text),
            _ => None,
        });
        (cut.unwrap_or_default(), Err(ModelError { kind, message: message.into() }))
    };
    let (text, end) = match step.event() {
        Event::RoundFinished { output, usage, .. } => {
            let truncated = matches!(step.consequences().first(),
                Some(Event::Noticed { text, .. }) if text.contains("output limit"));
            let (calls, reasoning) = (output.calls.clone(), output.reasoning.clone());
            (&*output.text, Ok(Completion { calls, reasoning, usage: *usage, truncated }))
        }
        Event::Compacted { summary, usage } => {
            (&**summary, Ok(Completion { usage: *usage, ..Completion::default() }))
        }
        Event::CompactionStarted { .. } => fails(ModelErrorKind::ContextOverflow, ""),
        Event::Noticed { text, error: Some(FailureCode::ContextOverflow) } => {
            fails(ModelErrorKind::ContextOverflow, text)
        }
        Event::Noticed { text, error: Some(_) } => fails(ModelErrorKind::Unavailable, text),
        _ => return None,
    };
    let text = (!text.is_empty()).then(|| Ok(ModelEvent::Text(text.into())));
    Some(text.into_iter().chain([end.map(ModelEvent::Finished)]).collect())
}

#[async_trait]
impl Tools for Outputs {
    fn list(&self) -> Arc<[Tool]> {
        self.tools.clone()
    }

    async fn ready(&self) {}

    async fn call(&self, name: &str, arguments: Arguments) -> Result<ToolOutput, ToolError> {
        self.lockstep.cue(|step, _| outcome(step, name, &arguments)).await
    }
}

fn outcome(
    step: &Step,
    name: &str,
    arguments: &Arguments,
) -> Option<Result<ToolOutput, ToolError>> {
    let is_it = |tool: &str, given: &Arguments| tool == name && given == arguments;
    match (step.event(), step.consequences()) {
        (Event::CallFinished { result, kept, .. }, _) => {
            step.read.as_ref().filter(|read| is_it(&read.tool, &read.arguments))?;
            let output = kept.as_ref().map(|(_, output)| ToolOutput::clone(output));
            Some(output.ok_or_else(|| ToolError::NotRun(cause(result))))
        }
        (Event::ProposalRecorded(it), later) if is_it(&it.tool, &it.arguments) => {
            let output = later.iter().find_map(|event| match event {
                Event::CallFinished { result, kept, .. } if result.call_id == it.call_id => {
                    kept.as_ref().map(|(_, output)| ToolOutput::clone(output))
                }
                _ => None,
            });
            let cause = it.cause.clone().unwrap_or_default();
            match it.stage {
                Stage::Committed | Stage::Failed => Some(output.ok_or(ToolError::NotRun(cause))),
                Stage::Unknown => Some(Err(ToolError::Interrupted(cause))),
                _ => None,
            }
        }
        _ => None,
    }
}

fn cause(result: &ToolResult) -> String {
    result.content.strip_prefix("Error: ").unwrap_or(&result.content).into()
}

impl Outputs {
    pub(super) fn new(lockstep: Arc<Lockstep>, profile: Profile, tools: Arc<[Tool]>) -> Self {
        Self { lockstep, profile, tools, prompt: Mutex::default() }
    }

    /// The result and the arguments of one of the kernel's own reads, whose `key` was `value`.
    async fn own_read(&self, tool: &str, key: &str, value: &str) -> (ToolResult, Arguments) {
        let result = |step: &Step| {
            let (Event::CallFinished { result, .. }, Some(read)) = (step.event(), &step.read)
            else {
                return None;
            };
            let given = read.arguments.get(key).and_then(Value::as_str).unwrap_or_default();
            (read.tool == tool && given == value).then(|| (result.clone(), read.arguments.clone()))
        };
        self.lockstep.cue(|step, _| result(step)).await
    }

    fn skills(&self) -> Result<&dyn Skills, SkillError> {
        self.profile.skills.as_deref().ok_or_else(|| SkillError("there are no skills".into()))
    }
}

fn passages(result: &ToolResult) -> Result<Vec<Passage>, KnowledgeError> {
    let passages = result.citations.iter().map(|citation| Passage::clone(&citation.passage));
    if result.is_error { Err(KnowledgeError(cause(result))) } else { Ok(passages.collect()) }
}

#[async_trait]
impl Knowledge for Outputs {
    async fn search(
        &self,
        query: &str,
        _: usize,
        _: &[ParticipantId],
    ) -> Result<Vec<Passage>, KnowledgeError> {
        passages(&self.own_read("search_knowledge", "query", query).await.0)
    }

    async fn collections(&self, _: &[ParticipantId]) -> Result<Vec<Collection>, KnowledgeError> {
        passages(&self.own_read("list_knowledge", "", "").await.0).map(|_| Vec::new())
    }

    async fn read(&self, source: &str, _: &[ParticipantId]) -> Result<Passage, KnowledgeError> {
        let (result, arguments) = self.own_read("read_document", "source", source).await;
        let page = passages(&result)?.pop().ok_or_else(|| KnowledgeError(cause(&result)))?;
        // The log holds the one page that was read, so blank ones stand before it.
        let earlier = arguments.get("page").and_then(Value::as_u64).unwrap_or(1).saturating_sub(1);
        let blank = " ".repeat(earlier as usize * self.profile.settings.limits.result_bytes);
        Ok(Passage { text: blank + &page.text, ..page })
    }
}

/// Skills are part of the prompt, so they are read as they are today.
#[async_trait]
impl Skills for Outputs {
    fn summaries(&self) -> &[SkillSummary] {
        self.skills().map_or(&[], |skills| skills.summaries())
    }

    async fn load(&self, name: &str) -> Result<String, SkillError> {
        self.own_read("load_skill", "name", name).await;
        self.skills()?.load(name).await
    }

    async fn resource(&self, name: &str, path: &str) -> Result<String, SkillError> {
        self.own_read("load_skill_resource", "resource", path).await;
        self.skills()?.resource(name, path).await
    }
}

#[async_trait]
impl Agents for Outputs {
    fn list(&self) -> &[Agent] {
        &self.profile.agents
    }

    fn delegate(&self, _: &str, delegation: Delegation) -> BoxStream<'static, RemoteReport> {
        let start = (self.lockstep.clone(), delegation);
        let reports = stream::unfold(start, |(lockstep, mut delegation)| async move {
            let goal = delegation.message.as_ref().map(|(id, _)| id.as_str());
            let report = lockstep.cue(|step, progress| {
                let Event::RemoteReported(report) = step.event() else { return None };
                // A goal's message id ends with the id of its task.
                let is_its = match &delegation.remote_task {
                    Some(_) => delegation.remote_task == report.remote_task,
                    None => goal?.ends_with(&progress.twin(step.task)?.to_string()),
                };
                is_its.then(|| report.clone())
            });
            let report = report.await;
            delegation.remote_task.clone_from(&report.remote_task);
            Some((report, (lockstep, delegation)))
        });
        reports.boxed()
    }

    async fn cancel(&self, _: &str, _: &str) {}
}
