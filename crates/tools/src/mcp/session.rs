//! One connection to a server, over either transport and in either era of the protocol.

use std::{sync::Arc, time::Duration};

use rmcp::{
    ClientHandler, Peer, RoleClient, ServiceError,
    model::{
        ClientConfig, Implementation, ListToolsRequest, PaginatedRequestParams, ProtocolVersion,
        ServerResult, SubscriptionFilter,
    },
    service::{
        ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext,
        RunningService,
    },
    transport::{
        StreamableHttpClientTransport, async_rw::AsyncRwTransport,
        streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Notify;
use url::Url;

use super::{endpoint::Endpoint, failure, process::Process};
use crate::secrets::Secrets;

/// Room for a result of tens of megabytes that comes both as text and as structured content.
const MAX_MESSAGE_BYTES: usize = 64 << 20;
const MAX_PAGES: usize = 1000;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Under the five seconds after which Node, Uvicorn and Apache close a connection. A write that is
/// sent as one closes has an unknown outcome.
const KEPT_IDLE: Duration = Duration::from_secs(4);

pub(super) type Session = RunningService<RoleClient, Client>;

/// Our side of a connection. It declares no capability, so a server can ask nothing of the model.
#[derive(Clone)]
pub(super) struct Client {
    pub server: Arc<str>,
    pub secrets: Arc<Secrets>,
    /// Rung when the list of tools should be read again.
    pub stale: Arc<Notify>,
}

impl ClientHandler for Client {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        info.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        info.client_info = Implementation::new("tiny-harness", env!("CARGO_PKG_VERSION"));
        info
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.stale.notify_one();
    }
}

impl Client {
    /// Connects. A command's process is left in `process` whatever happens, for the caller to stop.
    ///
    /// `initialize` goes first: an older server may meet `server/discover` with silence, while a
    /// server that has dropped `initialize` refuses it at once.
    pub(super) async fn connect(
        &self,
        endpoint: &Endpoint,
        process: &mut Option<Process>,
    ) -> Result<Session, String> {
        let refusal = match self.open(endpoint, ClientLifecycleMode::Initialize, process).await? {
            Ok(session) => return Ok(session),
            Err(refusal @ ClientInitializeError::JsonRpcError(_)) => refusal,
            Err(error) => return Err(failure::of_handshake(&error)),
        };
        let preferred_versions = vec![ProtocolVersion::LATEST];
        let discover = ClientLifecycleMode::Discover { preferred_versions };
        self.open(endpoint, discover, process).await?.map_err(|_| failure::of_handshake(&refusal))
    }

    async fn open(
        &self,
        endpoint: &Endpoint,
        lifecycle: ClientLifecycleMode,
        process: &mut Option<Process>,
    ) -> Result<Result<Session, ClientInitializeError>, String> {
        Ok(match endpoint {
            Endpoint::Command(launch) => {
                let (child, output, input) = Process::spawn(&self.server, launch, &self.secrets)?;
                *process = Some(child);
                let transport = AsyncRwTransport::new_client(output, input)
                    .with_max_line_length(MAX_MESSAGE_BYTES);
                self.clone().serve_with_lifecycle(transport, lifecycle).await
            }
            Endpoint::Http { url, headers } => {
                let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
                config.custom_headers.clone_from(headers);
                config.max_concurrent_requests = 256;
                config.max_sse_event_size = MAX_MESSAGE_BYTES;
                config.max_json_response_size = MAX_MESSAGE_BYTES;
                let transport =
                    StreamableHttpClientTransport::with_client(http_client(url)?, config);
                self.clone().serve_with_lifecycle(transport, lifecycle).await
            }
        })
    }

    /// Without `initialize`, a server tells of changes only on a subscription. This returns when
    /// that ends, and never if there is none.
    pub(super) async fn follow_changes(&self, peer: &Peer<RoleClient>) {
        let offers_changes = peer.peer_info().is_some_and(|info| {
            let tools = info.capabilities.tools.as_ref();
            !info.protocol_version.has_initialize()
                && tools.is_some_and(|tools| tools.list_changed == Some(true))
        });
        let mut filter = SubscriptionFilter::default();
        filter.tools_list_changed = Some(true);
        if offers_changes && let Ok(mut changes) = peer.listen(filter).await {
            // The first ring covers a change between the listing and the subscription.
            self.stale.notify_one();
            while let Ok(Some(_)) = changes.next().await {
                self.stale.notify_one();
            }
        } else {
            std::future::pending().await
        }
    }
}

fn http_client(url: &Url) -> Result<reqwest::Client, String> {
    // Many servers redirect `/mcp` to `/mcp/`.
    let builder = outbound::client_for(url).redirect(outbound::within_origin());
    // Only TLS makes a connection worth keeping. On a used one, a server that leaves Nagle's
    // algorithm on holds each event back for 40 ms, and TLS front ends turn that off.
    let kept = if url.scheme() == "https" { usize::MAX } else { 0 };
    let builder = builder.pool_max_idle_per_host(kept).pool_idle_timeout(KEPT_IDLE);
    builder.connect_timeout(CONNECT_TIMEOUT).build().map_err(|error| outbound::root_cause(&error))
}

/// Every tool's definition, still as JSON: read as one list, a malformed tool would hide the rest.
pub(super) async fn list_tools(peer: &Peer<RoleClient>) -> Result<Vec<Value>, String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Page {
        tools: Vec<Value>,
        next_cursor: Option<String>,
    }

    let mut tools = Vec::new();
    let mut cursor = None;
    for _ in 0..MAX_PAGES {
        let params = PaginatedRequestParams::default().with_cursor(cursor);
        let result: ServerResult =
            match peer.send_request(ListToolsRequest::with_param(params).into()).await {
                Err(ServiceError::McpError(_)) if !offers_tools(peer) => return Ok(tools),
                result => result.map_err(|error| failure::of_request(&error).to_string())?,
            };
        let page: Page = serde_json::to_value(result)
            .and_then(serde_json::from_value)
            .map_err(|error| format!("its list of tools is malformed: {error}"))?;
        tools.extend(page.tools);
        cursor = page.next_cursor.filter(|cursor| !cursor.is_empty());
        if cursor.is_none() {
            return Ok(tools);
        }
    }
    Err(format!("its list of tools does not end within {MAX_PAGES} pages"))
}

fn offers_tools(peer: &Peer<RoleClient>) -> bool {
    peer.peer_info().is_some_and(|info| info.capabilities.tools.is_some())
}
