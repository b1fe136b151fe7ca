//! Push notifications.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::app::App;

/// Push notifications to webhooks that clients register.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PushConfig {}

pub(crate) fn start(_app: &Arc<App>) {}
