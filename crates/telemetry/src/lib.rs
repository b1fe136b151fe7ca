//! Log lines, Prometheus metrics and OpenTelemetry spans, made from what the kernel commits.
//!
//! Each commit is read once into facts, and the three outputs see nothing else. A fact holds no
//! message, argument or result, so none of them can leak one.

mod config;
mod export;
mod fact;
mod logs;
mod metrics;
mod spans;

use std::sync::Arc;

use kernel::{
    ConfigError,
    ports::{Committed, ModelIdentity, Observer},
};
use prometheus_client::registry::Registry;

pub use self::config::{Config, LogFormat, LogLevel};
use self::{export::Exporter, fact::Reader, metrics::Metrics, spans::Spans};

/// The observer to give to the kernel.
pub struct Telemetry {
    reader: Reader,
    metrics: Option<Metrics>,
    tracing: Option<(Spans, Exporter)>,
}

impl Telemetry {
    /// For the agent with this name and model.
    pub fn start(
        config: &Config,
        agent: &str,
        model: &ModelIdentity,
    ) -> Result<Arc<Self>, ConfigError> {
        let exporter =
            config.receiver()?.map(|(url, headers)| Exporter::start(url, headers, agent));
        let exporter = exporter.transpose().map_err(|it| config::refusal("otlp_endpoint", it))?;
        Ok(Arc::new(Self {
            reader: Reader::default(),
            metrics: config.metrics.then(|| Metrics::new(exporter.as_ref().map(Exporter::dropped))),
            tracing: exporter.map(|exporter| (Spans::new(agent, model), exporter)),
        }))
    }

    /// The metrics, unless they are off.
    pub fn registry(&self) -> Option<Arc<Registry>> {
        self.metrics.as_ref().map(|metrics| metrics.registry.clone())
    }

    /// Sends the spans that are waiting. It gives a receiver half a second.
    pub async fn shut_down(&self) {
        if let Some((_, exporter)) = &self.tracing {
            exporter.finish().await;
        }
    }
}

impl Observer for Telemetry {
    fn committed(&self, commit: &Committed) {
        if let Some(metrics) = &self.metrics {
            metrics.count_commit(commit.took);
        }
        self.reader.read(commit, |fact| {
            logs::write(commit, &fact);
            if let Some(metrics) = &self.metrics {
                metrics.count(&fact);
            }
            if let Some((spans, exporter)) = &self.tracing
                && let Some(span) = spans.of(commit, &fact)
            {
                exporter.send(span);
            }
        });
    }
}
