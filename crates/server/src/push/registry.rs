//! One participant's webhooks on one task: checking, storing, listing and removing them.

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::http::{HeaderMap, HeaderValue, header};
use kernel::{
    ParticipantId, Refusal, TaskId,
    ports::{Webhook, Webhooks},
};
use protocol::{ErrorKind, TaskPushNotificationConfig as Config};

use super::guard::Guard;
use crate::{app::App, error::Failure};

const MAX_WEBHOOKS: usize = 10;
const MAX_CONFIG_BYTES: usize = 16 << 10;
const MAX_ID_BYTES: usize = 256;

/// A config that may be stored.
pub(crate) struct Checked(Config);

pub(crate) struct Registry<'a> {
    app: &'a App,
    webhooks: &'a dyn Webhooks,
    owner: &'a ParticipantId,
}

impl<'a> Registry<'a> {
    /// The caller of the other methods makes sure that `owner` is on the task.
    pub(crate) fn of(app: &'a App, owner: &'a ParticipantId) -> Result<Self, Failure> {
        let webhooks = super::webhooks(app).ok_or_else(|| {
            let reason = "this agent sends no push notifications";
            Failure::new(ErrorKind::PushNotificationNotSupported, reason)
        })?;
        Ok(Self { app, webhooks: &**webhooks, owner })
    }

    /// `task` is `None` for a task that is yet to be started.
    pub(crate) async fn check(
        &self,
        task: Option<TaskId>,
        mut config: Config,
    ) -> Result<Checked, Failure> {
        let url = outbound::url(&config.url)
            .map_err(|_| Failure::invalid("a webhook's url must be http or https"))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Failure::invalid(
                "a webhook's credentials go in authentication, not in url",
            ));
        }
        headers(&config).map_err(|_| {
            Failure::invalid("a webhook's token and authentication must be fit for an HTTP header")
        })?;
        if config.id.is_empty() {
            // So the same URL, sent with every message, is one webhook.
            let mut hasher = DefaultHasher::new();
            url.hash(&mut hasher);
            config.id = format!("{:016x}", hasher.finish()).into();
        }
        if config.id.len() > MAX_ID_BYTES || config.id.contains(char::is_control) {
            let rule = format!("a webhook's id has up to {MAX_ID_BYTES} printable characters");
            return Err(Failure::invalid(rule));
        }
        if a2ui::size_of_json(&config) > MAX_CONFIG_BYTES {
            return Err(Failure::invalid(format!("a webhook has up to {MAX_CONFIG_BYTES} bytes")));
        }
        if let Some(task) = task
            && self.stored(task).await?.iter().filter(|it| it.id != *config.id).count()
                >= MAX_WEBHOOKS
        {
            let rule = format!("a participant may have {MAX_WEBHOOKS} webhooks on a task");
            return Err(Failure::invalid(rule));
        }
        let guard = Guard::new(&self.app.options.push.allow);
        guard
            .check(&url)
            .await
            .map_err(|it| Failure::invalid(format!("the webhook's url: {it}")))?;
        Ok(Checked(config))
    }

    /// A new webhook hears of all after the task's `version`. One that is replaced misses nothing.
    pub(crate) async fn put(
        &self,
        task: TaskId,
        version: u64,
        Checked(config): Checked,
    ) -> Result<Config, Failure> {
        let config = Config { task_id: task.to_string().into(), ..config };
        let bytes = protocol::Json::of(&config).as_str().as_bytes().to_vec();
        let old = self.stored(task).await?.into_iter().find(|it| it.id == *config.id);
        if old.as_ref().is_none_or(|old| old.config != bytes) {
            let webhook = Webhook {
                task,
                owner: self.owner.clone(),
                id: config.id.to_string(),
                config: bytes,
                delivered: old.map_or(version, |old| old.delivered),
                failures: 0,
            };
            self.webhooks.put_webhook(webhook).await.map_err(Refusal::from)?;
        }
        Ok(without_credentials(config))
    }

    /// By id.
    pub(crate) async fn list(&self, task: TaskId) -> Result<Vec<Config>, Failure> {
        let stored = self.stored(task).await?;
        Ok(stored.iter().filter_map(|it| config(it).ok()).map(without_credentials).collect())
    }

    pub(crate) async fn remove(&self, task: TaskId, id: &str) -> Result<(), Failure> {
        if !id.contains(char::is_control) {
            self.webhooks.remove_webhook(task, self.owner, id).await.map_err(Refusal::from)?;
        }
        Ok(())
    }

    async fn stored(&self, task: TaskId) -> Result<Vec<Webhook>, Refusal> {
        let mut all = self.webhooks.webhooks(task).await?;
        all.retain(|webhook| webhook.owner == *self.owner);
        Ok(all)
    }
}

pub(super) fn config(webhook: &Webhook) -> serde_json::Result<Config> {
    serde_json::from_slice(&webhook.config)
}

/// The headers by which a receiver knows that a notification is ours.
pub(super) fn headers(config: &Config) -> Result<HeaderMap, header::InvalidHeaderValue> {
    let mut headers = HeaderMap::new();
    if let Some(it) = config.authentication.as_ref().filter(|it| !it.credentials.is_empty()) {
        let value = format!("{} {}", it.scheme, it.credentials);
        headers.insert(header::AUTHORIZATION, HeaderValue::from_str(value.trim())?);
    }
    if !config.token.is_empty() {
        headers.insert("x-a2a-notification-token", HeaderValue::from_str(&config.token)?);
    }
    Ok(headers)
}

fn without_credentials(mut config: Config) -> Config {
    config.authentication.iter_mut().for_each(|it| it.credentials = Default::default());
    config
}
