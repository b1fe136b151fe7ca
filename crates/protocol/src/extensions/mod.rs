//! What tiny-harness adds to A2A: the identifiers, and typed forms of what travels under them.

mod activity;
mod metadata;
mod params;
mod task;

pub use activity::*;
pub use metadata::*;
pub use params::*;
pub use task::*;

pub const TASK_URI: &str = "https://madarauchiha-314.github.io/tiny-harness/a2a/ext/task/v1";
pub const STATUS_URI: &str = "https://madarauchiha-314.github.io/tiny-harness/a2a/ext/status/v1";
pub const COMMANDS_URI: &str =
    "https://madarauchiha-314.github.io/tiny-harness/a2a/ext/commands/v1";
pub const A2UI_URI: &str = "https://a2ui.org/a2a-extension/a2ui/v0.9.1";
/// Both the extension's URI and its key in metadata.
pub const ACTIVITY_URI: &str = "urn:tiny-harness:activity:v1";

pub const TASK_KEY: &str = "io.github.madarauchiha-314.tiny-harness/task";
pub const STATUS_KEY: &str = "io.github.madarauchiha-314.tiny-harness/status";

pub const A2UI_MEDIA_TYPE: &str = "application/a2ui+json";
pub const EVENT_MEDIA_TYPE: &str = "application/vnd.tiny-harness.event+json";

/// The name of an artifact that holds one model round's text.
pub const REPLY_ARTIFACT: &str = "reply";
/// The name of an artifact that holds one A2UI surface.
pub const A2UI_ARTIFACT: &str = "a2ui";
