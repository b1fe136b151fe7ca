//! The Rust peer: an in-memory agent that answers `N` or `N@R` as the `synthetic` model does.
//!
//! Usage: `rust-peer ADDRESS THREADS`

use std::{error::Error, sync::Arc, time::Duration};

use a2a::{
    A2AError, AgentCapabilities, Artifact, Part, StreamResponse, TaskArtifactUpdateEvent,
    TaskState, TaskStatus, TaskStatusUpdateEvent,
};
use a2a_server::{AgentExecutor, DefaultRequestHandler, ExecutorContext, InMemoryTaskStore};
use axum::serve::ListenerExt;
use futures::stream::{self, BoxStream, StreamExt};
use tokio::{runtime::Builder, time::Instant};

type Events = BoxStream<'static, Result<StreamResponse, A2AError>>;

struct Counter;

impl AgentExecutor for Counter {
    fn execute(&self, context: ExecutorContext) -> Events {
        let text = context.message.as_ref().and_then(|message| message.text()).unwrap_or("");
        let (count, rate) = text.split_once('@').unwrap_or((text, ""));
        let (count, rate) = (count.parse().unwrap_or(0), rate.parse::<u32>().ok());
        let first = status(&context, TaskState::Working);
        let last = status(&context, TaskState::InputRequired);

        let (ids, began) = (Arc::new(context.task_info()), Instant::now());
        let chunks = stream::iter(0..count).then(move |index: u32| {
            let ids = ids.clone();
            async move {
                match rate {
                    Some(rate) => {
                        tokio::time::sleep_until(began + Duration::from_secs(1) * index / rate)
                            .await;
                    }
                    // The SDK drops a reader that is 32 events behind, so readers get a turn.
                    None if index % 8 == 7 => tokio::task::yield_now().await,
                    None => {}
                }
                chunk(&ids, index, count)
            }
        });
        stream::iter([first]).chain(chunks).chain(stream::iter([last])).map(Ok).boxed()
    }

    fn cancel(&self, context: ExecutorContext) -> Events {
        stream::iter([Ok(status(&context, TaskState::Canceled))]).boxed()
    }
}

fn status(context: &ExecutorContext, state: TaskState) -> StreamResponse {
    let (task_id, context_id) = context.task_info();
    let status = TaskStatus { state, message: None, timestamp: None };
    StreamResponse::StatusUpdate(TaskStatusUpdateEvent {
        task_id,
        context_id,
        status,
        metadata: None,
    })
}

fn chunk((task_id, context_id): &(String, String), index: u32, count: u32) -> StreamResponse {
    StreamResponse::ArtifactUpdate(TaskArtifactUpdateEvent {
        task_id: task_id.clone(),
        context_id: context_id.clone(),
        artifact: Artifact {
            artifact_id: "reply".into(),
            name: Some("reply".into()),
            description: None,
            parts: vec![Part::text(format!("{:04x}", index % 65_536))],
            metadata: None,
            extensions: None,
        },
        append: Some(index > 0),
        last_chunk: Some(index + 1 == count),
        metadata: None,
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, address, threads] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: rust-peer ADDRESS THREADS".into());
    };
    let runtime = match threads.parse()? {
        1 => Builder::new_current_thread().enable_all().build()?,
        threads => Builder::new_multi_thread().worker_threads(threads).enable_all().build()?,
    };
    runtime.block_on(async {
        let capabilities = AgentCapabilities { streaming: Some(true), ..Default::default() };
        let handler = DefaultRequestHandler::new(Counter, InMemoryTaskStore::new())
            .with_capabilities(capabilities);
        let listener = tokio::net::TcpListener::bind(address).await?;
        let listener = listener.tap_io(|socket| _ = socket.set_nodelay(true));
        let card = axum::routing::get(async || "{}");
        let router = a2a_server::jsonrpc::jsonrpc_router(Arc::new(handler));
        Ok(axum::serve(listener, router.route("/.well-known/agent-card.json", card)).await?)
    })
}
