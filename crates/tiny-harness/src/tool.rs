//! Rust functions as tools.

use std::{fmt::Display, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::{FutureExt, future::BoxFuture};
use kernel::ports::{
    self, Arguments, Effect, ToolError, ToolOutput, ToolSpec, Tools, is_tool_name,
};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::Error;

type Run =
    Box<dyn Fn(Arguments) -> BoxFuture<'static, Result<ToolOutput, ToolError>> + Send + Sync>;

/// An async function that the model can call.
///
/// Its argument is a struct, whose schema and doc comments the model reads and from which forms and
/// confirmation cards are drawn. What it returns becomes JSON that `show` can draw. An `Err` reaches
/// the model as text, so it must hold no secret.
#[must_use]
pub struct Tool {
    listed: ports::Tool,
    run: Run,
}

impl Tool {
    /// A tool that changes nothing. It runs at once, and again if a crash cuts it off.
    pub fn read<A, R, E, F>(
        name: &str,
        description: &str,
        run: impl Fn(A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema + Send,
        R: Serialize,
        E: Display,
        F: Future<Output = Result<R, E>> + Send + 'static,
    {
        let mut schemas = SchemaSettings::draft2020_12();
        (schemas.inline_subschemas, schemas.meta_schema) = (true, None);
        let parameters = schemas.into_generator().into_root_schema_for::<A>().to_value();
        let spec = ToolSpec { name: name.into(), description: description.into(), parameters };
        let listed = ports::Tool {
            spec,
            title: name.replace('_', " "),
            effect: Effect::Read,
            timeout: None,
            calls_per_turn: None,
        };
        let run = Arc::new(run);
        let run: Run = Box::new(move |arguments| {
            let run = run.clone();
            let call = async move {
                let arguments = serde_json::from_value(Value::Object(arguments));
                let arguments = arguments
                    .map_err(|error| ToolError::NotRun(format!("invalid arguments: {error}")))?;
                output(run(arguments).await)
            };
            let panicked = |_| Err(ToolError::Interrupted("the tool panicked".into()));
            AssertUnwindSafe(call)
                .catch_unwind()
                .map(move |result| result.unwrap_or_else(panicked))
                .boxed()
        });
        Self { listed, run }
    }

    /// A tool that changes something. It runs only once a person has confirmed its arguments, and
    /// at most once. A `reference` or `id` in what it returns is shown on the card.
    pub fn write<A, R, E, F>(
        name: &str,
        description: &str,
        run: impl Fn(A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema + Send,
        R: Serialize,
        E: Display,
        F: Future<Output = Result<R, E>> + Send + 'static,
    {
        let mut tool = Self::read(name, description, run);
        tool.listed.effect = Effect::Write;
        tool
    }

    /// The heading of its form and its confirmation card, such as "Place an order".
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.listed.title = title.into();
        self
    }

    /// In place of `limits.tool_timeout` or `limits.write_timeout`. At the end of it the function's
    /// future is dropped.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.listed.timeout = Some(timeout);
        self
    }
}

fn output(returned: Result<impl Serialize, impl Display>) -> Result<ToolOutput, ToolError> {
    let nothing = ToolOutput::default();
    match returned.map(serde_json::to_value) {
        Err(error) => Ok(ToolOutput { text: error.to_string(), is_error: true, ..nothing }),
        Ok(Ok(Value::Null)) => Ok(nothing),
        Ok(Ok(Value::String(text))) => Ok(ToolOutput { text, ..nothing }),
        Ok(Ok(data)) => Ok(ToolOutput { structured: Some(data), ..nothing }),
        Ok(Err(error)) => Err(ToolError::Interrupted(format!("its result is not JSON: {error}"))),
    }
}

/// The tools port over a fixed set of functions.
pub(crate) struct Functions {
    list: Arc<[ports::Tool]>,
    runs: Vec<Run>,
}

impl Functions {
    pub(crate) fn new(tools: Vec<Tool>) -> Result<Self, Error> {
        let (list, runs): (Vec<_>, _) =
            tools.into_iter().map(|tool| (tool.listed, tool.run)).unzip();
        for (at, ports::Tool { spec, .. }) in list.iter().enumerate() {
            let fault = if !is_tool_name(&spec.name) {
                "needs a name of up to 64 letters, digits, _ and -"
            } else if kernel::is_reserved_name(&spec.name)
                || list[..at].iter().any(|it| it.spec.name == spec.name)
            {
                "has a name that is already taken"
            } else if spec.parameters["type"] != "object" {
                "must take a struct with named fields"
            } else {
                continue;
            };
            return Err(Error::Config(format!("the tool {:?} {fault}", spec.name)));
        }
        Ok(Self { list: list.into(), runs })
    }
}

#[async_trait]
impl Tools for Functions {
    fn list(&self) -> Arc<[ports::Tool]> {
        self.list.clone()
    }

    async fn ready(&self) {}

    async fn call(&self, name: &str, arguments: Arguments) -> Result<ToolOutput, ToolError> {
        let at = self.list.iter().position(|tool| tool.spec.name == name);
        self.runs[at.ok_or_else(|| ToolError::NotRun(format!("there is no tool {name}")))?](
            arguments,
        )
        .await
    }
}
