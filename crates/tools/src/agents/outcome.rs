//! What a remote task's state means for the sub-task that waits on it.

use kernel::ports::RemoteState;
use protocol::{
    Client, Content, Part, Role, Task, TaskState,
    extensions::{ActivityParams, SubState},
};

use super::Remote;

pub(super) fn of(task: &Task, link: impl FnOnce() -> String) -> RemoteState {
    let message = task.status.message.as_ref();
    let said = message.map(|message| text_of(&message.parts)).filter(|text| !text.is_empty());
    let activity = message.and_then(|message| message.metadata.activity.as_ref());
    let turn_failed = activity.is_some_and(|activity| activity.error.is_some());
    let sub_state = task.metadata.status.as_ref().and_then(|status| status.sub_state);
    let failed = |said: Option<String>| RemoteState::Failed {
        cause: said.unwrap_or_else(|| "the agent gave no reason".into()),
    };

    match (task.status.state, sub_state) {
        (TaskState::Canceled, _) => RemoteState::Canceled,
        (TaskState::Failed | TaskState::Rejected, _) => failed(said),
        (TaskState::Completed, _) => RemoteState::Answered { text: answer(task, said) },
        (TaskState::AuthRequired, _)
        | (TaskState::InputRequired, Some(SubState::AwaitingConfirmation)) => {
            RemoteState::AwaitingConfirmation { link: link() }
        }
        (TaskState::InputRequired, Some(SubState::AwaitingNextMessage)) => {
            if turn_failed {
                failed(said)
            } else if has_open_sub_task(task) {
                RemoteState::Working
            } else {
                RemoteState::Answered { text: answer(task, said) }
            }
        }
        (TaskState::InputRequired, _) => {
            let question = said.or_else(|| last_words(task));
            RemoteState::Asking { question: question.unwrap_or("The agent needs input.".into()) }
        }
        _ => RemoteState::Working,
    }
}

/// The answer of a conversation that waits for its own sub-tasks is still to come.
fn has_open_sub_task(task: &Task) -> bool {
    let open = [TaskState::Submitted, TaskState::Working, TaskState::InputRequired];
    let sub_tasks = task.metadata.task.iter().flat_map(|details| &details.sub_tasks);
    sub_tasks
        .filter_map(|sub| sub.state.as_deref())
        .any(|state| open.map(TaskState::label).contains(&state))
}

/// Most agents put their work in artifacts, and at most a remark in the status. Ours keep every
/// round's text as an artifact, and the answer in the closing message.
fn answer(task: &Task, said: Option<String>) -> String {
    if task.metadata.activity.is_some()
        && let Some(text) = said.clone().or_else(|| last_words(task))
    {
        return text;
    }
    let texts = task.artifacts.iter().map(|artifact| text_of(&artifact.parts));
    let mut texts: Vec<_> = texts.chain(said).filter(|text| !text.is_empty()).collect();
    texts.dedup();
    if texts.is_empty() { last_words(task).unwrap_or_default() } else { texts.join("\n\n") }
}

fn last_words(task: &Task) -> Option<String> {
    let said = task.history.iter().rev().filter(|message| message.role == Role::Agent);
    said.map(|message| text_of(&message.parts)).find(|text| !text.is_empty())
}

/// Cards are left out: a confirmation's card holds its token, which no model may see.
pub(super) fn text_of(parts: &[Part]) -> String {
    let texts =
        parts.iter().filter(|part| part.as_a2ui().is_none()).map(|part| match &part.content {
            Content::Text(text) => text.to_string(),
            Content::Data(data) => format!("\n{}\n", data.as_str()),
            Content::Url(url) => format!("\n[file: {url}]\n"),
            Content::Raw(_) => format!("\n[file: {}]\n", part.filename),
            Content::Missing => String::new(),
        });
    texts.collect::<String>().trim().to_owned()
}

/// Where a person can decide: the task's own page if the agent is one of ours.
pub(super) fn link(remote: &Remote, client: &Client, task: &str) -> String {
    let Some(params) = client.card().params::<ActivityParams>() else {
        return remote.url.to_string();
    };
    let mut page = client.endpoint().clone();
    page.set_path(&format!("{}/ui/", page.path().trim_end_matches('/')));
    page.query_pairs_mut().append_pair("task", task);
    if let (Some("local"), Some(id)) = (params.auth.as_deref(), &remote.credentials.participant) {
        // The task is ours there, and a local page shows only the tasks of the id that it is given.
        page.query_pairs_mut().append_pair("participant", id);
    }
    page.into()
}
