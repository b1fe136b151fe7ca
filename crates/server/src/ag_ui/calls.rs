//! Tool calls and their results, and which of them a client may see.

use std::collections::HashSet;

use kernel::{Harness, Proposal, Trace, TraceKind, TraceState, clip};
use serde_json::{Value, json};

use super::{
    events::{Event, Out},
    input::{Input, Message},
    thread::Thread,
};

pub(super) struct Calls {
    harness: Harness,
    client_tools: Vec<String>,
    /// The ids of the calls that the client holds, and of those whose results it holds.
    started: HashSet<String>,
    answered: HashSet<String>,
}

impl Calls {
    pub(super) fn new(harness: Harness, input: &Input) -> Self {
        let calls = input.messages.iter().flat_map(|message| &message.tool_calls);
        Self {
            harness,
            client_tools: input.tool_names().map(str::to_owned).collect(),
            started: calls.filter_map(|call| call["id"].as_str()).map(str::to_owned).collect(),
            answered: input.messages.iter().filter_map(|it| it.tool_call_id.clone()).collect(),
        }
    }

    pub(super) fn is_awaited(&self, id: &str) -> bool {
        self.started.contains(id) && !self.answered.contains(id)
    }

    /// The client knows of this call, though it may not have sent its messages along.
    pub(super) fn expect_result(&mut self, id: &str) {
        self.started.insert(id.into());
        self.answered.remove(id);
    }

    pub(super) fn trace(&mut self, trace: &Trace, thread: &mut Thread, out: &mut Out) {
        let TraceKind::Tool { name, arguments, result } = &trace.kind else { return };
        if self.answered.contains(&trace.id) {
            return;
        }
        // The kernel's own tools read skills and private documents, so only their names show.
        let tools = self.harness.ports().tools.as_ref().map(|tools| tools.list());
        let is_configured = tools.iter().flat_map(|it| it.iter()).any(|it| it.spec.name == *name);
        let is_json = |text: &&str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        let arguments = arguments.as_deref().filter(is_json);
        let arguments = arguments.filter(|_| is_configured || self.client_tools.contains(name));
        self.start(&trace.id, &clip(name, 100), arguments.unwrap_or("{}"), thread, out);

        let plain = match trace.state {
            TraceState::Running | TraceState::Proposed => return,
            TraceState::Done => "Done.",
            TraceState::Failed => "Failed.",
        };
        let told = result.as_deref().filter(|_| is_configured).unwrap_or(plain);
        self.finish(&trace.id, kernel::unframed(told), thread, out);
    }

    /// A sub-task's proposal has no trace here, and nor has one from long ago.
    pub(super) fn proposal(&mut self, proposal: &Proposal, thread: &mut Thread, out: &mut Out) {
        let Proposal { call_id, tool, stage, reference, cause, .. } = proposal;
        self.start(
            call_id,
            tool,
            &Value::from(proposal.arguments.clone()).to_string(),
            thread,
            out,
        );
        if !stage.is_open() && !self.answered.contains(call_id) {
            let outcome = json!({ "status": stage, "reference": reference, "cause": cause });
            self.finish(call_id, &outcome.to_string(), thread, out);
        }
    }

    pub(super) fn start(
        &mut self,
        tool_call_id: &str,
        name: &str,
        arguments: &str,
        thread: &mut Thread,
        out: &mut Out,
    ) {
        if !self.started.insert(tool_call_id.into()) {
            return;
        }
        thread.end_text(out);
        out.send(Event::ToolCallStart { tool_call_id, tool_call_name: name });
        out.send(Event::ToolCallArgs { tool_call_id, delta: arguments });
        out.send(Event::ToolCallEnd { tool_call_id });
        let function = json!({ "name": name, "arguments": arguments });
        let call = json!({ "id": tool_call_id, "type": "function", "function": function });
        let (id, role) = (tool_call_id.into(), "assistant".into());
        thread.note(Message { id, role, tool_calls: vec![call], ..Message::default() });
    }

    fn finish(&mut self, tool_call_id: &str, content: &str, thread: &mut Thread, out: &mut Out) {
        self.answered.insert(tool_call_id.into());
        let message_id = &format!("result-{tool_call_id}");
        out.send(Event::ToolCallResult { message_id, tool_call_id, content });
        if !thread.has(message_id) {
            let message = Message::new(message_id, "tool", content);
            thread.note(Message { tool_call_id: Some(tool_call_id.into()), ..message });
        }
    }
}
