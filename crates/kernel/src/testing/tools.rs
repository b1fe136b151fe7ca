//! Tools that are closures, and a record of how they were called.

use std::{collections::HashMap, sync::Arc};

use async_trait::async_trait;
use futures::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use serde_json::Value;

use crate::ports::{Arguments, Effect, Tool, ToolError, ToolOutput, ToolSpec, Tools};

type Run = Arc<dyn Fn(Arguments) -> BoxFuture<'static, Value> + Send + Sync>;

#[derive(Default)]
pub struct ScriptedTools {
    list: Mutex<Arc<[Tool]>>,
    runs: Mutex<HashMap<String, Run>>,
    calls: Mutex<Vec<(String, Value)>>,
}

impl ScriptedTools {
    /// Adds a tool, in place of any other of its name. `run` gives its text or its structured result.
    pub fn add<F: Future<Output = Value> + Send + 'static>(
        &self,
        name: &str,
        effect: Effect,
        parameters: Value,
        run: impl Fn(Arguments) -> F + Send + Sync + 'static,
    ) {
        let spec = ToolSpec { name: name.into(), description: String::new(), parameters };
        self.offer(Tool { spec, title: name.into(), effect, timeout: None, calls_per_turn: None });
        self.runs.lock().insert(name.into(), Arc::new(move |arguments| run(arguments).boxed()));
    }

    /// Changes the definition of a tool that has been added.
    pub fn offer(&self, tool: Tool) {
        let mut list = self.list.lock();
        let others: Vec<_> =
            list.iter().filter(|it| it.spec.name != tool.spec.name).cloned().collect();
        *list = others.into_iter().chain([tool]).collect();
    }

    /// The arguments of each call of a tool that has started.
    pub fn calls(&self, name: &str) -> Vec<Value> {
        let calls = self.calls.lock();
        calls
            .iter()
            .filter(|(tool, _)| tool == name)
            .map(|(_, arguments)| arguments.clone())
            .collect()
    }
}

#[async_trait]
impl Tools for ScriptedTools {
    fn list(&self) -> Arc<[Tool]> {
        self.list.lock().clone()
    }

    async fn ready(&self) {}

    async fn call(&self, name: &str, arguments: Arguments) -> Result<ToolOutput, ToolError> {
        let run = self.runs.lock().get(name).cloned();
        let run = run.ok_or_else(|| ToolError::NotRun(format!("there is no tool {name}")))?;
        self.calls.lock().push((name.into(), Value::Object(arguments.clone())));
        Ok(match run(arguments).await {
            Value::String(text) => ToolOutput { text, ..ToolOutput::default() },
            data => ToolOutput { structured: Some(data), ..ToolOutput::default() },
        })
    }
}
