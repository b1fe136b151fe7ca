//! Durable storage for task logs.
