//! Proposals and questions as interrupts, and a resume as the answers to them.

use jiff::Timestamp;
use kernel::{ParticipantId, Proposal, Question, Refusal, Snapshot, Stage, Verdict, clip};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::input::{Resolution, Resume};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Interrupt {
    pub id: String,
    reason: &'static str,
    message: String,
    response_schema: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<Timestamp>,
    /// What would run, for a client that missed the call and its card.
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<Value>,
}

impl Interrupt {
    pub(super) fn is_proposal(&self) -> bool {
        self.tool_call_id.is_some()
    }
}

/// What the task is waiting to hear from `viewer`.
pub(super) fn open(task: &Snapshot, viewer: &ParticipantId) -> Vec<Interrupt> {
    pending(task).map(of_proposal).chain(questions(task, viewer).map(of_question)).collect()
}

pub(super) fn pending(task: &Snapshot) -> impl Iterator<Item = &Proposal> {
    task.proposals.iter().map(|it| &**it).filter(|it| it.stage == Stage::Pending)
}

fn questions<'a>(task: &'a Snapshot, viewer: &ParticipantId) -> impl Iterator<Item = &'a Question> {
    task.questions.iter().map(|it| &**it).filter(move |it| it.is_for(viewer))
}

fn of_proposal(proposal: &Proposal) -> Interrupt {
    let edits =
        "New values for top-level strings, numbers and booleans. The rest stay as proposed.";
    Interrupt {
        id: proposal.id.to_string(),
        reason: "tool_call",
        message: format!("Confirm: {}", proposal.title),
        response_schema: json!({
            "type": "object",
            "properties": {
                "approved": { "type": "boolean" },
                "editedArgs": { "type": "object", "description": edits },
            },
            "required": ["approved"],
        }),
        tool_call_id: Some(proposal.call_id.clone()),
        expires_at: Some(proposal.expires_at),
        metadata: Some(json!({ "toolName": proposal.tool, "arguments": proposal.arguments })),
    }
}

fn of_question(question: &Question) -> Interrupt {
    // A person may always answer in their own words, so the options are no `enum`.
    let answer = json!({ "type": "string", "examples": question.options });
    Interrupt {
        id: question.id.clone(),
        reason: "input_required",
        message: question.text.clone(),
        response_schema: json!({
            "type": "object",
            "properties": { "answer": answer },
            "required": ["answer"],
        }),
        tool_call_id: None,
        expires_at: None,
        metadata: None,
    }
}

/// A resume, sorted by what each of its entries names.
#[derive(Default)]
pub(super) struct Answers<'a> {
    pub verdicts: Vec<Verdict>,
    /// The id of each question, and what the person said to it.
    pub replies: Vec<(&'a str, &'a str)>,
    /// Those that name no open proposal or question.
    pub settled: Vec<&'a str>,
}

pub(super) fn answers<'a>(
    resume: &'a [Resume],
    task: Option<&Snapshot>,
    viewer: &ParticipantId,
) -> Result<Answers<'a>, Refusal> {
    let proposals: Vec<_> = task.into_iter().flat_map(pending).map(|it| it.id).collect();
    let mut answers = Answers::default();
    for entry in resume {
        let id = entry.interrupt_id.as_str();
        let is_asked = task.is_some_and(|task| questions(task, viewer).any(|it| it.id == id));
        if let Some(proposal) = id.parse().ok().filter(|id| proposals.contains(id)) {
            let Approval { approved, edited_args } = approval(entry)?;
            let edits = edited_args.map(Value::Object);
            answers.verdicts.push(Verdict { proposal, approved, edits });
        } else if !is_asked {
            answers.settled.push(id);
        } else if entry.status == Resolution::Resolved {
            let reply = entry.payload.as_str().or(entry.payload["answer"].as_str());
            let reply = reply.filter(|reply| !reply.trim().is_empty());
            answers
                .replies
                .push((id, reply.ok_or_else(|| misshapen(entry, r#"{"answer": text}"#))?));
        }
    }
    Ok(answers)
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Approval {
    approved: bool,
    edited_args: Option<Map<String, Value>>,
}

fn approval(entry: &Resume) -> Result<Approval, Refusal> {
    if entry.status == Resolution::Cancelled {
        return Ok(Approval::default());
    }
    let approval = Approval::deserialize(&entry.payload).ok().filter(|_| entry.payload.is_object());
    approval.ok_or_else(|| misshapen(entry, r#"{"approved": boolean, "editedArgs"?: object}"#))
}

fn misshapen(entry: &Resume, shape: &str) -> Refusal {
    let id = clip(&entry.interrupt_id, 80);
    Refusal::Invalid(format!("the payload for interrupt {id} must be {shape}"))
}
