//! Slash commands, which run without the model.

use a2ui::{Action, cards};
use serde_json::Value;

use super::{Decision, Sending, sub_tasks::Spawn};
use crate::{
    Display, Event, FailureCode, Kind, Participant, Refusal, Role, Stage, StepState,
    ports::{Arguments, Effort, is_tool_name},
    setup::Setup,
    text::clip,
    toolbox::{Access, Builtin, Offered},
};

const MAX_PARTICIPANTS: usize = 100;

/// Each with its argument hint, its description, and whether a visitor may use it.
const OWN: [(&str, &str, &str, bool); 6] = [
    ("help", "", "List the commands", true),
    ("status", "", "Show where this task stands", true),
    ("model", "[name|default]", "Show or change this task's model", false),
    (
        "effort",
        "[minimal|low|medium|high|default]",
        "Show or change how hard the model thinks",
        false,
    ),
    ("sub-task", "[@agent] <goal>", "Start a sub-task", false),
    ("invite", "<id> <reporter|assignee|watcher|admin>", "Add somebody to this task", false),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SlashCommand {
    /// Without the slash.
    pub name: String,
    pub description: String,
    pub argument_hint: String,
}

/// Whether one of the kernel's own tools or commands has this name, so that no other tool can.
pub fn is_reserved_name(name: &str) -> bool {
    Builtin::named(name).is_some() || OWN.iter().any(|(own, ..)| *own == name)
}

/// The kernel's commands, the author's views that are commands, and one for each tool.
pub(crate) fn slash_commands(setup: &Setup, visitor: bool) -> Vec<SlashCommand> {
    let command = |name: &str, hint: &str, description: &str| SlashCommand {
        name: name.into(),
        description: clip(description.trim().lines().next().unwrap_or_default(), 160).into_owned(),
        argument_hint: hint.into(),
    };
    let own = OWN.iter().filter(|(.., is_public)| *is_public || !visitor);
    let mut commands: Vec<_> =
        own.map(|(name, hint, about, _)| command(name, hint, about)).collect();
    commands.extend(setup.settings.views.commands().map(|(name, about)| command(name, "", about)));
    let toolbox = setup.toolbox(Access { display: Display::Basic, visitor, may_spawn: true });
    commands.extend(toolbox.tools().map(|tool| {
        let spec = &tool.spec;
        let about = if spec.description.is_empty() { &tool.title } else { &spec.description };
        command(&spec.name, &cards::argument_hint(&spec.parameters), about)
    }));
    commands
}

/// Whether `text` would be a command if some tool server that is still starting had started.
pub(crate) fn may_name_a_late_tool(setup: &Setup, text: &str) -> bool {
    let is_listed = |name| {
        let tools = setup.ports.tools.as_ref().map(|tools| tools.list());
        tools.iter().flat_map(|it| it.iter()).any(|tool| tool.spec.name == name)
    };
    split(text).is_some_and(|(name, _)| {
        is_tool_name(name) && !is_reserved_name(name) && !is_view(setup, name) && !is_listed(name)
    })
}

/// The name after the slash, and the rest.
fn split(text: &str) -> Option<(&str, &str)> {
    let line = text.trim().strip_prefix('/')?;
    let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    Some((name, rest.trim()))
}

fn is_view(setup: &Setup, name: &str) -> bool {
    setup.settings.views.commands().any(|(view, _)| view == name)
}

/// What to tell the person, if anything; or what they got wrong.
type Reply = Result<Option<String>, String>;

impl Decision<'_> {
    /// Runs `text` if it is a command, and says whether it was.
    pub(super) fn run_command(&mut self, sending: &Sending, role: Role, text: &str) -> bool {
        let Some((name, rest)) = split(text) else { return false };
        let toolbox = self.toolbox();
        let visitor = self.task.details.has_visitor();
        let is_own =
            OWN.iter().any(|(own, .., is_public)| *own == name && (*is_public || !visitor));
        let is_view = is_view(self.setup, name);
        if !is_own && !is_view && toolbox.get(name).is_none() {
            return false;
        }
        self.record(&sending.incoming, false);
        let reply = match (name, toolbox.get(name)) {
            ("help", _) if is_own => Ok(Some(self.help())),
            ("status", _) if is_own => Ok(Some(self.status())),
            ("model", _) if is_own => self.choose_model(rest),
            ("effort", _) if is_own => self.choose_effort(rest),
            ("sub-task", _) if is_own => self.start_sub_task(rest),
            ("invite", _) if is_own => self.invite(role, rest),
            (_, Some(offered)) if !is_view => self.command_tool(offered, rest),
            _ => self.show(&Arguments::from_iter([("view".into(), name.into())])).map(|_| None),
        };
        match reply {
            Ok(None) => {}
            Ok(Some(text)) => self.notice(text),
            Err(fault) => self.complain(FailureCode::InvalidCommand, format!("/{name}: {fault}")),
        }
        true
    }

    /// Runs the tool whose form this is. The card's id names it, so the client cannot.
    pub(super) fn submit_form(
        &mut self,
        sending: &Sending,
        action: &Action,
    ) -> Result<(), Refusal> {
        let toolbox = self.toolbox();
        let tool = action.surface_id.strip_prefix("form-").and_then(|id| id.rsplit_once('-'));
        let offered = tool
            .and_then(|(tool, _)| toolbox.get(tool))
            .ok_or_else(|| Refusal::invalid("this form's tool is not available now"))?;
        let entered = action.context.get("arguments").unwrap_or(&Value::Null);
        let arguments = cards::form_arguments(&offered.tool.spec.parameters, entered)
            .map_err(Refusal::invalid)?;
        offered.check(&arguments).map_err(Refusal::Invalid)?;
        self.record(&sending.incoming, false);
        self.start_direct_call(offered, arguments);
        Ok(())
    }

    fn command_tool(&mut self, offered: &Offered, rest: &str) -> Reply {
        let spec = &offered.tool.spec;
        let has_fields = spec.parameters["properties"].as_object().is_some_and(|it| !it.is_empty());
        if rest.is_empty() && has_fields && self.task.display != Display::Text {
            let id = self.new_card_id(&format!("form-{}", spec.name));
            let title = &offered.tool.title;
            self.emit(Event::Drawn(cards::form(
                &id,
                &spec.name,
                title,
                &spec.description,
                &spec.parameters,
            )));
            return Ok(None);
        }
        let arguments = match rest {
            "" => Arguments::new(),
            _ => cards::command_arguments(&spec.parameters, rest).map_err(|it| it.to_string())?,
        };
        offered.check(&arguments)?;
        self.start_direct_call(offered, arguments);
        Ok(None)
    }

    fn start_direct_call(&mut self, offered: &Offered, arguments: Arguments) {
        self.start_call(&format!("command-{}", uuid::Uuid::now_v7()), offered, arguments);
    }

    fn help(&self) -> String {
        let commands = slash_commands(self.setup, self.task.details.has_visitor());
        let lines = commands
            .iter()
            .map(|SlashCommand { name, description, .. }| format!("- /{name}: {description}"));
        lines.collect::<Vec<_>>().join("\n")
    }

    fn status(&self) -> String {
        let (task, details) = (&self.task, &self.task.details);
        let people =
            details.participants.iter().map(|it| format!("{} ({})", it.id, it.role.name()));
        let mut lines = vec![
            format!("- Task {}: {}", task.id, task.state()),
            format!("- Participants: {}", people.collect::<Vec<_>>().join(", ")),
            format!("- Model: {}, effort {}", self.model_name(), self.effort_name()),
            format!("- Turns: {}, and {} tokens since the last message", task.turns, task.spent),
        ];
        if let Some(plan) = &details.plan {
            let done = plan.steps.iter().filter(|step| step.state == StepState::Done).count();
            lines.push(format!("- Plan: {done} of {} steps done", plan.steps.len()));
        }
        lines.extend(task.sub_tasks.iter().map(|it| format!("- Open sub-task: {}", it.name)));
        let pending = task.proposals.iter().filter(|proposal| proposal.stage == Stage::Pending);
        lines.extend(pending.map(|it| format!("- Waiting for confirmation: {}", it.title)));
        lines.join("\n")
    }

    fn choose_model(&mut self, name: &str) -> Reply {
        if name.len() > 200
            || name.contains(|c: char| !c.is_ascii_alphanumeric() && !"-_.:/@".contains(c))
            || name.contains("..")
        {
            return Err("that is not the name of a model".into());
        }
        if !name.is_empty() {
            let model = (name != "default").then(|| name.to_owned());
            self.emit(Event::OptionsChanged { model, effort: self.task.effort });
        }
        Ok(Some(format!("This task uses {}.", self.model_name())))
    }

    fn choose_effort(&mut self, name: &str) -> Reply {
        if !name.is_empty() {
            let effort = serde_json::from_value::<Effort>(name.to_lowercase().into()).ok();
            if effort.is_none() && name != "default" {
                return Err("choose minimal, low, medium, high or default".into());
            }
            self.emit(Event::OptionsChanged { model: self.task.model.clone(), effort });
        }
        Ok(Some(format!("This task's effort is {}.", self.effort_name())))
    }

    fn model_name(&self) -> String {
        let identity = self.setup.ports.model.identity();
        format!("{} ({})", self.task.model.as_ref().unwrap_or(&identity.name), identity.provider)
    }

    fn effort_name(&self) -> String {
        let effort = self.task.effort.or(self.setup.settings.options.effort);
        effort.map_or("default".into(), |effort| format!("{effort:?}").to_lowercase())
    }

    fn start_sub_task(&mut self, rest: &str) -> Reply {
        let addressed =
            rest.strip_prefix('@').and_then(|rest| rest.split_once(char::is_whitespace));
        let (agent, goal) =
            addressed.map_or((None, rest), |(agent, goal)| (Some(agent), goal.trim()));
        let name = goal.lines().next().unwrap_or_default();
        let spawn = Spawn { name: name.into(), goal: goal.into(), agent: agent.map(Into::into) };
        self.emit(Event::AllowanceRenewed);
        let started = self.spawn_subtask(spawn, 0)?;
        self.note(format!("[A participant started a sub-task] {goal}"));
        Ok(Some(started))
    }

    fn invite(&mut self, inviter: Role, rest: &str) -> Reply {
        let usage = "write /invite ID ROLE, where ROLE is reporter, assignee, watcher or admin";
        let (id, role) = rest.rsplit_once(char::is_whitespace).ok_or(usage)?;
        let role =
            Role::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(role)).ok_or(usage)?;
        let (id, participants) = (id.trim(), &self.task.details.participants);
        if !matches!(inviter, Role::Reporter | Role::Admin) {
            return Err("only a reporter or an admin can invite".into());
        }
        if id.len() > 256 || id.contains(char::is_control) || participants.len() >= MAX_PARTICIPANTS
        {
            return Err(format!(
                "an id has up to 256 printable characters, and a task {MAX_PARTICIPANTS} participants"
            ));
        }
        if self.task.details.is_started_by(&id.into()) {
            return Err(format!("{id} started this task, and keeps that role"));
        }
        self.emit(Event::Joined(Participant {
            id: id.into(),
            kind: Kind::Human,
            role,
            visitor: false,
        }));
        Ok(Some(format!(
            "{id} is now on this task as {}, and can read the whole transcript.",
            role.name()
        )))
    }
}
