//! Posts spans to an OTLP receiver in batches. A receiver that is slow or away costs only spans.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use url::Url;

use crate::spans::text;

const QUEUE: usize = 2_048;
const BATCH: usize = 512;
/// How long a span waits for others to share its request.
const GATHER: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(10);
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];
const LAST_CHANCE: Duration = Duration::from_millis(500);

pub(crate) struct Exporter {
    queue: mpsc::Sender<Value>,
    dropped: Counter,
    hurry: CancellationToken,
    posting: TaskTracker,
}

impl Exporter {
    pub(crate) fn start(url: Url, headers: HeaderMap, agent: &str) -> reqwest::Result<Self> {
        let http = outbound::client_for(&url).default_headers(headers).timeout(TIMEOUT).build()?;
        let (queue, spans) = mpsc::channel(QUEUE);
        let (dropped, hurry, posting) = Default::default();
        let exporter = Self { queue, dropped, hurry, posting };
        let poster = Poster {
            http,
            url,
            agent: agent.into(),
            dropped: exporter.dropped(),
            hurry: exporter.hurry.clone(),
        };
        exporter.posting.spawn(poster.run(spans));
        exporter.posting.close();
        Ok(exporter)
    }

    pub(crate) fn dropped(&self) -> Counter {
        self.dropped.clone()
    }

    pub(crate) fn send(&self, span: Value) {
        if self.queue.try_send(span).is_err() {
            self.dropped.inc();
        }
    }

    pub(crate) async fn finish(&self) {
        self.hurry.cancel();
        let _ = timeout(LAST_CHANCE, self.posting.wait()).await;
    }
}

struct Poster {
    http: reqwest::Client,
    url: Url,
    agent: String,
    dropped: Counter,
    hurry: CancellationToken,
}

impl Poster {
    async fn run(self, mut spans: mpsc::Receiver<Value>) {
        let mut was_away = false;
        while let Some(batch) = self.gather(&mut spans).await {
            let size = batch.len() as u64;
            let posted = self.post(batch).await;
            let is_away = posted.is_err();
            if let Err(error) = posted {
                self.dropped.inc_by(size);
                if !was_away {
                    // The URL may hold a password.
                    let error = error.without_url();
                    tracing::warn!(
                        ?error,
                        "spans are being dropped; check telemetry.otlp_endpoint"
                    );
                }
            }
            was_away = is_away;
        }
    }

    /// The next batch, or `None` once the agent has stopped and all are sent.
    async fn gather(&self, spans: &mut mpsc::Receiver<Value>) -> Option<Vec<Value>> {
        let mut batch = Vec::new();
        self.hurry.run_until_cancelled(spans.recv_many(&mut batch, BATCH)).await;
        let fill = async {
            while batch.len() < BATCH
                && let Some(span) = spans.recv().await
            {
                batch.push(span);
            }
        };
        self.hurry.run_until_cancelled(timeout(GATHER, fill)).await;
        let room = BATCH - batch.len();
        batch.extend(std::iter::from_fn(|| spans.try_recv().ok()).take(room));
        (!batch.is_empty()).then_some(batch)
    }

    async fn post(&self, spans: Vec<Value>) -> reqwest::Result<()> {
        let version = env!("CARGO_PKG_VERSION");
        let request = json!({ "resourceSpans": [{
            "resource": {
                "attributes": [text("service.name", &self.agent), text("service.version", version)],
            },
            "scopeSpans": [{ "scope": { "name": "tiny-harness", "version": version }, "spans": spans }],
        }] });
        let mut pauses = PAUSES.into_iter();
        loop {
            let sent = self.http.post(self.url.clone()).json(&request).send().await;
            let Err(error) = sent.and_then(|response| response.error_for_status()) else {
                return Ok(());
            };
            let may_pass = error.status().is_none_or(|it| matches!(it.as_u16(), 429 | 502..=504));
            sleep(pauses.next().filter(|_| may_pass).ok_or(error)?).await;
        }
    }
}
