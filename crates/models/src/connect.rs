//! Turns the `[model]` section into an adapter, and tries it.

use std::sync::Arc;

use futures::StreamExt;
use kernel::{
    ConfigError, Period, TaskId,
    ports::{Item, Model, ModelError, ModelErrorKind, ModelIdentity, ModelOptions, ModelRequest},
};

use crate::{
    built_in::BuiltIn,
    config::{Api, Config, Environment, Provider, refusal},
    endpoint::Endpoint,
    model_free,
    remote::Remote,
    synthetic,
    wire::{Anthropic, Chat, Gemini, Ollama, Responses, Wire},
};

const SECTION: &str = "model";

/// The configured model. This touches neither the network nor the certificate store.
pub fn connect(config: &Config, environment: Environment) -> Result<Arc<dyn Model>, ConfigError> {
    let refuse = |key, problem: &str| Err(refusal(SECTION, key, problem));
    let provider = config.provider_in(environment);
    if config.temperature.is_some_and(|degrees| !(0.0..=2.0).contains(&degrees)) {
        return refuse("temperature", "must be from 0 to 2");
    }
    let names_a_model = config.name.is_some() && provider == Provider::None;
    let names_a_key = config.api_key_env.is_some() && config.base_url.is_none();
    if config.provider.is_none() && (names_a_model || names_a_key) {
        return refuse("provider", "set it to openai, anthropic, gemini or ollama");
    }

    let api = config.api.unwrap_or(match config.base_url {
        Some(_) => Api::Chat,
        None => Api::Responses,
    });
    let identity = |name: &str| ModelIdentity { provider: provider.to_string(), name: name.into() };
    let built_in = |answer| Arc::new(BuiltIn { identity: identity(&provider.to_string()), answer });
    let wire: Box<dyn Wire> = match provider {
        Provider::None => return Ok(built_in(model_free::answer)),
        Provider::Synthetic => return Ok(built_in(synthetic::answer)),
        Provider::Openai | Provider::OpenaiCompatible => match api {
            Api::Chat => Box::new(Chat { is_openai: provider == Provider::Openai }),
            Api::Responses => Box::new(Responses),
        },
        _ if config.api.is_some() => {
            return refuse("api", "only openai and openai-compatible have a choice of API");
        }
        Provider::Anthropic => Box::new(Anthropic),
        Provider::Gemini => Box::new(Gemini),
        Provider::Ollama => Box::new(Ollama { context_window: config.window_of(provider) }),
    };
    let name = config.name.as_deref().or(provider.usual_model());
    let Some(name) = name.filter(|name| !name.trim().is_empty()) else {
        return refuse("name", &format!("{provider} needs the name of a model"));
    };
    let endpoint = Endpoint::new(SECTION, provider, config, environment)?;
    Ok(Arc::new(Remote::new(identity(name), wire, endpoint)))
}

/// Asks the model for a few tokens, which proves the address, the key and the name at once, and
/// says in a line what answered.
pub async fn check(config: &Config, environment: Environment<'_>) -> Result<String, ModelError> {
    let idle_timeout = config.idle_timeout.or(Some(Period::seconds(30)));
    let impatient = Config { retries: Some(0), idle_timeout, ..config.clone() };
    let refused = |error: ConfigError| ModelError {
        kind: ModelErrorKind::Refused,
        message: error.to_string(),
    };
    let model = connect(&impatient, environment).map_err(refused)?;
    match config.provider_in(environment) {
        Provider::None => return Ok("no model is connected; answers quote the documents".into()),
        Provider::Synthetic => return Ok("synthetic, for load tests".into()),
        _ => {}
    }
    let request = ModelRequest {
        task: TaskId::generate(),
        system: "".into(),
        tools: Arc::new([]),
        allow_calls: false,
        preamble: Vec::new(),
        history: Arc::new(vec![Item::User("Say OK.".into())]),
        options: ModelOptions { max_output_tokens: Some(16), ..config.options() },
    };
    model.stream(request).next().await.transpose()?;
    let ModelIdentity { provider, name } = model.identity();
    Ok(format!("{name} answers through {provider}"))
}
