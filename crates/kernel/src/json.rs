//! JSON as it is stored.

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
