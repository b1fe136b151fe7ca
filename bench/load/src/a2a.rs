//! The A2A and AG-UI calls that the rows make, each of which checks its answer.
//!
//! Events are searched and not parsed, so that the client is never the bottleneck.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use bytes::BytesMut;
use hyper::{Response, body::Incoming};
use memchr::memmem::{self, Finder};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json};

use crate::http::{self, Connection, Events, excerpt};

const PARKED: &str = "TASK_STATE_INPUT_REQUIRED";

static ARTIFACT_UPDATE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""artifactUpdate""#));
static TEXT: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""text":""#));

#[derive(Deserialize)]
pub struct Rpc<T> {
    pub result: T,
}

#[derive(Deserialize)]
pub struct Sent {
    pub task: Task,
}

#[derive(Deserialize)]
pub struct Task {
    pub id: String,
    status: Status,
    #[serde(default)]
    pub artifacts: Vec<Artifact>,
}

#[derive(Deserialize)]
struct Status {
    state: String,
}

#[derive(Deserialize)]
pub struct Artifact {
    pub parts: Vec<Part>,
}

#[derive(Deserialize)]
pub struct Part {
    #[serde(default)]
    text: String,
    #[serde(default)]
    pub data: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub tasks: Vec<IgnoredAny>,
    pub total_size: usize,
    pub next_page_token: String,
}

impl Task {
    pub fn reply(&self) -> String {
        let parts = self.artifacts.last().into_iter().flat_map(|artifact| &artifact.parts);
        parts.map(|part| &*part.text).collect()
    }

    /// Checks that the turn is over, and that its reply is `expected`.
    pub fn check(&self, expected: &str) -> Result<()> {
        ensure!(self.status.state == PARKED, "the task is {}", self.status.state);
        let reply = self.reply();
        ensure!(reply == expected, "expected the reply {expected:?}, not {reply:?}");
        Ok(())
    }
}

/// As long and as random as a real client's UUID. Ids in sequence would flatter a store's index.
pub fn fresh_id() -> String {
    format!("{:036x}", fastrand::u128(..))
}

/// The parameters of a send. `part` is JSON; with no `task` the message starts one.
pub fn message(part: &str, task: Option<&str>) -> String {
    let (id, task) =
        (fresh_id(), task.map(|id| format!(r#","taskId":"{id}""#)).unwrap_or_default());
    format!(r#"{{"message":{{"messageId":"{id}","role":"ROLE_USER","parts":[{part}]{task}}}}}"#)
}

pub fn text_part(text: &str) -> String {
    format!(r#"{{"text":"{text}"}}"#)
}

/// The metadata of a client that draws the rich catalog.
pub fn rich_client() -> Value {
    let catalogs = json!({ "supportedCatalogIds": ["urn:tiny-harness:catalog:rich:v1"] });
    json!({ "a2uiClientCapabilities": { "v0.9": catalogs } })
}

impl Connection {
    async fn rpc(&mut self, method: &str, params: &str) -> Result<Response<Incoming>> {
        let body = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}"#);
        self.post("/", body).await
    }

    pub async fn call<T: DeserializeOwned>(&mut self, method: &str, params: &str) -> Result<T> {
        Ok(http::json::<Rpc<T>>(self.rpc(method, params).await?).await?.result)
    }

    pub async fn send(&mut self, part: &str, task: Option<&str>) -> Result<Task> {
        Ok(self.call::<Sent>("SendMessage", &message(part, task)).await?.task)
    }

    /// Starts a task with a blocking send for one chunk, and returns its id.
    pub async fn new_task(&mut self) -> Result<String> {
        let task = self.send(&text_part("1"), None).await?;
        task.check("0000").map(|()| task.id)
    }

    pub async fn stream(&mut self, text: &str, task: Option<&str>) -> Result<Events> {
        let params = message(&text_part(text), task);
        self.rpc("SendStreamingMessage", &params).await.map(Events::new)
    }

    /// Streams a whole turn of `count` chunks.
    pub async fn turn(&mut self, count: usize, task: Option<&str>) -> Result<()> {
        self.reply(&count.to_string(), task, count).await
    }

    /// Streams a whole turn, in which `text` must get `count` chunks.
    pub async fn reply(&mut self, text: &str, task: Option<&str>, count: usize) -> Result<()> {
        let mut events = self.stream(text, task).await?;
        events.chunks(count).await?;
        events.finish().await
    }

    /// Streams a whole turn for a rich client. An event after the snapshot must hold `marker`.
    pub async fn expect(&mut self, text: &str, task: Option<&str>, marker: &str) -> Result<()> {
        let params = json!({ "message": {
            "messageId": fresh_id(), "role": "ROLE_USER", "parts": [{ "text": text }],
            "taskId": task, "metadata": rich_client(),
        } });
        let mut events = Events::new(self.rpc("SendStreamingMessage", &params.to_string()).await?);
        events.next().await?;
        events.skip_to(marker).await?;
        events.finish().await
    }

    /// Follows an AG-UI run to its end, and returns the event that holds `marker`.
    pub async fn run(&mut self, input: String, marker: &str) -> Result<BytesMut> {
        let mut events = Events::new(self.post("/ag-ui", input).await?);
        let found = events.skip_to(marker).await?;
        events.ends_with("RUN_FINISHED").await.map(|()| found)
    }

    /// Subscribes, and reads the snapshot.
    pub async fn watch(&mut self, task: &str) -> Result<Events> {
        let response = self.rpc("SubscribeToTask", &format!(r#"{{"id":"{task}"}}"#)).await?;
        let mut events = Events::new(response);
        let first = events.next().await?.context("the subscription ended at once")?;
        let is_snapshot = holds(&first, r#""task":"#) && holds(&first, task);
        ensure!(is_snapshot, "expected a snapshot, not {}", excerpt(&first));
        Ok(events)
    }
}

impl Events {
    /// Reads up to the next chunk of text, and checks that it is the synthetic model's `index`th.
    pub async fn chunk(&mut self, index: usize) -> Result<()> {
        let expected = [12, 8, 4, 0].map(|shift| b"0123456789abcdef"[(index >> shift) & 15]);
        let mut last = Default::default();
        while let Some(event) = self.next().await? {
            let text = ARTIFACT_UPDATE.find(&event).and_then(|_| TEXT.find(&event));
            match text.map(|start| &event[start + TEXT.needle().len()..]) {
                None | Some([b'"', ..]) => last = event,
                Some([a, b, c, d, b'"', ..]) if [*a, *b, *c, *d] == expected => return Ok(()),
                Some(_) => bail!("expected chunk {index}, not {}", excerpt(&event)),
            }
        }
        bail!("the stream ended before chunk {index}, with {}", excerpt(&last))
    }

    pub async fn chunks(&mut self, count: usize) -> Result<()> {
        for index in 0..count {
            self.chunk(index).await?;
        }
        Ok(())
    }

    /// Reads to the end, which must be that of a turn.
    pub async fn finish(self) -> Result<()> {
        self.ends_with(PARKED).await
    }

    pub async fn ends_with(mut self, marker: &str) -> Result<()> {
        let mut last = Default::default();
        while let Some(event) = self.next().await? {
            last = event;
        }
        ensure!(holds(&last, marker), "expected {marker} at the end, not {}", excerpt(&last));
        Ok(())
    }

    pub async fn skip_to(&mut self, marker: &str) -> Result<BytesMut> {
        while let Some(event) = self.next().await? {
            if holds(&event, marker) {
                return Ok(event);
            }
        }
        bail!("the stream ended without {marker}")
    }
}

fn holds(event: &[u8], marker: &str) -> bool {
    memmem::find(event, marker.as_bytes()).is_some()
}
