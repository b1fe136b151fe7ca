//! `eval`: runs a golden set under each of its profiles, and reports.

mod progress;
pub(super) mod suite;

use std::{fs, num::NonZero, path::PathBuf, process::ExitCode, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use kernel::ports::{Model, Tools};
use tools::McpServers;
use workbench::{Case, Options, Profile, ProfileResult, Report};

use self::{
    progress::Progress,
    suite::{Suite, Variant},
};
use super::{print, print_json, remark};
use crate::{Config, Error};

/// How often to say how far indexing has come.
const INDEX_NEWS: Duration = Duration::from_secs(5);

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Suite files, or folders of them
    #[arg(value_name = "SUITE", required = true)]
    suites: Vec<PathBuf>,
    /// Run only the cases whose name holds this text
    #[arg(long, value_name = "TEXT")]
    case: Option<String>,
    /// Run only this profile; can be repeated
    #[arg(long, value_name = "NAME")]
    profile: Vec<String>,
    /// Ask the model also where a case has a script
    #[arg(long)]
    live: bool,
    /// How many cases to run at once
    #[arg(long, value_name = "N", default_value = "8")]
    jobs: NonZero<usize>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// Write the results as JUnit XML too
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a report with charts too, as one HTML file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub(super) async fn run(
    agent: impl Fn() -> Result<Config, Error>,
    args: &Args,
) -> Result<ExitCode> {
    let names: Vec<_> = args.suites.iter().map(|path| path.display().to_string()).collect();
    let (name, started) = (names.join(", "), Timestamp::now());
    let suite = Suite::load(&args.suites)?;
    // A profile that is run alone must give the figures that it gives beside the others.
    let live = args.live || suite.variants.values().any(Variant::needs_a_model);
    let Suite { cases, variants } = args.select(suite, &name)?;
    let asks_a_model = live || !cases.iter().all(Case::is_scripted);

    // Every mistake is found before the first token is paid for.
    let mut prepared = Vec::new();
    for (name, variant) in &variants {
        let prepare = || {
            let config = variant.over(&agent)?;
            let model = model(&config, asks_a_model)?;
            if args.live && config.model.provider.is_none() && model.identity().provider == "none" {
                return Err(Error::Config(format!("--live: {}", models::NO_MODEL_NOTICE)));
            }
            Ok((profile(name, &config, model)?, config))
        };
        prepared.push(prepare().with_context(|| format!("profile {name}"))?);
    }
    for path in args.junit.iter().chain(&args.html) {
        let made = path.parent().map_or(Ok(()), fs::create_dir_all).and(fs::write(path, ""));
        made.map_err(|cause| Error::Config(format!("cannot write {}: {cause}", path.display())))?;
    }

    // One after another, so that no profile slows down the next.
    let mut results = Vec::new();
    for (mut profile, config) in prepared {
        let mcp = config.start_mcp()?;
        let options = Options { live, jobs: args.jobs };
        let result = evaluate(&mut profile, &config, mcp.clone(), &cases, options).await;
        if let Some(mcp) = mcp {
            mcp.shutdown().await;
        }
        results.push(result.with_context(|| format!("profile {}", profile.name))?);
    }
    args.publish(&Report::new(name, started, results))
}

impl Args {
    fn select(&self, mut suite: Suite, name: &str) -> Result<Suite, Error> {
        if suite.cases.is_empty() {
            return Err(Error::Config(format!("{name} has no [[case]]")));
        }
        if let Some(text) = &self.case {
            suite.cases.retain(|case| case.name.to_lowercase().contains(&text.to_lowercase()));
            if suite.cases.is_empty() {
                return Err(Error::Config(format!("--case: no case has {text:?} in its name")));
            }
        }
        if suite.variants.is_empty() {
            suite.variants.insert("default".into(), Variant::default());
        }
        if let Some(unknown) = self.profile.iter().find(|it| !suite.variants.contains_key(*it)) {
            let known = Vec::from_iter(suite.variants.keys().cloned()).join(", ");
            return Err(Error::Config(format!("--profile: {unknown} is not among {known}")));
        }
        suite.variants.retain(|name, _| self.profile.is_empty() || self.profile.contains(name));
        Ok(suite)
    }

    fn publish(&self, report: &Report) -> Result<ExitCode> {
        let write = |path: &PathBuf, content: String| {
            fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))
        };
        self.junit.iter().try_for_each(|path| write(path, report.to_junit()))?;
        self.html.iter().try_for_each(|path| write(path, report.to_html()))?;
        conclude(report, self.json, report.passed)
    }
}

/// Prints the outcome. A failure is exit 1 even if the reader has gone away.
pub(super) fn conclude(
    outcome: &(impl serde::Serialize + std::fmt::Display),
    as_json: bool,
    is_success: bool,
) -> Result<ExitCode> {
    let printed =
        if as_json { print_json(outcome) } else { print(outcome.to_string()).map_err(Into::into) };
    if is_success { printed.map(|()| ExitCode::SUCCESS) } else { Ok(ExitCode::FAILURE) }
}

/// A part that is down would make the figures those of another agent, so it ends the run.
async fn evaluate(
    profile: &mut Profile,
    config: &Config,
    mcp: Option<Arc<McpServers>>,
    cases: &[Case],
    options: Options,
) -> Result<ProfileResult> {
    let library = config.library()?;
    if let Some(mcp) = mcp {
        mcp.ready().await;
        for server in mcp.status() {
            if let Some(cause) = server.failure {
                bail!("mcp.{}: {cause}", server.name);
            }
        }
        profile.tools = Some(mcp);
    }
    if let Some(library) = library {
        while tokio::time::timeout(INDEX_NEWS, library.indexed()).await.is_err() {
            remark(format!("{}: {}", profile.name, library.progress()));
        }
        if let Some(cause) = library.progress().embedding_error {
            bail!("embeddings: {cause}");
        }
        profile.knowledge = Some(library);
    }
    let mut progress = Progress::start(&profile.name, cases.len());
    Ok(workbench::evaluate(profile, cases, options, |case| progress.count(case.passed)).await)
}

/// The parts of an agent that need nothing started.
pub(super) fn profile(
    name: &str,
    config: &Config,
    model: Arc<dyn Model>,
) -> Result<Profile, Error> {
    Ok(Profile {
        skills: config.skills()?.map(|skills| Arc::new(skills) as _),
        agents: config.agents.iter().map(|(name, agent)| agent.listed(name)).collect(),
        ..Profile::new(name, config.settings()?, model)
    })
}

/// The configured model. A run that never calls it needs no key.
pub(super) fn model(config: &Config, is_called: bool) -> Result<Arc<dyn Model>, Error> {
    Ok(match models::connect(&config.model, models::ENVIRONMENT) {
        Err(_) if !is_called => models::connect(&config.model, &|_| Some("unused".into()))?,
        model => model?,
    })
}
