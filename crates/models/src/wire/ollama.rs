//! Ollama's own chat API, which unlike its compatible one can set the size of the context.

use kernel::ports::{Effort, ToolSpec, Usage};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Decoder, Prompt, Wire, arguments_of, chat::function, chat_messages::Dialect, extra_of,
};
use crate::{
    failure::Failure,
    frames::Framing,
    reply::{Extra, Progress, Reply, Slot},
};

pub(crate) struct Ollama {
    /// Ollama silently drops whatever passes its context, and its default is small.
    pub context_window: u64,
}

impl Wire for Ollama {
    fn name(&self) -> &'static str {
        "ollama"
    }

    fn route(&self, _: &str) -> String {
        "api/chat".into()
    }

    fn framing(&self) -> Framing {
        Framing::Lines
    }

    fn tools(&self, tools: &[ToolSpec]) -> Vec<Value> {
        tools.iter().map(function).collect()
    }

    fn body(&self, prompt: &Prompt) -> serde_json::Result<Vec<u8>> {
        let think = prompt.effort.map(|effort| match effort {
            Effort::Minimal => json!(false),
            level => json!(level),
        });
        let settings = json!({
            "model": prompt.model,
            "stream": true,
            "think": think,
            "options": {
                "num_ctx": self.context_window,
                "num_predict": prompt.max_output_tokens,
                "temperature": prompt.temperature,
            },
        });
        prompt.encode(settings, "messages", Dialect::Ollama.messages(prompt))
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<Lines>::default()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    message: Message,
    done: bool,
    done_reason: Option<String>,
    prompt_eval_count: u64,
    eval_count: u64,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    content: String,
    thinking: String,
    tool_calls: Vec<Call>,
}

#[derive(Deserialize)]
struct Call {
    id: Option<String>,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    #[serde(default)]
    arguments: Value,
}

#[derive(Default)]
struct Lines {
    thinking: String,
}

impl Decoder for Lines {
    fn read(&mut self, frame: &str, reply: &mut Reply) -> Result<(), Failure> {
        let line: Line = serde_json::from_str(frame)?;
        if let Some(error) = line.error {
            return Err(Failure::of_event(&error));
        }
        self.thinking.push_str(&line.message.thinking);
        reply.write(line.message.content);
        for Call { id, function } in line.message.tool_calls {
            let index = reply.open_call(id, function.name, Extra::new());
            reply.extend_call(index, arguments_of(function.arguments));
        }
        if line.done {
            reply.usage =
                Usage { input: line.prompt_eval_count, output: line.eval_count, cached: 0 };
            reply.truncated = line.done_reason.as_deref() == Some("length");
            reply.progress = Progress::Closed;
        }
        Ok(())
    }

    /// Chat templates show thinking again only while the model works through its calls.
    fn finish(&mut self, reply: &mut Reply) {
        if !self.thinking.is_empty() && !reply.calls.is_empty() {
            let thinking = extra_of("thinking", std::mem::take(&mut self.thinking));
            reply.slots.insert(0, Slot::Opaque(thinking));
        }
    }
}
