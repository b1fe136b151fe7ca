//! Builds and embeds the web UI.
