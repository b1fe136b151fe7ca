//! Drawing: the model's `emit_ui` and `show`, and the results of a person's own commands.

use a2ui::{Canvas, Cited, Shown};
use serde_json::Value;

use super::{Decision, calls::Handled};
use crate::{
    Display, Event, FailureCode,
    ports::{Arguments, ToolOutput},
    task::Task,
    text::clip,
};

/// How much of a command's result is shown as text.
const SHOWN_BYTES: usize = 20_000;

impl Task {
    /// Runs `draw` with what a new card may refer to.
    pub(crate) fn with_canvas<T>(&self, draw: impl FnOnce(&Canvas) -> T) -> T {
        let cited = |n| {
            self.passage(n).map(|passage| Cited {
                source: passage.source.clone(),
                title: passage.title.clone(),
                quote: clip(&passage.text, crate::QUOTE_BYTES).into_owned(),
            })
        };
        draw(&Canvas {
            rich: self.display == Display::Rich,
            surface: &|id| self.transcript.cards.get(id).map(|card| &**card),
            citation: &cited,
        })
    }
}

impl Decision<'_> {
    pub(super) fn emit_ui(&mut self, arguments: &str) -> Handled {
        let accepted = self.task.with_canvas(|canvas| a2ui::emit::accept(arguments, canvas));
        let messages = accepted.map_err(|invalid| format!("nothing was drawn: {invalid}"))?;
        self.emit(Event::Drawn(messages));
        Ok(Some("Drawn. The person sees it, so do not repeat its content.".into()))
    }

    pub(super) fn show(&mut self, arguments: &Arguments) -> Handled {
        let source = arguments.get("source").and_then(Value::as_str).filter(|it| !it.is_empty());
        let text;
        let data = match source.map(|source| self.resolve(source)).transpose()? {
            Some(Resolved::Data(data)) => Some(data),
            Some(Resolved::Text(plain)) => {
                text = Value::from(plain);
                Some(&text)
            }
            None => None,
        };
        let (views, id) = (&self.setup.settings.views, self.new_card_id("view"));
        let shown = self.task.with_canvas(|canvas| views.show(arguments, data, &id, canvas));
        let Shown { messages, note } = shown.map_err(|invalid| invalid.to_string())?;
        self.emit(Event::Drawn(messages));
        Ok(Some(note))
    }

    /// Shows a person the output of a tool that they called themselves.
    pub(super) fn present(&mut self, tool: &str, output: &ToolOutput) {
        let title = self.toolbox().get(tool).map_or(tool.to_owned(), |it| it.tool.title.clone());
        let text = match (&output.structured, output.text.trim()) {
            (Some(data), "") => a2ui::preview(data, SHOWN_BYTES),
            (_, text) if text.len() <= SHOWN_BYTES => text.to_owned(),
            (_, text) => {
                let (shown, all) = (SHOWN_BYTES / 1_000, text.len().div_ceil(1_000));
                format!("The first {shown} of {all} kB:\n\n{}", clip(text, SHOWN_BYTES))
            }
        };
        if output.is_error {
            return self.complain(FailureCode::ToolFailed, format!("{title} failed: {text}"));
        }
        let (views, id) = (&self.setup.settings.views, self.new_card_id("view"));
        let data = output.structured.as_ref().filter(|_| self.task.display != Display::Text);
        match data
            .and_then(|data| self.task.with_canvas(|canvas| views.auto(&title, data, &id, canvas)))
        {
            Some(shown) => self.emit(Event::Drawn(shown.messages)),
            None if text.is_empty() => self.notice(format!("{title} returned nothing.")),
            None => self.notice(text),
        }
    }

    /// An id with this prefix that no card of the task has.
    pub(super) fn new_card_id(&self, prefix: &str) -> String {
        let ids = (self.task.transcript.added()..).map(|n| format!("{prefix}-{n}"));
        ids.into_iter().find(|id| self.task.transcript.cards.get(id).is_none()).unwrap_or_default()
    }

    /// Finds a handle with an optional JSON Pointer, such as `r1#/rows`.
    fn resolve(&self, source: &str) -> Result<Resolved<'_>, String> {
        let (handle, pointer) = source.trim().split_once('#').unwrap_or((source.trim(), ""));
        let output = handle
            .strip_prefix('r')
            .and_then(|number| self.task.results.get(&number.parse::<u32>().ok()?))
            .ok_or_else(|| {
                format!(
                    "no result has the handle {:?}; name one such as r1#/rows",
                    clip(handle, 40)
                )
            })?;
        match (&output.structured, pointer) {
            (Some(data), "" | "/") => Ok(Resolved::Data(data)),
            (None, "" | "/") => Ok(Resolved::Text(&output.text)),
            (None, _) => Err(format!("{handle} is plain text, so it has no {pointer}")),
            (Some(data), _) => data.pointer(pointer).map(Resolved::Data).ok_or_else(|| {
                format!("{handle} has nothing at {pointer}; it is {}", a2ui::preview(data, 300))
            }),
        }
    }
}

enum Resolved<'a> {
    Data(&'a Value),
    Text(&'a str),
}
