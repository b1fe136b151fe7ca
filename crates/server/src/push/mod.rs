//! Push notifications. A webhook is a cursor into its task's log, so a task never waits for one.

mod courier;
mod guard;
pub(crate) mod registry;

use std::{num::NonZeroU32, sync::Arc};

use kernel::{Period, ports::Webhooks};
use schemars::JsonSchema;
use serde::Deserialize;

use self::{courier::Courier, guard::Guard};
use crate::{Mode, Network, app::App};

/// Push notifications to webhooks that clients register.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PushConfig {
    /// Whether clients may register webhooks. Absent, they may in every mode but public.
    pub enabled: Option<bool>,
    /// Private addresses and networks that webhooks may reach, such as `10.1.0.0/16`.
    #[schemars(with = "Vec<String>")]
    pub allow: Vec<Network>,
    /// How long a webhook has to answer.
    pub timeout: Period,
    /// A webhook is removed when this many attempts in a row have failed. The pause between them
    /// doubles from a second to an hour.
    pub attempts: NonZeroU32,
}

impl Default for PushConfig {
    fn default() -> Self {
        Self {
            enabled: None,
            allow: Vec::new(),
            timeout: Period::seconds(10),
            attempts: const { NonZeroU32::new(36).expect("it is not zero") },
        }
    }
}

/// Where the webhooks are kept, if this agent sends push notifications.
pub(crate) fn webhooks(app: &App) -> Option<&Arc<dyn Webhooks>> {
    let is_enabled = app.options.push.enabled.unwrap_or(app.options.auth.mode != Mode::Public);
    app.harness.ports().webhooks.as_ref().filter(|_| is_enabled)
}

pub(crate) fn start(app: &Arc<App>) {
    let Some(webhooks) = webhooks(app) else { return };
    let (ports, config) = (app.harness.ports(), &app.options.push);
    let courier = Courier {
        store: ports.store.clone(),
        webhooks: webhooks.clone(),
        tokens: ports.credentials.clone().filter(|_| app.options.auth.mode == Mode::Token),
        clock: ports.clock.clone(),
        guard: Guard::new(&config.allow),
        config: config.clone(),
    };
    tokio::spawn(courier.run());
}
