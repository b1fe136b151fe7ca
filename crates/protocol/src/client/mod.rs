//! A client for any A2A 1.0 agent that has a JSON-RPC interface.

mod error;
mod http;

use std::{fmt, sync::Arc, time::Duration};

use futures::{StreamExt, stream::BoxStream};
use reqwest::header::{self, HeaderMap, HeaderValue};
use serde::de::DeserializeOwned;
use url::Url;

pub use self::error::ClientError;
use crate::{
    AgentCard, CancelTaskRequest, GetExtendedAgentCardRequest, GetTaskRequest, ListTasksRequest,
    ListTasksResponse, SendMessageRequest, SendMessageResponse, StreamResponse,
    SubscribeToTaskRequest, Task, Text,
    extensions::{self, ActivityParams},
    jsonrpc::{self, Call},
};

/// For calls that only read. Sending and cancelling take as long as the agent's work does.
const READ_TIMEOUT: Duration = Duration::from_secs(30);

/// The events of one stream. It ends after its first error, and with [`ClientError::Dropped`] if
/// it closes while the task is working. Dropping it leaves the task alone.
pub type Events = BoxStream<'static, Result<StreamResponse, ClientError>>;

/// Who is calling.
#[derive(Clone, Default)]
pub struct Credentials {
    /// Asserted in the header and on each message, unless the card says that a credential
    /// names the participant.
    pub participant: Option<String>,
    /// Asserts `participant` beside a token too, so that the agent refuses another's token. Set it
    /// when a person named the participant, and not when it is a default.
    pub insist: bool,
    /// A bearer token.
    pub token: Option<String>,
    /// The [`Client::cookie`] of an earlier connection to the same origin.
    pub cookie: Option<String>,
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials")
            .field("participant", &self.participant)
            .finish_non_exhaustive()
    }
}

/// A connection to one agent. Clones share it.
#[derive(Debug, Clone)]
pub struct Client {
    http: reqwest::Client,
    card: Arc<AgentCard>,
    /// For the card's origin, which may not be the endpoint's.
    card_http: reqwest::Client,
    card_url: Url,
    endpoint: Url,
    headers: HeaderMap,
    tenant: Text,
    participant: Option<Text>,
}

impl Client {
    /// Reads the card of the agent at `url`, which is its base URL or the card's own.
    pub async fn connect(url: &Url, credentials: Credentials) -> Result<Self, ClientError> {
        let card_http = http::client_for(url)?;
        let mut headers = HeaderMap::new();
        headers.insert(crate::VERSION_HEADER, HeaderValue::from_static(crate::VERSION));
        if let Some(token) = &credentials.token {
            headers.insert(header::AUTHORIZATION, secret("token", &format!("Bearer {token}"))?);
        }
        if let Some(cookie) = &credentials.cookie {
            headers.insert(header::COOKIE, secret("cookie", cookie)?);
        }

        let card_url = card_url(url);
        let (card, cookies) = read_card(&card_http, &card_url, &headers).await?;
        if let Some(cookies) = cookies {
            headers.insert(header::COOKIE, secret("cookie", &cookies)?);
        }

        let (endpoint, tenant) = jsonrpc_interface(&card, &card_url)?;
        let mut http = card_http.clone();
        if endpoint.origin() != url.origin() {
            if credentials.token.is_some() {
                let [given, named] = [url, &endpoint].map(|url| url.origin().ascii_serialization());
                return Err(ClientError::ForeignOrigin { given, named });
            }
            headers.remove(header::COOKIE);
            http = http::client_for(&endpoint)?;
        }

        let asserts = match card.params::<ActivityParams>().and_then(|ours| ours.auth).as_deref() {
            None | Some("local") => true,
            Some("public") => false,
            Some(_) => credentials.insist,
        };
        let participant = credentials.participant.filter(|_| asserts).map(Text::from);
        if let Some(id) = &participant {
            let id = HeaderValue::from_str(id).or(Err(ClientError::BadHeader("participant")))?;
            headers.insert(crate::PARTICIPANT_HEADER, id);
        }
        let card = Arc::new(card);
        Ok(Self { http, card, card_http, card_url, endpoint, headers, tenant, participant })
    }

    /// Asks for A2UI, which other agents send only to a client that activates its extension.
    pub fn with_a2ui(mut self) -> Self {
        let uri = HeaderValue::from_static(extensions::A2UI_URI);
        self.headers.insert(crate::EXTENSIONS_HEADER, uri);
        self
    }

    pub fn card(&self) -> &AgentCard {
        &self.card
    }

    /// Reads the card again, for what may have changed since [`Client::connect`], such as commands.
    pub async fn current_card(&self) -> Result<AgentCard, ClientError> {
        Ok(read_card(&self.card_http, &self.card_url, &self.headers).await?.0)
    }

    /// Where calls go.
    pub fn endpoint(&self) -> &Url {
        &self.endpoint
    }

    /// The session of a visitor to a public agent. Whoever holds it is that visitor.
    pub fn cookie(&self) -> Option<&str> {
        self.headers.get(header::COOKIE)?.to_str().ok()
    }

    /// Whether the agent streams. If it does not, it cannot be subscribed to.
    pub fn streams(&self) -> bool {
        self.card.capabilities.streaming == Some(true)
    }

    /// Sends a message, and waits until its task parks or ends.
    pub async fn send(
        &self,
        request: impl Into<SendMessageRequest>,
    ) -> Result<SendMessageResponse, ClientError> {
        self.call(Call::SendMessage(self.signed(request.into())), None).await
    }

    /// Sends a message, and returns once the agent has accepted it. From an agent that does not
    /// stream, the only event is the result of [`Client::send`].
    pub async fn stream(
        &self,
        request: impl Into<SendMessageRequest>,
    ) -> Result<Events, ClientError> {
        if !self.streams() {
            let only = self.send(request).await?;
            return Ok(futures::stream::iter([Ok(only.into())]).boxed());
        }
        let call = Call::SendStreamingMessage(self.signed(request.into()));
        http::events(self.post(&call, None).await?).await
    }

    /// Follows a task from a snapshot on. A terminal task is refused with
    /// [`UnsupportedOperation`](crate::ErrorKind::UnsupportedOperation); read it with [`Client::get`].
    pub async fn subscribe(&self, id: &str) -> Result<Events, ClientError> {
        let request = SubscribeToTaskRequest { id: id.into(), tenant: self.tenant.clone() };
        http::events(self.post(&Call::SubscribeToTask(request), None).await?).await
    }

    /// Reads a task, with all of its history or only the newest `history_length` messages.
    pub async fn get(&self, id: &str, history_length: Option<i32>) -> Result<Task, ClientError> {
        let request = GetTaskRequest { id: id.into(), history_length, tenant: self.tenant.clone() };
        self.call(Call::GetTask(request), Some(READ_TIMEOUT)).await
    }

    pub async fn list(&self, request: ListTasksRequest) -> Result<ListTasksResponse, ClientError> {
        let request = ListTasksRequest { tenant: self.tenant.clone(), ..request };
        self.call(Call::ListTasks(request), Some(READ_TIMEOUT)).await
    }

    pub async fn cancel(&self, id: &str) -> Result<Task, ClientError> {
        let tenant = self.tenant.clone();
        let request = CancelTaskRequest { id: id.into(), tenant, ..CancelTaskRequest::default() };
        self.call(Call::CancelTask(request), None).await
    }

    /// Reads the card that the agent shows to this caller.
    pub async fn extended_card(&self) -> Result<AgentCard, ClientError> {
        let request = GetExtendedAgentCardRequest { tenant: self.tenant.clone() };
        self.call(Call::GetExtendedAgentCard(request), Some(READ_TIMEOUT)).await
    }

    fn signed(&self, mut request: SendMessageRequest) -> SendMessageRequest {
        request.tenant = self.tenant.clone();
        request.message.metadata.participant_id = self.participant.clone();
        request
    }

    async fn call<T: DeserializeOwned>(
        &self,
        call: Call,
        timeout: Option<Duration>,
    ) -> Result<T, ClientError> {
        http::result(&http::body(self.post(&call, timeout).await?).await?, &self.endpoint)
    }

    async fn post(
        &self,
        call: &Call,
        timeout: Option<Duration>,
    ) -> Result<reqwest::Response, ClientError> {
        let mut request = self.http.post(self.endpoint.clone()).headers(self.headers.clone());
        if matches!(call, Call::SendStreamingMessage(_) | Call::SubscribeToTask(_)) {
            request = request.header(header::ACCEPT, "text/event-stream");
        }
        if let Some(timeout) = timeout {
            request = request.timeout(timeout);
        }
        http::send(request.json(&jsonrpc::request(call)), &self.endpoint).await
    }
}

fn card_url(url: &Url) -> Url {
    let mut card = url.clone();
    if !url.path().ends_with(".json") {
        card.set_path(&format!("{}{}", url.path().trim_end_matches('/'), crate::CARD_PATH));
    }
    card
}

/// The card, and the cookies that came with it.
async fn read_card(
    http: &reqwest::Client,
    url: &Url,
    headers: &HeaderMap,
) -> Result<(AgentCard, Option<String>), ClientError> {
    let request = http.get(url.clone()).headers(headers.clone()).timeout(READ_TIMEOUT);
    let response = http::send(request, url).await?;
    let cookies = cookies_set_by(response.headers());
    let card = serde_json::from_slice(&http::body(response).await?);
    Ok((card.map_err(|error| http::invalid(url, error))?, cookies))
}

fn jsonrpc_interface(card: &AgentCard, card_url: &Url) -> Result<(Url, Text), ClientError> {
    let interface = card.supported_interfaces.iter().find(|interface| {
        interface.protocol_binding.eq_ignore_ascii_case(crate::JSONRPC_BINDING)
            && !interface.protocol_version.starts_with("0.")
    });
    let interface = interface
        .ok_or_else(|| http::invalid(card_url, "the card lists no JSON-RPC interface for 1.0"))?;
    let endpoint = card_url.join(&interface.url).map_err(|error| http::invalid(card_url, error))?;
    Ok((endpoint, interface.tenant.clone()))
}

/// The `Cookie` header that answers a response's `Set-Cookie` headers.
fn cookies_set_by(headers: &HeaderMap) -> Option<String> {
    let set = headers.get_all(header::SET_COOKIE).iter();
    let pairs: Vec<_> = set.filter_map(|value| value.to_str().ok()?.split(';').next()).collect();
    (!pairs.is_empty()).then(|| pairs.join("; "))
}

fn secret(what: &'static str, text: &str) -> Result<HeaderValue, ClientError> {
    outbound::sensitive(text).ok_or(ClientError::BadHeader(what))
}
