//! The bounds on a turn, a caller and a request.

use std::num::NonZero;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Period;

/// Bounds on what a turn, a caller and a request may cost.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Model rounds in one turn. No tool can be called in the last two.
    pub rounds: NonZero<u32>,
    /// How long a read may take, and how long a turn waits for MCP servers that are starting.
    pub tool_timeout: Period,
    /// How long a confirmed write may take before its outcome counts as unknown.
    pub write_timeout: Period,
    /// How long a turn may take. Time spent parked or down does not count.
    pub turn_deadline: Period,
    /// Tokens that one message may cost, its sub-tasks included.
    pub turn_tokens: u64,
    /// Tokens for one participant in a UTC day: 5,000,000, or no limit in local mode.
    pub daily_tokens: Option<u64>,
    /// Tokens for all participants in a UTC day: 50,000,000, or no limit in local mode.
    pub agent_daily_tokens: Option<u64>,
    /// Messages from one participant in any minute: 60, or no limit in local mode.
    pub messages_per_minute: Option<u32>,
    /// Messages from one network address in any minute: `messages_per_minute` in public mode, no
    /// limit in local mode, and otherwise ten times as many.
    pub address_messages_per_minute: Option<u32>,
    /// Turns that one node runs at once: 1,000, or no limit in local mode.
    pub running_turns: Option<usize>,
    /// Streams that one node holds open: 10,000, or no limit in local mode.
    pub open_streams: Option<usize>,
    /// Streams that one participant holds open on a node: 50, or no limit in local mode.
    pub participant_streams: Option<usize>,
    /// How long a proposed write can be confirmed.
    pub confirmation_ttl: Period,
    /// The largest request body.
    pub request_bytes: usize,
    /// How much of a tool's result the model reads. A larger one reaches it as a preview.
    pub result_bytes: usize,
    /// Sub-tasks that a task may have open, and that one message may start.
    pub sub_tasks: usize,
    /// How deeply sub-tasks may nest.
    pub sub_task_depth: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            rounds: const { NonZero::new(10).expect("ten is not zero") },
            tool_timeout: Period::seconds(8),
            write_timeout: Period::seconds(60),
            turn_deadline: Period::seconds(5 * 60),
            turn_tokens: 500_000,
            daily_tokens: None,
            agent_daily_tokens: None,
            messages_per_minute: None,
            address_messages_per_minute: None,
            running_turns: None,
            open_streams: None,
            participant_streams: None,
            confirmation_ttl: Period::seconds(24 * 60 * 60),
            request_bytes: 1 << 20,
            result_bytes: 16_000,
            sub_tasks: 8,
            sub_task_depth: 2,
        }
    }
}

impl Limits {
    /// Finds a limit under which nothing could be done. The error names the key.
    pub fn check(&self) -> Result<(), String> {
        let rates = [self.messages_per_minute, self.address_messages_per_minute];
        let zeros = [
            ("turn_tokens", self.turn_tokens == 0),
            ("request_bytes", self.request_bytes == 0),
            ("result_bytes", self.result_bytes == 0),
            ("messages_per_minute", rates[0] == Some(0)),
            ("address_messages_per_minute", rates[1] == Some(0)),
            ("running_turns", self.running_turns == Some(0)),
        ];
        match zeros.into_iter().find(|(_, is_zero)| *is_zero) {
            Some((key, _)) => {
                Err(format!("limits.{key}: 0 would refuse everything; set a high limit to lift it"))
            }
            None => Ok(()),
        }
    }

    /// Fills in the limits that are on by default once others can reach the agent.
    /// Among the `public`, an address is all that tells one caller from another.
    pub fn exposed(mut self, public: bool) -> Self {
        self.daily_tokens.get_or_insert(5_000_000);
        self.agent_daily_tokens.get_or_insert(50_000_000);
        let rate = *self.messages_per_minute.get_or_insert(60);
        let people_per_address = if public { 1 } else { 10 };
        self.address_messages_per_minute.get_or_insert(rate.saturating_mul(people_per_address));
        self.running_turns.get_or_insert(1_000);
        self.open_streams.get_or_insert(10_000);
        self.participant_streams.get_or_insert(50);
        self
    }

    /// Whether the model may call tools in a turn's `round`th round, counted from 1.
    pub(crate) fn allows_calls(&self, round: u32) -> bool {
        let rounds = self.rounds.get();
        round < rounds && round <= rounds.saturating_sub(2).max(1)
    }
}
