//! How the kernel's values are written in columns. These numbers are stored, so they never change.

use jiff::civil::Date;
use kernel::{
    Kind, State,
    ports::{Commit, StoreError},
};

pub(crate) fn state_code(state: State) -> i16 {
    match state {
        State::Working => 1,
        State::AwaitingMessage => 2,
        State::AwaitingAnswer => 3,
        State::AwaitingConfirmation => 4,
        State::Completed => 5,
        State::Canceled => 6,
        State::Failed => 7,
    }
}

pub(crate) fn state_of(code: i16) -> Option<State> {
    State::ALL.into_iter().find(|state| state_code(*state) == code)
}

pub(crate) fn day_code(day: Date) -> i32 {
    i32::from(day.year()) * 10_000 + i32::from(day.month()) * 100 + i32::from(day.day())
}

pub(crate) fn kind_code(kind: Kind) -> i16 {
    match kind {
        Kind::Human => 1,
        Kind::Agent => 2,
    }
}

pub(crate) fn kind_of(code: i16) -> Option<Kind> {
    [Kind::Human, Kind::Agent].into_iter().find(|kind| kind_code(*kind) == code)
}

pub(crate) fn details_json(commit: &Commit) -> Result<Option<String>, StoreError> {
    let json = commit.listing.as_ref().map(|listing| serde_json::to_string(&listing.details));
    json.transpose().map_err(|error| StoreError(error.to_string()))
}

/// A provider's count is capped, so that no day's sum of them overflows.
pub(crate) fn token_count(tokens: u64) -> i64 {
    tokens.min(u32::MAX.into()).cast_signed()
}
