//! What the two models share that need no provider.

use futures::{StreamExt, stream};
use kernel::ports::{
    Completion, Model, ModelEvent, ModelIdentity, ModelRequest, ModelStream, ToolCall,
};

pub(crate) struct BuiltIn {
    pub identity: ModelIdentity,
    pub answer: fn(ModelRequest) -> ModelStream,
}

impl Model for BuiltIn {
    fn identity(&self) -> &ModelIdentity {
        &self.identity
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        (self.answer)(request)
    }
}

/// A whole round that is one piece of text.
pub(crate) fn say(text: String) -> ModelStream {
    stream::iter([ModelEvent::Text(text), ModelEvent::Finished(Completion::default())].map(Ok))
        .boxed()
}

/// A whole round that is one call.
pub(crate) fn call(name: &str, arguments: String) -> ModelStream {
    let id = format!("call_{:016x}", fastrand::u64(..));
    let calls = vec![ToolCall { id, name: name.to_owned(), arguments }];
    let finished = ModelEvent::Finished(Completion { calls, ..Completion::default() });
    stream::iter([Ok(finished)]).boxed()
}
