//! A model behind HTTP: one round, with its retries, in any wire format.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use kernel::ports::{
    Model, ModelError, ModelEvent, ModelIdentity, ModelRequest, ModelStream, ToolSpec,
};
use parking_lot::Mutex;
use serde_json::{json, value::RawValue};

use crate::{
    concession::Concession,
    endpoint::Endpoint,
    failure::{Cause, Failure},
    frames::{Frames, frames},
    reply::{Progress, Reply},
    turns::{self, Turn},
    wire::{Decoder, Prompt, Tools, Wire},
};

pub(crate) struct Remote(Arc<Shared>);

struct Shared {
    identity: ModelIdentity,
    wire: Box<dyn Wire>,
    endpoint: Endpoint,
    definitions: Mutex<Option<Arc<Definitions>>>,
    /// By model and effort, since a model may refuse one effort and take another.
    concessions: Mutex<HashMap<String, Vec<Concession>>>,
}

/// A list of tools in the provider's form; `None` if it can take none of them.
struct Definitions {
    of: Arc<[ToolSpec]>,
    json: Option<Box<RawValue>>,
}

impl Remote {
    pub(crate) fn new(identity: ModelIdentity, wire: Box<dyn Wire>, endpoint: Endpoint) -> Self {
        let (definitions, concessions) = Default::default();
        Self(Arc::new(Shared { identity, wire, endpoint, definitions, concessions }))
    }
}

impl Model for Remote {
    fn identity(&self) -> &ModelIdentity {
        &self.0.identity
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        let round = Round::new(self.0.clone(), request);
        stream::unfold(Some(round), |round| async {
            let mut round = round?;
            let event = round.next().await;
            let is_last = matches!(event, Ok(ModelEvent::Finished(_)) | Err(_));
            Some((event, (!is_last).then_some(round)))
        })
        .boxed()
    }
}

impl Shared {
    fn define(&self, tools: &Arc<[ToolSpec]>) -> Result<Arc<Definitions>, Failure> {
        let mut cached = self.definitions.lock();
        if let Some(known) = cached.as_ref().filter(|known| Arc::ptr_eq(&known.of, tools)) {
            return Ok(known.clone());
        }
        let json = self.encode_tools(tools)?;
        let definitions = Arc::new(Definitions { of: tools.clone(), json });
        // A request with no tools, such as a compaction, leaves the usual list cached.
        if !tools.is_empty() {
            *cached = Some(definitions.clone());
        }
        Ok(definitions)
    }

    fn encode_tools(&self, tools: &[ToolSpec]) -> Result<Option<Box<RawValue>>, Failure> {
        let list = self.wire.tools(tools);
        let json = (!list.is_empty()).then(|| serde_json::value::to_raw_value(&list));
        Ok(json.transpose()?)
    }
}

struct Round {
    shared: Arc<Shared>,
    request: ModelRequest,
    model: String,
    /// Names whoever can read back the reasoning of this round.
    author: String,
    setting: String,
    concessions: Vec<Concession>,
    retried: u32,
    attempt: Option<Attempt>,
    /// Some of the current attempt has been passed on.
    has_streamed: bool,
    /// Why the last attempt failed, until the wait for the next begins.
    failure: Option<Failure>,
}

struct Attempt {
    frames: Frames,
    decoder: Box<dyn Decoder>,
    reply: Reply,
}

impl Round {
    fn new(shared: Arc<Shared>, request: ModelRequest) -> Self {
        let model = request.options.model.as_ref().unwrap_or(&shared.identity.name).clone();
        let author = format!("{}/{model}", shared.wire.name());
        let setting = format!("{model} {:?}", request.options.effort);
        let concessions = shared.concessions.lock().get(&setting).cloned().unwrap_or_default();
        let (retried, attempt, has_streamed, failure) = Default::default();
        Self {
            shared,
            request,
            model,
            author,
            setting,
            concessions,
            retried,
            attempt,
            has_streamed,
            failure,
        }
    }

    async fn next(&mut self) -> Result<ModelEvent, ModelError> {
        loop {
            if let Some(failure) = self.failure.take() {
                self.recover(failure).await?;
                if std::mem::take(&mut self.has_streamed) {
                    return Ok(ModelEvent::Restarted);
                }
            }
            match self.advance().await {
                Ok(event) => {
                    self.has_streamed = true;
                    return Ok(event);
                }
                Err(failure) => self.failure = Some(failure),
            }
        }
    }

    async fn advance(&mut self) -> Result<ModelEvent, Failure> {
        let mut attempt = match self.attempt.take() {
            Some(attempt) => attempt,
            None => self.begin().await?,
        };
        if let Some(event) = attempt.next().await? {
            self.attempt = Some(attempt);
            return Ok(event);
        }
        let Attempt { frames, mut decoder, mut reply } = attempt;
        // The connection returns to the pool only once its body has been read to the end.
        tokio::spawn(tokio::time::timeout(Duration::from_secs(1), frames.take(16).count()));
        decoder.finish(&mut reply);
        Ok(ModelEvent::Finished(reply.complete(&self.request, &self.author)))
    }

    async fn begin(&mut self) -> Result<Attempt, Failure> {
        let Shared { wire, endpoint, .. } = &*self.shared;
        let body = self.body()?;
        let response = endpoint.post(&wire.route(&self.model), body).await?;
        // The provider took the request, so what was given up for it was given up rightly.
        if !self.concessions.is_empty() {
            let lasting = self.concessions.iter().copied().filter(|made| made.lasts()).collect();
            self.shared.concessions.lock().insert(self.setting.clone(), lasting);
        }
        let frames = frames(response, wire.framing());
        Ok(Attempt { frames, decoder: wire.decoder(), reply: Reply::default() })
    }

    fn body(&self) -> Result<Vec<u8>, Failure> {
        let (shared, request) = (&self.shared, &self.request);
        let keeps = |concession| !self.concessions.contains(&concession);
        let turns = turns::of(request, keeps(Concession::Replay).then_some(&*self.author));
        let definitions = shared.define(&request.tools)?;
        let has_calls = turns.iter().any(|turn| matches!(turn, Turn::Results(_)));
        let stand_in;
        let (tools, json) = match definitions.json.as_deref() {
            Some(json) if request.allow_calls => (Tools::Callable, Some(json)),
            _ if !(has_calls && shared.wire.history_needs_tools()) => (Tools::Absent, None),
            Some(json) => (Tools::Forbidden, Some(json)),
            None => {
                stand_in = shared.encode_tools(&[stand_in_tool()])?;
                (Tools::Forbidden, stand_in.as_deref())
            }
        };
        Ok(shared.wire.body(&Prompt {
            task: request.task,
            model: &self.model,
            system: Some(&*request.system).filter(|system| !system.trim().is_empty()),
            turns,
            tools,
            definitions: json,
            temperature: request.options.temperature.filter(|_| keeps(Concession::Temperature)),
            effort: request.options.effort.filter(|_| keeps(Concession::Effort)),
            max_output_tokens: request.options.max_output_tokens,
            concessions: &self.concessions,
        })?)
    }

    async fn recover(&mut self, failure: Failure) -> Result<(), ModelError> {
        let endpoint = &self.shared.endpoint;
        if let Some(concession) = Concession::after(&failure, &self.request, &self.concessions) {
            tracing::warn!("{} Going on without {concession}.", endpoint.explain(&failure));
            self.concessions.push(concession);
            return Ok(());
        }
        endpoint.back_off(failure, self.retried).await?;
        self.retried += 1;
        Ok(())
    }
}

impl Attempt {
    /// The next piece of the reply, or `None` once it is whole.
    async fn next(&mut self) -> Result<Option<ModelEvent>, Failure> {
        loop {
            if let Some(event) = self.reply.take_event() {
                return Ok(Some(event));
            }
            if self.reply.progress == Progress::Closed {
                return Ok(None);
            }
            match self.frames.next().await {
                Some(Ok(frame)) => self.decoder.read(&frame, &mut self.reply)?,
                _ if self.reply.progress == Progress::Stopped => {
                    self.frames = stream::empty().boxed();
                    return Ok(None);
                }
                Some(Err(failure)) => return Err(failure),
                None => return Err(Failure::new(Cause::Broken, "its answer stopped halfway")),
            }
        }
    }
}

/// For a provider that refuses calls in the history unless some tool is defined.
fn stand_in_tool() -> ToolSpec {
    let description = "No tool can be called now.".into();
    ToolSpec { name: "unavailable".into(), description, parameters: json!({}) }
}
