//! Open streams: how many there may be, and that none outlives its credential.

use std::{collections::HashMap, io, sync::Arc, time::Duration};

use axum::{body::Body, response::Response};
use futures::{StreamExt, future::BoxFuture, stream};
use kernel::{Limits, ParticipantId, Refusal};
use parking_lot::Mutex;

use super::address::Address;

const RETRY_AFTER: Duration = Duration::from_secs(5);

/// Whom a stream counts against.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Participant(ParticipantId),
    /// For visitors, of whom one address can make any number.
    Address(Address),
}

#[derive(Clone, Default)]
pub(super) struct Streams(Arc<Mutex<Open>>);

#[derive(Default)]
struct Open {
    total: usize,
    by_holder: HashMap<Holder, usize>,
}

impl Streams {
    pub(super) fn count(&self) -> usize {
        self.0.lock().total
    }

    pub(super) fn open(&self, holder: Holder, limits: &Limits) -> Result<Slot, Refusal> {
        let refuse = |reason| Err(Refusal::Limited { reason, retry_after: RETRY_AFTER });
        let mut open = self.0.lock();
        let held = open.by_holder.get(&holder).copied().unwrap_or(0);
        if let Some(cap) = limits.participant_streams.filter(|cap| held >= *cap) {
            return refuse(match holder {
                Holder::Participant(_) => format!("a participant may hold {cap} streams open"),
                Holder::Address(_) => format!("an address may hold {cap} streams open"),
            });
        }
        if limits.open_streams.is_some_and(|cap| open.total >= cap) {
            return refuse("the agent holds as many streams open as it may".into());
        }
        open.total += 1;
        open.by_holder.insert(holder.clone(), held + 1);
        Ok(Slot { streams: self.clone(), holder })
    }
}

/// A place among the open streams, until it is dropped.
pub(super) struct Slot {
    streams: Streams,
    holder: Holder,
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut open = self.streams.0.lock();
        open.total -= 1;
        match open.by_holder.get_mut(&self.holder) {
            Some(held) if *held > 1 => *held -= 1,
            _ => drop(open.by_holder.remove(&self.holder)),
        }
    }
}

/// The right to answer with one stream.
pub(crate) struct Permit {
    pub(super) slot: Slot,
    /// Resolves when the credential stops being good, if it can.
    pub(super) lapse: Option<BoxFuture<'static, ()>>,
}

impl Permit {
    /// Ties the permit to a response's body. When the credential lapses, the body breaks off:
    /// a client would take a clean end for success.
    pub(crate) fn hold(self, response: Response) -> Response {
        let mut permit = self;
        response.map(|body| {
            let mut chunks = body.into_data_stream();
            Body::from_stream(stream::poll_fn(move |context| {
                let Permit { slot: _held, lapse } = &mut permit;
                if lapse.take_if(|lapse| lapse.as_mut().poll(context).is_ready()).is_some() {
                    let cause = io::Error::other("the credential has lapsed");
                    chunks = Body::from_stream(stream::iter([Err::<Vec<u8>, _>(cause)]))
                        .into_data_stream();
                }
                chunks.poll_next_unpin(context)
            }))
        })
    }
}
