//! Embeddings from a provider's endpoint.

use async_trait::async_trait;
use futures::TryStreamExt;
use kernel::ports::{Embedder, KnowledgeError};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    config::Provider,
    endpoint::Endpoint,
    failure::{Cause, Failure},
    frames::{Framing, frames},
    wire::Gemini,
};

/// Within the limit of every provider, and of the common local servers.
const BATCH: usize = 32;

pub(super) struct Remote {
    provider: Provider,
    name: String,
    identity: String,
    endpoint: Endpoint,
}

#[derive(Deserialize)]
struct OpenaiVectors {
    data: Vec<OpenaiVector>,
}

#[derive(Deserialize)]
struct OpenaiVector {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

#[derive(Deserialize)]
struct GeminiVectors {
    embeddings: Vec<GeminiVector>,
}

#[derive(Deserialize)]
struct GeminiVector {
    values: Vec<f32>,
}

impl Remote {
    pub(super) fn new(provider: Provider, name: &str, endpoint: Endpoint) -> Self {
        Self { provider, name: name.to_owned(), identity: format!("{provider}/{name}"), endpoint }
    }

    async fn attempt(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, Failure> {
        let vectors: Vec<_> = match self.provider {
            Provider::Gemini => {
                let model = Gemini::resource(&self.name);
                let request =
                    |text| json!({ "model": model, "content": { "parts": [{ "text": text }] } });
                let body = json!({ "requests": texts.iter().map(request).collect::<Value>() });
                let route = format!("{model}:batchEmbedContents");
                let answer: GeminiVectors = self.post(&route, body).await?;
                answer.embeddings.into_iter().map(|vector| vector.values).collect()
            }
            provider => {
                let route =
                    if provider == Provider::Ollama { "v1/embeddings" } else { "embeddings" };
                let body = json!({ "model": self.name, "input": texts });
                let mut answer: OpenaiVectors = self.post(route, body).await?;
                answer.data.sort_by_key(|vector| vector.index);
                answer.data.into_iter().map(|vector| vector.embedding).collect()
            }
        };
        let is_alike = |vector: &Vec<f32>| !vector.is_empty() && vector.len() == vectors[0].len();
        if vectors.len() != texts.len() || !vectors.iter().all(is_alike) {
            return Err(Failure::new(
                Cause::Misdirected,
                "it did not give one vector for each text",
            ));
        }
        Ok(vectors)
    }

    async fn post<T: serde::de::DeserializeOwned>(
        &self,
        route: &str,
        body: Value,
    ) -> Result<T, Failure> {
        let response = self.endpoint.post(route, serde_json::to_vec(&body)?).await?;
        let text = frames(response, Framing::Whole).try_next().await?;
        Ok(serde_json::from_str(&text.unwrap_or_default())?)
    }
}

#[async_trait]
impl Embedder for Remote {
    fn identity(&self) -> &str {
        &self.identity
    }

    async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, KnowledgeError> {
        let mut vectors = Vec::with_capacity(texts.len());
        for batch in texts.chunks(BATCH) {
            for retried in 0.. {
                let attempt = self.attempt(batch).await.map(|more| vectors.extend(more));
                let Err(failure) = attempt else { break };
                let waited = self.endpoint.back_off(failure, retried).await;
                waited.map_err(|error| KnowledgeError(error.message))?;
            }
        }
        Ok(vectors)
    }
}
