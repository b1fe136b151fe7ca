//! `send`: one message, and its answer on stdout.

use std::{
    io,
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::Result;
use protocol::{
    Client, ClientError, Credentials, Message, Part, Role, SendMessageConfiguration,
    SendMessageRequest, SendMessageResponse, Task, TaskState,
    extensions::{CommandsParams, SubState},
};

use super::{client, print, print_json, remark};
use crate::config::parse::meant;

/// How long to keep trying once the agent has gone away in mid-turn, as in a restart.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    pub client: client::Args,
    /// Print the whole task as JSON
    #[arg(long)]
    json: bool,
    /// The message, or - to read it from standard input
    text: String,
}

pub(super) async fn run(target: client::Target, args: &Args) -> Result<ExitCode> {
    let text = if args.text == "-" { io::read_to_string(io::stdin())? } else { args.text.clone() };
    let first_word = text.split_whitespace().next().unwrap_or_default();
    let command = first_word.strip_prefix('/').map(str::to_owned);
    let mut message = Message::user(vec![Part::text(text)]);
    message.task_id = target.task.unwrap_or_default().into();
    let configuration = SendMessageConfiguration {
        accepted_output_modes: vec!["text/plain".into()],
        ..Default::default()
    };
    let request = SendMessageRequest { configuration: Some(configuration), ..message.into() };
    let credentials = Credentials {
        participant: Some(target.participant),
        insist: target.is_named,
        token: target.token,
        cookie: None,
    };
    let client = tui::connect(&target.url, credentials).await?;

    let task = match send(&client, request).await? {
        SendMessageResponse::Task(task) => task,
        SendMessageResponse::Message(message) => {
            if args.json {
                print_json(&message)?
            } else {
                print(message.text())?
            }
            return Ok(ExitCode::SUCCESS);
        }
    };
    let activity = task.status.message.as_ref().and_then(|it| it.metadata.activity.as_deref());
    let has_failed = activity.is_some_and(|activity| activity.error.is_some())
        || task.status.state.is_terminal() && task.status.state != TaskState::Completed;
    if args.json {
        print_json(&task)?;
    } else if has_failed {
        remark(format!(
            "error: {}",
            answer(&task).unwrap_or_else(|| task.status.state.label().into())
        ));
    } else {
        answer(&task).map(print).transpose()?;
        for citation in activity.iter().flat_map(|activity| &activity.citations) {
            print(format!("[{}] {}", citation.n, citation.source))?;
        }
    }
    if !args.json {
        notices(&task).iter().rev().for_each(|notice| remark(format!("note: {}", notice.text())));
    }
    if let Some(written) = command
        && let Some(name) = command_meant(&client, &written).await
    {
        remark(format!(
            "note: /{written} is no command, so it was sent as text; did you mean /{name}?"
        ));
    }
    if !args.json && !task.status.state.is_terminal() {
        let id = &task.id;
        remark(match task.metadata.status.and_then(|status| status.sub_state) {
            Some(SubState::AwaitingConfirmation) => {
                format!("Confirm or dismiss it with: tiny-harness tui --task {id}")
            }
            _ => format!("Go on with: --task {id}"),
        });
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// A repeat has the same message id, so it joins the turn and does not start another.
async fn send(
    client: &Client,
    request: SendMessageRequest,
) -> Result<SendMessageResponse, ClientError> {
    let mut first_failure = None;
    loop {
        let began = Instant::now();
        match client.send(request.clone()).await {
            Err(error) if error.is_transient() && error.retry_after().is_none() => {
                // An attempt that lasted reached the agent, so this is a new outage.
                first_failure
                    .take_if(|_| began.elapsed() > PATIENCE / 10 && error == ClientError::Dropped);
                if first_failure.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
                    return Err(error);
                }
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
            result => return result,
        }
    }
}

/// What the agent said of this turn beside its answer, such as that it was cut off, newest first.
/// Only our activity extension tells a notice from an answer.
fn notices(task: &Task) -> Vec<&Message> {
    if task.metadata.activity.is_none() {
        return Vec::new();
    }
    let closing = task.status.message.as_ref().map(|it| &it.message_id);
    let of_this_turn = task.history.iter().rev().take_while(|it| it.role == Role::Agent);
    of_this_turn
        .filter(|it| it.metadata.activity.is_none() && Some(&it.message_id) != closing)
        .collect()
}

/// The card is read again, because commands appear as their MCP servers start.
async fn command_meant(client: &Client, written: &str) -> Option<String> {
    let CommandsParams { commands } = client.current_card().await.ok()?.params()?;
    let mut names = commands.iter().map(|command| &*command.name);
    let name = meant(written, names.clone())?;
    names.all(|name| name != written).then(|| name.into())
}

/// The closing message. An agent that sends none may have put its answer in an artifact.
fn answer(task: &Task) -> Option<String> {
    let artifact =
        || task.artifacts.last().filter(|_| task.status.state.is_terminal()).map(|it| it.text());
    task.status
        .message
        .as_ref()
        .map(Message::text)
        .or_else(artifact)
        .filter(|text| !text.is_empty())
}
