//! `token`: the bearer tokens of token mode.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use jiff::Timestamp;
use kernel::{Kind, Period, ports::Credential};
use serde_json::json;
use server::{IssueError, Mode};

use super::{local, period, print, print_json, remark};
use crate::{Config, Error};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Print a new token. Only its hash is stored, so it cannot be shown again
    Create {
        /// Whom it names
        #[arg(long, value_name = "ID")]
        participant: String,
        /// It is for a program, which cannot confirm a write
        #[arg(long)]
        agent: bool,
        /// How long it is good for, such as 90d [default: until it is revoked]
        #[arg(long, value_name = "PERIOD", value_parser = period)]
        expires_in: Option<Period>,
    },
    /// List the tokens by their ids, oldest first
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Revoke tokens, and end their open streams
    #[group(required = true, multiple = false)]
    Revoke {
        /// The tokens' ids, as `token list` shows them
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        /// Revoke all of this participant's tokens
        #[arg(long, value_name = "ID")]
        participant: Option<String>,
    },
}

pub(super) async fn run(config: &Config, command: &Command) -> Result<ExitCode> {
    let store = &*config.open_store().await?;
    match command {
        Command::Create { participant, agent, expires_in } => {
            let kind = if *agent { Kind::Agent } else { Kind::Human };
            let expires = expires_in.map(|period| Timestamp::now().checked_add(period.0));
            let expires = expires
                .transpose()
                .map_err(|_| Error::Config("--expires-in is too far in the future".into()))?;
            let (token, record) = match server::issue_token(store, participant, kind, expires).await
            {
                Err(IssueError::Participant(fault)) => {
                    return Err(Error::Config(format!("--participant: {fault}")).into());
                }
                issued => issued?,
            };
            print(token)?;
            remark(format!("Revoke it with: tiny-harness token revoke {}", record.id));
            if config.auth.mode != Mode::Token {
                remark("It counts only while auth.mode is \"token\".");
            }
        }
        Command::List { json } => list(&store.credentials(None).await?, *json)?,
        Command::Revoke { ids, participant } => {
            let mut chosen = store.credentials(None).await?;
            // What was typed may be a token in place of its id, so it is not repeated.
            ensure!(
                ids.iter().all(|id| chosen.iter().any(|token| token.id == *id)),
                "no token has that id; `token list` shows the ids"
            );
            let owner = participant.as_deref();
            chosen.retain(|it| ids.contains(&it.id) || owner == Some(it.participant.as_str()));
            ensure!(!chosen.is_empty(), "{} has no token", owner.unwrap_or_default());
            // Each waits for the servers to notice.
            try_join_all(chosen.iter().map(|token| server::revoke_token(store, &token.id))).await?;
            for token in chosen {
                print(format!("Revoked {}, a token of {}", token.id, token.participant))?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn list(tokens: &[Credential], as_json: bool) -> Result<()> {
    if as_json {
        let row = |Credential { id, participant, kind, created, expires }: &Credential| json!({ "id": id, "participant": participant, "kind": kind, "created": created, "expires": expires });
        return print_json(&tokens.iter().map(row).collect::<Vec<_>>());
    }
    if tokens.is_empty() {
        remark("There are no tokens.");
        return Ok(());
    }
    let row = |[id, kind, created, expires, participant]: [&str; 5]| {
        print(format!("{id:<12}  {kind:<6}  {created:<16}  {expires:<16}  {participant}"))
    };
    row(["ID", "KIND", "CREATED", "EXPIRES", "PARTICIPANT"])?;
    for token in tokens {
        let kind = if token.kind == Kind::Agent { "agent" } else { "person" };
        let expires = token.expires.map_or("never".into(), local);
        row([&token.id, kind, &local(token.created), &expires, token.participant.as_str()])?;
    }
    Ok(())
}
