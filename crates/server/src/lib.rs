//! A2A and the web UI over HTTP.
