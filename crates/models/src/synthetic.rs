//! A model for load tests, which writes as many chunks as it is asked for.

use std::{future::ready, time::Duration};

use futures::{StreamExt, stream};
use kernel::ports::{Completion, Item, ModelEvent, ModelRequest, ModelStream, Usage};
use tokio::time::Instant;

use crate::built_in::{call, say};

const MOST_CHUNKS: u32 = 10_000_000;
const USAGE: &str = "This is the synthetic model. Send N for N chunks (up to ten million), N@R for \
                     R a second, or `call TOOL {arguments}` for a tool call.";

pub(crate) fn answer(request: ModelRequest) -> ModelStream {
    let Some(Item::User(text)) = request.items().next_back() else { return count(1, None) };
    if let Some((chunks, gap)) = parse(text.trim()) {
        return count(chunks, gap);
    }
    match text.trim().strip_prefix("call ").filter(|_| request.allow_calls) {
        Some(rest) => {
            let (name, arguments) = rest.split_once(' ').unwrap_or((rest, ""));
            call(name, arguments.to_owned())
        }
        None => say(USAGE.to_owned()),
    }
}

fn parse(text: &str) -> Option<(u32, Option<Duration>)> {
    let (chunks, gap) = match text.split_once('@') {
        Some((chunks, rate)) => {
            let rate = rate.parse::<f64>().ok().filter(|rate| *rate >= 0.001)?;
            (chunks, Some(Duration::from_secs_f64(rate.recip())))
        }
        None => (text, None),
    };
    Some((chunks.parse().ok().filter(|chunks| *chunks <= MOST_CHUNKS)?, gap))
}

fn count(chunks: u32, gap: Option<Duration>) -> ModelStream {
    let usage = Usage { output: chunks.into(), ..Usage::default() };
    let finished = Ok(ModelEvent::Finished(Completion { usage, ..Completion::default() }));
    let Some(gap) = gap else {
        return stream::iter((0..chunks).map(|i| Ok(chunk(i))).chain([finished])).boxed();
    };
    // Each chunk is due at a fixed time from the start, so a late one does not delay the rest.
    let start = Instant::now();
    let paced = stream::iter(0..chunks).then(move |i| async move {
        if i > 0 {
            tokio::time::sleep_until(start + gap * i).await;
        }
        Ok(chunk(i))
    });
    paced.chain(stream::once(ready(finished))).boxed()
}

fn chunk(i: u32) -> ModelEvent {
    let digit = |shift: u32| char::from(b"0123456789abcdef"[(i >> shift) as usize & 15]);
    ModelEvent::Text([12, 8, 4, 0].into_iter().map(digit).collect())
}
