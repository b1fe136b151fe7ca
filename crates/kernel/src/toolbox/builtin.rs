//! The kernel's own tools, as the model is told of them.

use serde_json::{Value, json};

use super::Access;
use crate::{Display, ports::ToolSpec, setup::Setup};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Builtin {
    Show,
    EmitUi,
    SearchKnowledge,
    ListKnowledge,
    ReadDocument,
    LoadSkill,
    LoadSkillResource,
    CreatePlan,
    CompleteStep,
    SpawnSubtask,
    AskParticipant,
}

impl Builtin {
    pub(crate) const ALL: [Self; 11] = [
        Self::Show,
        Self::EmitUi,
        Self::SearchKnowledge,
        Self::ListKnowledge,
        Self::ReadDocument,
        Self::LoadSkill,
        Self::LoadSkillResource,
        Self::CreatePlan,
        Self::CompleteStep,
        Self::SpawnSubtask,
        Self::AskParticipant,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Show => "show",
            Self::EmitUi => "emit_ui",
            Self::SearchKnowledge => "search_knowledge",
            Self::ListKnowledge => "list_knowledge",
            Self::ReadDocument => "read_document",
            Self::LoadSkill => "load_skill",
            Self::LoadSkillResource => "load_skill_resource",
            Self::CreatePlan => "create_plan",
            Self::CompleteStep => "complete_step",
            Self::SpawnSubtask => "spawn_subtask",
            Self::AskParticipant => "ask_participant",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|builtin| builtin.name() == name)
    }

    /// `None` for a tool that would have nothing to work on.
    pub(super) fn spec(self, setup: &Setup, access: Access) -> Option<ToolSpec> {
        let ports = &setup.ports;
        let is_useful = match self {
            Self::Show | Self::EmitUi => access.display != Display::Text,
            Self::SearchKnowledge | Self::ListKnowledge | Self::ReadDocument => {
                ports.knowledge.is_some()
            }
            Self::LoadSkill | Self::LoadSkillResource => {
                ports.skills.as_ref().is_some_and(|skills| !skills.summaries().is_empty())
            }
            Self::SpawnSubtask => access.may_spawn,
            Self::CreatePlan | Self::CompleteStep | Self::AskParticipant => true,
        };
        let (description, parameters) = is_useful.then(|| self.definition(setup, access))?;
        Some(ToolSpec { name: self.name().into(), description, parameters })
    }

    fn definition(self, setup: &Setup, access: Access) -> (String, Value) {
        let text = json!({ "type": "string" });
        let texts = json!({ "type": "array", "items": text });
        let (description, properties, required): (&str, _, &[&str]) = match self {
            Self::Show => {
                let views = &setup.settings.views;
                return (views.description().to_string(), views.parameters());
            }
            Self::EmitUi => {
                let rich = access.display == Display::Rich;
                return (a2ui::emit::description(rich).to_string(), a2ui::emit::parameters());
            }
            Self::SpawnSubtask => return spawn_subtask(setup, access),
            Self::SearchKnowledge => (
                "Search the agent's documents. Returns numbered passages to cite.",
                json!({ "query": text }),
                &["query"],
            ),
            Self::ListKnowledge => ("List the collections and their documents.", json!({}), &[]),
            Self::ReadDocument => (
                "Read a whole document, a page at a time.",
                json!({ "source": text, "page": { "type": "integer", "minimum": 1 } }),
                &["source"],
            ),
            Self::LoadSkill => ("Read a skill's instructions.", json!({ "name": text }), &["name"]),
            Self::LoadSkillResource => (
                "Read a file that a skill's instructions name.",
                json!({ "name": text, "resource": text }),
                &["name", "resource"],
            ),
            Self::CreatePlan => {
                let step = json!({ "name": text, "description": text, "depends_on": texts });
                (
                    "Show the person a plan for work of several steps. Replaces an earlier plan.",
                    json!({ "steps": { "type": "array", "items": object(step, &["name"]) } }),
                    &["steps"],
                )
            }
            Self::CompleteStep => (
                "Mark a step of the plan as done, or as failed, with its outcome in a line.",
                json!({ "step": text, "output": text, "failed": { "type": "boolean" } }),
                &["step", "output"],
            ),
            Self::AskParticipant => (
                "Ask something that you need to go on, and wait. Options become buttons.",
                json!({ "question": text, "options": texts, "participant_id": text }),
                &["question"],
            ),
        };
        (description.into(), object(properties, required))
    }
}

fn spawn_subtask(setup: &Setup, access: Access) -> (String, Value) {
    let mut description =
        "Start a sub-task that works beside you and knows only its goal. Returns \
        at once; its answer arrives later as a message."
            .to_owned();
    let mut properties = json!({ "name": { "type": "string" }, "goal": { "type": "string" } });
    let agents = setup.agents(access.visitor);
    if !agents.is_empty() {
        let names: Vec<_> = agents.iter().map(|agent| &agent.name).collect();
        properties["agent"] = json!({ "type": "string", "enum": names });
        description.push_str(" Name an agent to hand it to:");
        for agent in agents {
            description.push_str(&format!("\n- {}: {}", agent.name, agent.description));
        }
    }
    (description, object(properties, &["name", "goal"]))
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required })
}
