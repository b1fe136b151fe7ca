//! The agent card.

use std::{sync::Arc, time::Duration};

use axum::{Json, extract::State, http::request::Parts};
use protocol::{
    AgentCapabilities, AgentCard, AgentExtension, AgentInterface, AgentSkill, Text,
    extensions::{self, A2uiParams, ActivityParams, Command, CommandsParams, ModelName},
};

use crate::{Mode, app::App};

/// A client reads the card as it starts, perhaps with the server, and the tools are its commands.
const TOOLS_PATIENCE: Duration = Duration::from_millis(300);

pub(super) async fn handle(State(app): State<Arc<App>>, request: Parts) -> Json<AgentCard> {
    let _ = tokio::time::timeout(TOOLS_PATIENCE, app.harness.await_tools()).await;
    Json(card(&app, &app.base_url(&request)))
}

fn card(app: &App, base_url: &str) -> AgentCard {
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
            interface(protocol::JSONRPC_BINDING, format!("{base_url}/")),
            interface(protocol::HTTP_JSON_BINDING, base_url.into()),
        ],
        capabilities: AgentCapabilities {
            streaming: Some(true),
            push_notifications: Some(false),
            extended_agent_card: Some(false),
            extensions: extensions(app),
        },
        default_input_modes: modes(&["application/json", extensions::EVENT_MEDIA_TYPE]),
        default_output_modes: modes(&[]),
        skills: skills(app),
        ..AgentCard::default()
    }
}

fn extensions(app: &App) -> Vec<AgentExtension> {
    let (profile, mode) = (&app.options.profile, app.options.auth.mode);
    let commands = app.harness.commands(false).into_iter().map(|command| Command {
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
        ..ActivityParams::default()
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
