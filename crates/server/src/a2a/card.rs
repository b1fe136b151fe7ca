//! The agent card.

use std::{
    hash::{DefaultHasher, Hasher},
    sync::Arc,
    time::Duration,
};

use axum::{
    extract::{NestedPath, State},
    http::{StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use kernel::Caller;
use protocol::{
    AgentCapabilities, AgentCard, AgentExtension, AgentInterface, AgentSkill, ErrorKind, Text,
    extensions::{self, A2uiParams, ActivityParams, Command, CommandsParams, ModelName},
};

use crate::{Mode, app::App, error::Failure, identity::Principal, push, sse};

/// A client reads the card as it starts, perhaps with the server, and the tools are its commands.
const TOOLS_PATIENCE: Duration = Duration::from_millis(300);

pub(super) async fn handle(State(app): State<Arc<App>>, request: Parts) -> Response {
    let mut json = Vec::new();
    sse::write_json(&mut json, &card(&app, &request, None).await);
    let mut hasher = DefaultHasher::new();
    hasher.write(&json);
    let tag = format!("\"{:016x}\"", hasher.finish());

    let caching = match app.options.auth.mode {
        // An author restarts the agent after each edit, and expects to see it.
        Mode::Local => "max-age=0, must-revalidate",
        // This response may start a visitor's session.
        Mode::Public => "private, no-cache",
        _ => "max-age=60",
    };
    let lists = request.headers.get_all(header::IF_NONE_MATCH).into_iter();
    let is_held = lists.filter_map(|it| it.to_str().ok()).any(|it| it == "*" || it.contains(&tag));
    let headers = [(header::CACHE_CONTROL, caching), (header::ETAG, &tag)];
    if is_held {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    (headers, [(header::CONTENT_TYPE, "application/json")], json).into_response()
}

/// The card with the participant that the caller's credential names.
pub(super) async fn extended(
    app: &App,
    request: &Parts,
    principal: &Principal,
) -> Result<AgentCard, Failure> {
    if !has_extended(app) {
        let reason = "an extended card needs a credential, and local mode has none";
        return Err(Failure::new(ErrorKind::UnsupportedOperation, reason));
    }
    Ok(card(app, request, Some(&principal.caller(None)?)).await)
}

fn has_extended(app: &App) -> bool {
    app.options.auth.mode != Mode::Local
}

async fn card(app: &App, request: &Parts, caller: Option<&Caller>) -> AgentCard {
    let _ = tokio::time::timeout(TOOLS_PATIENCE, app.harness.await_tools()).await;
    let base_url = app.base_url(request);
    // A router that is nested under a path does not answer at that path with a slash after it.
    let is_nested = request.extensions.get::<NestedPath>().is_some();
    let rpc_url = if is_nested { base_url.clone() } else { format!("{base_url}/") };
    let (security_schemes, security_requirements) = app.identity.security();
    let interface = |binding: &str, url: String| AgentInterface {
        url: url.into(),
        protocol_binding: binding.into(),
        protocol_version: protocol::VERSION.into(),
        ..AgentInterface::default()
    };
    let modes =
        |extra: &[&str]| texts(["text/plain", extensions::A2UI_MEDIA_TYPE].iter().chain(extra));
    AgentCard {
        name: app.harness.settings().name.as_str().into(),
        description: app.options.profile.description.as_str().into(),
        version: env!("CARGO_PKG_VERSION").into(),
        supported_interfaces: vec![
            interface(protocol::JSONRPC_BINDING, rpc_url),
            interface(protocol::HTTP_JSON_BINDING, base_url),
        ],
        capabilities: AgentCapabilities {
            streaming: Some(true),
            push_notifications: Some(push::webhooks(app).is_some()),
            extended_agent_card: Some(has_extended(app)),
            extensions: extensions(app, caller),
        },
        default_input_modes: modes(&["application/json", extensions::EVENT_MEDIA_TYPE]),
        default_output_modes: modes(&[]),
        skills: skills(app),
        security_schemes,
        security_requirements,
    }
}

fn extensions(app: &App, caller: Option<&Caller>) -> Vec<AgentExtension> {
    let (profile, mode) = (&app.options.profile, app.options.auth.mode);
    let is_visitor = caller.map_or(mode == Mode::Public, |caller| caller.visitor);
    let commands = app.harness.commands(is_visitor).into_iter().map(|command| Command {
        name: command.name.into(),
        description: command.description.into(),
        argument_hint: command.argument_hint.into(),
    });
    let model = app.harness.ports().model.identity();
    let activity = ActivityParams {
        media_hosts: texts(&app.options.config.media_hosts),
        local_user: profile.local_user.as_deref().filter(|_| mode == Mode::Local).map(Text::from),
        auth: Some(mode.name().into()),
        model: Some(ModelName {
            provider: model.provider.as_str().into(),
            name: model.name.as_str().into(),
        }),
        notice: profile.notice.as_deref().map(Text::from),
        suggestions: texts(&profile.suggestions),
        participant: caller.map(|caller| caller.id.as_str().into()),
    };
    let catalogs = A2uiParams {
        supported_catalog_ids: texts([a2ui::BASIC_CATALOG, a2ui::RICH_CATALOG]),
        accepts_inline_catalogs: false,
    };
    vec![
        AgentExtension::new(
            extensions::TASK_URI,
            "A task's goal, participants, plan and sub-tasks",
        ),
        AgentExtension::new(extensions::STATUS_URI, "What a parked task is waiting for"),
        AgentExtension::with_params(
            "Slash commands",
            &CommandsParams { commands: commands.collect() },
        ),
        AgentExtension::with_params("Cards in A2UI 0.9.1", &catalogs),
        AgentExtension::with_params(
            "The order of a conversation, its trace and its citations",
            &activity,
        ),
    ]
}

/// The conversation itself, and then each of the agent's playbooks.
fn skills(app: &App) -> Vec<AgentSkill> {
    let skill = |id: &str, name: &str, description: &str| AgentSkill {
        id: id.into(),
        name: name.into(),
        description: description.into(),
        tags: texts([id]),
        ..AgentSkill::default()
    };
    let profile = &app.options.profile;
    let conversation = AgentSkill {
        examples: texts(&profile.suggestions),
        ..skill("conversation", &app.harness.settings().name, &profile.description)
    };
    let playbooks = app.skills().iter().map(|it| skill(&it.name, &it.name, &it.description));
    std::iter::once(conversation).chain(playbooks).collect()
}

fn texts(items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Text> {
    items.into_iter().map(|item| item.as_ref().into()).collect()
}
