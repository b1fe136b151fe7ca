//! Cuts a response into the JSON texts that it carries.

use std::io;

use futures::{StreamExt, TryStreamExt, future::ready, stream, stream::BoxStream};
use reqwest::{Response, header::CONTENT_TYPE};
use sse_stream::SseByteStream;
use tokio_util::{
    codec::{FramedRead, LinesCodec},
    io::StreamReader,
};

use crate::failure::{Cause, Failure};

/// Several times what the longest reply of any model takes on the wire.
const LONGEST_RESPONSE: usize = 256 << 20;

pub(crate) type Frames = BoxStream<'static, Result<String, Failure>>;

#[derive(Clone, Copy)]
pub(crate) enum Framing {
    Events,
    Lines,
    Whole,
}

pub(crate) fn frames(response: Response, framing: Framing) -> Frames {
    let media_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let framing = match (framing, media_type.unwrap_or_default()) {
        (_, media_type) if media_type.starts_with("text/html") => {
            let failure = Failure::new(Cause::Misdirected, "it answered with a web page");
            return stream::once(ready(Err(failure))).boxed();
        }
        // Some servers ignore the request to stream.
        (Framing::Events, media_type) if media_type.starts_with("application/json") => {
            Framing::Whole
        }
        _ => framing,
    };
    let mut received = 0;
    let bytes = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| io::Error::other(error.without_url()))?;
        received += chunk.len();
        if received > LONGEST_RESPONSE {
            return Err(io::Error::other("its answer does not end"));
        }
        Ok(chunk)
    });
    let frames = match framing {
        Framing::Events => SseByteStream::new(bytes)
            .map_ok(|event| event.data.unwrap_or_default())
            .map_err(|error| Failure::broken(&error))
            .boxed(),
        Framing::Lines => FramedRead::new(StreamReader::new(bytes), LinesCodec::new())
            .map_err(|error| Failure::broken(&error))
            .boxed(),
        Framing::Whole => stream::once(bytes.map_ok(Vec::from).try_concat())
            .map_ok(|body| String::from_utf8_lossy(&body).into_owned())
            .map_err(|error| Failure::broken(&error))
            .boxed(),
    };
    frames.try_filter(|frame| ready(!frame.trim().is_empty())).boxed()
}
