//! Tools that the caller's own screen runs. The task parks until their results come back.

use super::{
    Decision,
    calls::{Handled, result},
};
use crate::{
    ClientResult, Event, Incoming, Refusal,
    ports::{Arguments, ToolCall, is_tool_name},
    prompt,
    task::Urgency,
    text::clip,
    toolbox::Builtin,
};

const MAX_TOOLS: usize = 64;

impl Decision<'_> {
    /// The tools on offer are those of the newest message.
    pub(super) fn take_client_tools(&mut self, incoming: &Incoming) {
        if incoming.client_tools != self.task.client_tools {
            self.emit(Event::ClientToolsOffered(incoming.client_tools.clone()));
        }
    }

    pub(super) fn check_client_tools(&self, incoming: &Incoming) -> Result<(), Refusal> {
        let tools = &incoming.client_tools;
        if tools.len() > MAX_TOOLS {
            return Err(Refusal::invalid(format!("a client may offer {MAX_TOOLS} tools")));
        }
        for (at, tool) in tools.iter().enumerate() {
            let name = tool.name.as_str();
            let is_taken = Builtin::named(name).is_some()
                || self.toolbox().get(name).is_some()
                || tools[..at].iter().any(|other| other.name == name);
            if is_taken || !is_tool_name(name) {
                let rule = "must be unused, and of up to 64 letters, digits, _ and -";
                return Err(Refusal::invalid(format!("the tool name {:?} {rule}", clip(name, 80))));
            }
        }
        Ok(())
    }

    pub(super) fn call_client_tool(&mut self, call: &ToolCall, arguments: Arguments) -> Handled {
        if self.task.memory.has_unread(Urgency::Message) {
            return Err("not run: a message has arrived. Read it, then call again if needed".into());
        }
        let arguments = serde_json::Value::Object(arguments).to_string();
        self.emit(Event::ClientCalled(ToolCall { arguments, ..call.clone() }));
        Ok(None)
    }

    /// A result for a call that is not open is passed over, since clients resend their history.
    pub(super) fn take_client_results(&mut self, results: &[ClientResult]) {
        for ClientResult { call_id, content, is_error } in results {
            if let Some(call) =
                self.task.client_calls.iter().find(|call| call.id == *call_id).cloned()
            {
                let content = clip(content, self.setup.limits().result_bytes);
                let content = prompt::framed(&format!("Result of {}.", call.name), &content);
                self.finish_call(result(call_id, &call.name, content, *is_error));
            }
        }
    }

    pub(super) fn abandon_client_calls(&mut self, reason: &str) {
        for call in self.task.client_calls.clone() {
            self.refuse_call(&call.id, &call.name, reason);
        }
    }
}
