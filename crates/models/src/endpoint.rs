//! A provider's address and key, and the HTTP client that is built on first use.

use std::{error::Error, time::Duration};

use kernel::{ConfigError, Period, ports::ModelError};
use reqwest::{
    Client, Response,
    header::{CONTENT_TYPE, HeaderMap, HeaderValue},
};
use tokio::sync::OnceCell;
use url::Url;

use crate::{
    config::{Config, Environment, Provider, refusal},
    failure::{Cause, Failure},
};

const FIRST_PAUSE: Duration = Duration::from_millis(300);
/// A person is waiting, so when the provider asks for longer they are told instead.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_QUOTE: usize = 400;

pub(crate) struct Endpoint {
    section: &'static str,
    base: Url,
    headers: HeaderMap,
    key: Option<Key>,
    retries: u32,
    idle_timeout: Period,
    client: OnceCell<Client>,
}

struct Key {
    variable: String,
    value: String,
}

impl Endpoint {
    /// `config` has the keys that are written in the table `section`.
    pub(crate) fn new(
        section: &'static str,
        provider: Provider,
        config: &Config,
        environment: Environment,
    ) -> Result<Self, ConfigError> {
        let refuse = |key| move |problem: String| refusal(section, key, problem);
        let base = base_url(provider, config).map_err(refuse("base_url"))?;
        let key = key(provider, config, environment).map_err(refuse("api_key_env"))?;
        Ok(Self {
            section,
            base,
            headers: headers(provider, key.as_ref()).map_err(refuse("api_key_env"))?,
            key,
            retries: config.retries.unwrap_or(3),
            idle_timeout: config.idle_timeout.unwrap_or(Period::seconds(120)),
            client: OnceCell::new(),
        })
    }

    /// Sends one request to `route`, a path below the base with an optional query.
    pub(crate) async fn post(&self, route: &str, json: Vec<u8>) -> Result<Response, Failure> {
        let (path, query) = route.split_once('?').unwrap_or((route, ""));
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(url::form_urlencoded::parse(query.as_bytes()));
        }
        let client = self.client.get_or_try_init(|| self.build_client()).await?;
        let sent = client.post(url).headers(self.headers.clone()).body(json).send().await;
        let response = sent.map_err(|error| Failure::unreachable(&error.without_url()))?;
        if response.status().is_success() {
            Ok(response)
        } else {
            Err(Failure::of_response(response).await)
        }
    }

    async fn build_client(&self) -> Result<Client, Failure> {
        let builder = outbound::client_for(&self.base).read_timeout(self.idle_timeout.0);
        // Reading the system's certificates blocks for some milliseconds.
        let built = tokio::task::spawn_blocking(|| builder.build()).await;
        let failed = |error: &(dyn Error + 'static)| Failure::unreachable(error);
        built.map_err(|error| failed(&error))?.map_err(|error| failed(&error))
    }

    /// Waits until the next attempt is due, or gives the error that ends the work.
    /// `retried` counts the earlier waits.
    pub(crate) async fn back_off(&self, failure: Failure, retried: u32) -> Result<(), ModelError> {
        let doubled = FIRST_PAUSE * (1 << retried.min(6));
        let pause =
            failure.retry_after.unwrap_or_else(|| doubled.mul_f64(0.75 + fastrand::f64() / 2.0));
        let error = self.explain(&failure);
        if !failure.cause.is_passing() || retried >= self.retries || pause > LONGEST_PAUSE {
            return Err(error);
        }
        tracing::info!("{error} Trying again in {pause:.1?}.");
        tokio::time::sleep(pause).await;
        Ok(())
    }

    /// Words a failure for a person: what happened, what the provider said, and what to do.
    pub(crate) fn explain(&self, failure: &Failure) -> ModelError {
        let (origin, section) = (self.base.origin().ascii_serialization(), self.section);
        let (happened, advice) = match failure.cause {
            Cause::Unauthorized => match &self.key {
                Some(key) => ("refused the API key", format!("Check {}.", key.variable)),
                None => {
                    ("needs an API key", format!("Name its variable in {section}.api_key_env."))
                }
            },
            Cause::RateLimited => match failure.retry_after {
                Some(wait) => {
                    let wait = Period::seconds(wait.as_secs().max(1));
                    ("is limiting requests", format!("Try again in {wait}."))
                }
                None => ("is limiting requests", "Try again shortly.".into()),
            },
            Cause::OutOfCredit => ("has no quota left", "Check the account's billing.".into()),
            Cause::Overflow => {
                ("found the prompt too long", "Shorten it, or check model.context_window.".into())
            }
            Cause::Misdirected => (
                "has no such model or API",
                format!("Check {section}.name and {section}.base_url."),
            ),
            Cause::Refused => ("refused the request", String::new()),
            Cause::Unreachable => (
                "could not be reached",
                format!("Check that it is running, and {section}.base_url."),
            ),
            Cause::Broken => ("failed", "Try again shortly.".into()),
        };
        let said = self.quote(&failure.detail);
        let message = format!("The model provider at {origin} {happened} ({said}). {advice}");
        ModelError { kind: failure.cause.kind(), message: message.trim_end().to_owned() }
    }

    /// One short line of the provider's words. Some echo the key, whole or partly masked.
    fn quote(&self, said: &str) -> String {
        let key = self.key.as_ref().map(|key| key.value.as_str());
        let opening = key.map(|key| &key[..key.floor_char_boundary(12)]);
        // Local servers take any key, and hiding every word that holds an `x` would help nobody.
        let leaks = |word: &str| match opening {
            Some(opening) if opening.len() < 6 => {
                word.trim_matches(|c: char| !c.is_alphanumeric()) == opening
            }
            Some(opening) => word.contains(opening) || word.contains("***"),
            None => false,
        };
        let words = said.split_whitespace().map(|word| if leaks(word) { "[key]" } else { word });
        let mut line = words.collect::<Vec<_>>().join(" ");
        if line.len() > LONGEST_QUOTE {
            line.truncate(line.floor_char_boundary(LONGEST_QUOTE));
            line.push('…');
        }
        line.trim_end_matches('.').to_owned()
    }
}

fn base_url(provider: Provider, config: &Config) -> Result<Url, String> {
    const SAMPLE: &str = "such as http://127.0.0.1:8081/v1";
    let text = config.base_url.as_deref().or(provider.usual_url());
    let text = text.ok_or_else(|| format!("{provider} needs the server's address, {SAMPLE}"))?;
    let mut url = outbound::url(text).map_err(|problem| format!("{problem}, {SAMPLE}"))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("must hold no credentials; name the key's variable in api_key_env".into());
    }
    // Providers' own SDKs differ on whether the base includes the version, so both forms work.
    let path = url.path().trim_end_matches('/').to_owned();
    match provider {
        Provider::Openai if path.is_empty() => url.set_path("/v1"),
        Provider::Gemini if path.is_empty() => url.set_path("/v1beta"),
        Provider::Anthropic if !path.ends_with("/v1") => url.set_path(&format!("{path}/v1")),
        Provider::Ollama => url.set_path(path.trim_end_matches("/v1").trim_end_matches("/api")),
        _ => {}
    }
    Ok(url)
}

fn key(
    provider: Provider,
    config: &Config,
    environment: Environment,
) -> Result<Option<Key>, String> {
    let required = provider.key_variables().first().filter(|_| config.base_url.is_none());
    let variable = config.api_key_env.as_deref().or_else(|| provider.usual_key(environment));
    let Some(variable) = variable.or(required.copied()) else { return Ok(None) };
    let value = outbound::secret(variable, environment(variable))?;
    Ok(Some(Key { variable: variable.into(), value: value.trim().into() }))
}

fn headers(provider: Provider, key: Option<&Key>) -> Result<HeaderMap, String> {
    let mut headers = HeaderMap::new();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    if provider == Provider::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    if let Some(Key { variable, value }) = key {
        let (name, text) = match provider {
            Provider::Anthropic => ("x-api-key", value.clone()),
            Provider::Gemini => ("x-goog-api-key", value.clone()),
            _ => ("authorization", format!("Bearer {value}")),
        };
        let header = outbound::sensitive(&text)
            .ok_or_else(|| format!("the key in {variable} holds a control character"))?;
        headers.insert(name, header);
    }
    Ok(headers)
}
