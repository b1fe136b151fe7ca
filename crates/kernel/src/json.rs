//! JSON as it is stored and measured.

use std::io;

use serde::{Serialize, de::DeserializeOwned};

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    // Most batches fit, so that the buffer seldom has to grow.
    let mut json = Vec::with_capacity(1_024);
    serde_json::to_writer(&mut json, value)
        .expect("the kernel's types have string keys and cannot fail to serialise");
    json
}

/// What is stored was parsed under the limit on depth, and is now wrapped a few levels deeper.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    let mut json = serde_json::Deserializer::from_slice(bytes);
    json.disable_recursion_limit();
    T::deserialize(&mut json)
}

/// The JSON of `value` if it is at most `bytes` long. A larger one costs no more than that.
pub(crate) fn within(value: &impl Serialize, bytes: usize) -> Option<String> {
    let mut json = Bounded { written: Vec::new(), bytes };
    serde_json::to_writer(&mut json, value).ok()?;
    String::from_utf8(json.written).ok()
}

struct Bounded {
    written: Vec<u8>,
    bytes: usize,
}

impl io::Write for Bounded {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        let is_full = self.written.len() + piece.len() > self.bytes;
        if is_full { Ok(0) } else { self.written.write(piece) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
