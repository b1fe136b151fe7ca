//! Delivering what each webhook has not had yet: in order, at least once, and from any node.

use std::{error::Error, sync::Arc, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use jiff::Timestamp;
use kernel::{
    Clock,
    ports::{Credentials, Store, StoreError, Webhook, Webhooks},
    records,
};
use protocol::StreamResponse;

use super::{PushConfig, guard::Guard, registry};
use crate::a2a;

/// How many webhooks one node serves at a time.
const AT_ONCE: usize = 256;
/// A delivery starts no batch after this long, so that other webhooks get their turn.
const SHIFT: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(3_600);
const STORE_PAUSE: Duration = Duration::from_secs(5);

pub(super) struct Courier {
    pub store: Arc<dyn Store>,
    pub webhooks: Arc<dyn Webhooks>,
    /// Present when tokens are what lets a participant in.
    pub tokens: Option<Arc<dyn Credentials>>,
    pub clock: Clock,
    pub guard: Guard,
    pub config: PushConfig,
}

type Fault = Box<dyn Error + Send + Sync>;

impl Courier {
    /// Sleeps until a webhook falls behind, a delivery ends or a pause is over.
    pub(super) async fn run(self) {
        let courier = Arc::new(self);
        let mut deliveries = FuturesUnordered::new();
        loop {
            let now = (courier.clock)();
            let until = later(now, 2 * SHIFT + courier.config.timeout.0);
            let free = AT_ONCE - deliveries.len();
            let next = match courier.webhooks.lease_webhooks(now, until, free).await {
                Ok(leased) => {
                    let deliver = |webhook| tokio::spawn(courier.clone().deliver(webhook, until));
                    deliveries.extend(leased.webhooks.into_iter().map(deliver));
                    leased.next
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot read the webhooks; trying again");
                    Some(later(now, STORE_PAUSE))
                }
            };
            let pause = next.map(|next| next.duration_since(now).try_into().unwrap_or_default());
            tokio::select! {
                () = courier.webhooks.webhooks_changed() => {}
                Some(_) = deliveries.next() => {}
                () = tokio::time::sleep(pause.unwrap_or_default()), if pause.is_some() => {}
            }
        }
    }

    /// If the store fails, the lease runs out and the webhook is taken up again.
    async fn deliver(self: Arc<Self>, mut webhook: Webhook, lease: Timestamp) {
        if let Err(error) = self.work_off(&mut webhook, lease).await {
            tracing::warn!(task = %webhook.task, %error, "cannot serve a webhook; trying again");
        }
    }

    async fn work_off(&self, webhook: &mut Webhook, lease: Timestamp) -> Result<(), StoreError> {
        if self.is_locked_out(webhook).await? {
            let Webhook { task, owner, id, .. } = &*webhook;
            tracing::info!(%task, webhook = ?id, "removed a webhook whose owner has no token left");
            return self.webhooks.remove_webhook(*task, owner, id).await.map(drop);
        }
        let shift_end = later((self.clock)(), SHIFT);
        let (batches, task) =
            records::updates_since(&*self.store, webhook.task, webhook.delivered).await?;
        for (version, updates) in batches {
            for (at, event) in a2a::events_of(&task, &updates).iter().enumerate() {
                if !self.is_registered(webhook).await? {
                    return Ok(());
                }
                // A batch is the cursor's step, so a long one extends the lease to be finished.
                let end = later((self.clock)(), SHIFT + self.config.timeout.0);
                if end > lease {
                    self.webhooks.settle_webhook(webhook, end).await?;
                }
                if let Err(fault) = self.post(webhook, event, &format!("{version}-{at}")).await {
                    return self.retry_later(webhook, outbound::root_cause(&*fault)).await;
                }
            }
            (webhook.delivered, webhook.failures) = (version, 0);
            if (self.clock)() > shift_end {
                break;
            }
        }
        self.webhooks.settle_webhook(webhook, (self.clock)()).await
    }

    /// Nothing goes to a webhook that was deleted or replaced while it had a backlog.
    async fn is_registered(&self, webhook: &Webhook) -> Result<bool, StoreError> {
        let all = self.webhooks.webhooks(webhook.task).await?;
        Ok(all.iter().any(|it| it.owner == webhook.owner && it.config == webhook.config))
    }

    async fn is_locked_out(&self, webhook: &Webhook) -> Result<bool, StoreError> {
        let Some(tokens) = &self.tokens else { return Ok(false) };
        let (theirs, now) = (tokens.credentials(Some(&webhook.owner)).await?, (self.clock)());
        Ok(theirs.iter().all(|it| it.expires.is_some_and(|at| at <= now)))
    }

    async fn post(
        &self,
        webhook: &Webhook,
        event: &StreamResponse,
        place: &str,
    ) -> Result<(), Fault> {
        let config = registry::config(webhook)?;
        let request = (self.guard.post(config.url.parse()?)?)
            .headers(registry::headers(&config)?)
            .header("idempotency-key", format!("{}-{place}", webhook.task))
            .json(event)
            .timeout(self.config.timeout.0);
        // A webhook's URL is often its secret.
        let status = request.send().await.map_err(reqwest::Error::without_url)?.status();
        if status.is_success() { Ok(()) } else { Err(format!("it answered {status}").into()) }
    }

    async fn retry_later(&self, webhook: &mut Webhook, cause: String) -> Result<(), StoreError> {
        let pause = Duration::from_secs(2_u64.saturating_pow(webhook.failures)).min(LONGEST_PAUSE);
        webhook.failures += 1;
        let Webhook { task, owner, id, failures, .. } = &*webhook;
        if *failures >= self.config.attempts.get() {
            tracing::warn!(%task, webhook = ?id, failures, cause, "removed a webhook that kept failing");
            return self.webhooks.remove_webhook(*task, owner, id).await.map(drop);
        }
        tracing::info!(%task, webhook = ?id, failures, cause, "a webhook failed; trying again");
        self.webhooks.settle_webhook(webhook, later((self.clock)(), pause)).await
    }
}

fn later(time: Timestamp, by: Duration) -> Timestamp {
    time.saturating_add(by).unwrap_or(Timestamp::MAX)
}
