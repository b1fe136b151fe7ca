//! One keep-alive HTTP/1.1 connection to a server on loopback, and its server-sent events.

use std::net::SocketAddr;

use anyhow::{Result, bail};
use bytes::{Bytes, BytesMut};
use http_body_util::{BodyExt, Full};
use hyper::{
    HeaderMap, Method, Request, Response,
    body::Incoming,
    client::conn::http1::{self, SendRequest},
    header::{CONTENT_TYPE, HOST, HeaderValue},
};
use hyper_util::rt::TokioIo;
use serde::de::DeserializeOwned;
use tokio::net::TcpStream;

pub struct Connection {
    sender: SendRequest<Full<Bytes>>,
    headers: HeaderMap,
}

impl Connection {
    /// `headers` go with every request.
    pub async fn open(address: SocketAddr, mut headers: HeaderMap) -> Result<Self> {
        let socket = TcpStream::connect(address).await?;
        socket.set_nodelay(true)?;
        let (sender, connection) = http1::handshake(TokioIo::new(socket)).await?;
        tokio::spawn(connection);
        headers.insert(HOST, address.to_string().parse()?);
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        headers.insert("a2a-version", HeaderValue::from_static("1.0"));
        Ok(Self { sender, headers })
    }

    pub async fn get(&mut self, path: &str) -> Result<Response<Incoming>> {
        self.request(Method::GET, path, String::new()).await
    }

    pub async fn post(&mut self, path: &str, body: String) -> Result<Response<Incoming>> {
        self.request(Method::POST, path, body).await
    }

    async fn request(
        &mut self,
        method: Method,
        path: &str,
        body: String,
    ) -> Result<Response<Incoming>> {
        let mut request = Request::builder().method(method).uri(path).body(body.into())?;
        request.headers_mut().clone_from(&self.headers);
        self.sender.ready().await?;
        let response = self.sender.send_request(request).await?;
        let status = response.status();
        if !status.is_success() {
            let body = response.collect().await?.to_bytes();
            bail!("{path} answered HTTP {status}: {}", excerpt(&body));
        }
        Ok(response)
    }
}

pub async fn json<T: DeserializeOwned>(response: Response<Incoming>) -> Result<T> {
    let body = response.collect().await?.to_bytes();
    serde_json::from_slice(&body).or_else(|error| bail!("{error} in {}", excerpt(&body)))
}

pub fn excerpt(body: &[u8]) -> String {
    String::from_utf8_lossy(body).chars().take(600).collect()
}

/// The `data` lines of a stream. Every server here writes an event's data as one line.
pub struct Events {
    body: Incoming,
    buffer: BytesMut,
}

impl Events {
    pub fn new(response: Response<Incoming>) -> Self {
        Self { body: response.into_body(), buffer: BytesMut::new() }
    }

    pub async fn next(&mut self) -> Result<Option<BytesMut>> {
        loop {
            while let Some(end) = memchr::memchr(b'\n', &self.buffer) {
                let mut line = self.buffer.split_to(end + 1);
                if line.starts_with(b"data:") {
                    return Ok(Some(line.split_off("data:".len())));
                }
            }
            match self.body.frame().await.transpose()? {
                Some(frame) => {
                    self.buffer.extend_from_slice(&frame.into_data().unwrap_or_default())
                }
                None if self.buffer.is_empty() => return Ok(None),
                None => bail!("expected an event, not {}", excerpt(&self.buffer)),
            }
        }
    }
}
