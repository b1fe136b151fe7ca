//! Giving each of the model's calls to the rule that handles it. Every call gets one result.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::Decision;
use crate::{
    Event, Plan, Step, StepState,
    ports::{Arguments, Effect, ToolCall, ToolResult},
    task::Urgency,
    text::clip,
    toolbox::{Builtin, Offered, Toolbox},
};

const MAX_CALLS_PER_ROUND: usize = 64;

/// What became of a call at once: its result, or `None` if that comes later; or an error.
pub(super) type Handled = Result<Option<String>, String>;

impl Decision<'_> {
    pub(super) fn take_calls(&mut self, calls: &[ToolCall]) {
        let toolbox = self.toolbox();
        let round = self.task.turn.as_ref().map_or(0, |turn| turn.round);
        for (at, call) in calls.iter().enumerate() {
            let handled = if !self.setup.limits().allows_calls(round) {
                Err("no more tools can be called in this turn; answer with what you have".into())
            } else if at >= MAX_CALLS_PER_ROUND {
                Err(format!("a round may make {MAX_CALLS_PER_ROUND} calls"))
            } else {
                self.take_call(&toolbox, call, &calls[at + 1..])
            };
            match handled {
                Ok(Some(content)) => self.finish_call(result(&call.id, &call.name, content, false)),
                Ok(None) => {}
                Err(reason) => self.refuse_call(&call.id, &call.name, &reason),
            }
        }
    }

    fn take_call(&mut self, toolbox: &Toolbox, call: &ToolCall, later: &[ToolCall]) -> Handled {
        if let Some(offered) = toolbox.get(&call.name) {
            return self.call_tool(offered, call, later);
        }
        if self.task.client_tools.iter().any(|tool| tool.name == call.name) {
            return self.call_client_tool(call, parse(call)?);
        }
        let builtin = toolbox.builtin(&call.name);
        match builtin.ok_or_else(|| format!("there is no tool named {:?}", clip(&call.name, 80)))? {
            Builtin::EmitUi => self.emit_ui(&call.arguments),
            Builtin::Show => self.show(&parse(call)?),
            Builtin::CreatePlan => self.create_plan(parse(call)?),
            Builtin::CompleteStep => self.complete_step(parse(call)?),
            Builtin::AskParticipant => self.ask_participant(parse(call)?),
            Builtin::SpawnSubtask => {
                let siblings = later.iter().filter(|other| other.name == call.name).count();
                self.spawn_subtask(parse(call)?, siblings).map(Some)
            }
            Builtin::SearchKnowledge
            | Builtin::ListKnowledge
            | Builtin::ReadDocument
            | Builtin::LoadSkill
            | Builtin::LoadSkillResource => {
                self.start_read(&call.id, &call.name, parse(call)?);
                Ok(None)
            }
        }
    }

    fn call_tool(&mut self, offered: &Offered, call: &ToolCall, later: &[ToolCall]) -> Handled {
        let arguments: Arguments = parse(call)?;
        offered.check(&arguments)?;
        if let Some(quota) = offered.tool.calls_per_turn {
            let turn = self.task.turn.iter().flat_map(|turn| &turn.calls);
            let made = turn.filter(|name| **name == call.name).count()
                - later.iter().filter(|other| other.name == call.name).count();
            if made > quota as usize {
                return Err(format!("{} may be called {quota} times in a turn", call.name));
            }
        }
        // A proposal parks the task, which must not happen before a message has been read.
        if offered.tool.effect == Effect::Write && self.task.memory.has_unread(Urgency::Message) {
            return Err(
                "not proposed: a message has arrived. Read it, then call again if needed".into()
            );
        }
        self.start_call(&call.id, offered, arguments);
        Ok(None)
    }

    /// Starts a read, or proposes a write. The arguments have been checked.
    pub(super) fn start_call(&mut self, call_id: &str, offered: &Offered, arguments: Arguments) {
        match offered.tool.effect {
            Effect::Read => self.start_read(call_id, &offered.tool.spec.name, arguments),
            Effect::Write => self.propose(call_id, &offered.tool, arguments),
        }
    }

    fn create_plan(&mut self, CreatePlan { steps }: CreatePlan) -> Handled {
        self.change_plan(Plan::new(steps)?)
    }

    fn complete_step(&mut self, done: CompleteStep) -> Handled {
        let plan = self.task.details.plan.clone().ok_or("there is no plan; call create_plan")?;
        let state = if done.failed { StepState::Failed } else { StepState::Done };
        self.change_plan(plan.finish(&done.step, state, clip(&done.output, 2_000).into_owned())?)
    }

    fn change_plan(&mut self, plan: Plan) -> Handled {
        let next = match plan.active() {
            Some(step) => format!("The plan is updated. Next step: {}", step.name),
            None => "The plan is updated, and no step is left to take.".into(),
        };
        self.emit(Event::PlanChanged(plan));
        Ok(Some(next))
    }

    pub(super) fn refuse_call(&mut self, call_id: &str, tool: &str, reason: &str) {
        self.finish_call(result(call_id, tool, format!("Error: {reason}"), true));
    }

    pub(super) fn finish_call(&mut self, result: ToolResult) {
        self.deliver(Event::CallFinished { result, kept: None, readers: None });
    }

    /// Emits a `CallFinished`. The model also learns of a call that a person made by command.
    pub(super) fn deliver(&mut self, finished: Event) {
        if let Event::CallFinished { result, .. } = &finished
            && !self.task.memory.awaits(&result.call_id)
        {
            let text =
                format!("[A participant called {} directly]\n{}", result.name, result.content);
            self.note(text);
        }
        self.emit(finished);
    }
}

#[derive(Deserialize)]
struct CreatePlan {
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct CompleteStep {
    step: String,
    #[serde(default)]
    output: String,
    #[serde(default)]
    failed: bool,
}

pub(super) fn result(call_id: &str, tool: &str, content: String, is_error: bool) -> ToolResult {
    ToolResult {
        call_id: call_id.into(),
        name: tool.into(),
        content: content.into(),
        is_error,
        citations: Vec::new(),
    }
}

fn parse<T: DeserializeOwned>(call: &ToolCall) -> Result<T, String> {
    let written = Some(call.arguments.trim()).filter(|it| !it.is_empty()).unwrap_or("{}");
    let arguments: Value = serde_json::from_str(written)
        .map_err(|error| format!("the arguments are incomplete or not JSON: {error}"))?;
    T::deserialize(arguments)
        .map_err(|error| format!("invalid arguments: {}", clip(&error.to_string(), 200)))
}
