//! `doctor`: tries every part of the configured agent, and says which fail.

use std::{fmt::Display, process::ExitCode, time::Duration};

use anyhow::Result;
use futures::future::join_all;
use kernel::ports::{Query, Skills, Tools};
use tokio::time::timeout;

use super::print;
use crate::Config;

/// How long to wait for the documents to be indexed before reporting how far that has come.
const INDEX_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Default)]
struct Report {
    failures: usize,
}

impl Report {
    fn ok(&self, part: &str, finding: impl Display) -> Result<()> {
        Ok(print(format!("ok    {part}: {finding}"))?)
    }

    fn line(&mut self, part: &str, outcome: Result<impl Display, impl Display>) -> Result<()> {
        self.failures += usize::from(outcome.is_err());
        match outcome {
            Ok(finding) => self.ok(part, finding),
            Err(fault) => Ok(print(format!("FAIL  {part}: {fault}"))?),
        }
    }

    fn warnings(&self, part: &str, warnings: &[impl Display]) -> Result<()> {
        Ok(warnings.iter().try_for_each(|warning| print(format!("warn  {part}: {warning}")))?)
    }
}

pub(super) async fn run(config: &Config) -> Result<ExitCode> {
    // A mistake in the configuration is exit 2, and ends the checks.
    config.settings()?;
    config.server_options()?;
    config.store_location()?;
    let (skills, agents) = (config.skills()?, config.remote_agents()?);
    let (library, mcp) = (config.library()?, config.start_mcp()?);

    let mut report = Report::default();
    report.ok("config", format!("{} in {}", config.agent.name, config.base.display()))?;
    let is_example = "there is no tiny-harness.toml here, so this is the example agent";
    report.warnings("config", config.is_example.then_some(is_example).as_slice())?;
    let stored =
        async { anyhow::Ok(config.open_store().await?.list(&Query::default()).await?.total) };
    report.line("store", stored.await.map(|count| format!("tasks: {count}")))?;
    report.line("model", models::check(&config.model, models::ENVIRONMENT).await)?;

    if let Some(mcp) = mcp {
        mcp.ready().await;
        let servers = mcp.status();
        mcp.shutdown().await;
        for server in servers {
            let part = format!("mcp.{}", server.name);
            let tools = format!("reads: {}, writes to confirm: {}", server.reads, server.writes);
            report.line(&part, server.failure.map_or(Ok(tools), Err))?;
            report.warnings(&part, &server.warnings)?;
        }
    }
    if let Some(agents) = agents {
        let outcomes = join_all(config.agents.keys().map(|name| agents.check(name))).await;
        for (name, outcome) in config.agents.keys().zip(outcomes) {
            report.line(&format!("agents.{name}"), outcome)?;
        }
    }
    if let Some(skills) = skills {
        let names: Vec<_> = skills.summaries().iter().map(|skill| skill.name.as_str()).collect();
        report
            .ok("skills", if names.is_empty() { "none found".into() } else { names.join(", ") })?;
        report.warnings("skills", skills.warnings())?;
    }
    if let Some(library) = library {
        let _ = timeout(INDEX_PATIENCE, library.indexed()).await;
        let progress = library.progress();
        report.line("knowledge", progress.embedding_error.as_ref().map_or(Ok(&progress), Err))?;
        report.warnings("knowledge", &progress.warnings)?;
    }
    Ok(if report.failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
