//! A view that an agent's author wrote: one surface, whose data model is filled when it is shown.

use serde_json::Value;

use crate::invalid::{Invalid, invalid, listed};
use crate::validate::tree::Progress;
use crate::{Canvas, Change, Cited, Message, file, read_file};

#[derive(Debug, Clone)]
pub(super) struct Authored {
    pub(super) description: String,
    pub(super) is_command: bool,
    /// The top-level keys of its own data, which tell the model what to fill it with.
    keys: Vec<String>,
    messages: Vec<Message>,
}

impl Authored {
    pub(super) fn parse(text: &str) -> Result<Self, Invalid> {
        let messages = read_file(text)?;
        let anything =
            Canvas { rich: true, surface: &|_| None, citation: &|_| Some(Cited::default()) };
        let surfaces = anything.admit(messages.clone(), Progress::Whole)?.surfaces;
        let [Some(surface)] = &Vec::from_iter(surfaces.into_values())[..] else {
            return Err(invalid!("a view must draw exactly one surface"));
        };
        let header = file::documents(text)?.swap_remove(0);
        Ok(Self {
            description: header["description"].as_str().unwrap_or_default().to_owned(),
            is_command: header["command"] == true,
            keys: surface
                .data()
                .as_object()
                .into_iter()
                .flat_map(|data| data.keys().cloned())
                .collect(),
            messages,
        })
    }

    /// A line for the model.
    pub(super) fn summary(&self) -> String {
        match self.keys.is_empty() {
            true => self.description.clone(),
            false => format!("{} (data: {})", self.description, listed(&self.keys)),
        }
    }

    /// `data` replaces all of the view's own, so that no sample value is shown as if it were real.
    pub(super) fn fill(&self, surface_id: &str, data: Option<&Value>) -> Vec<Message> {
        let mut messages = Vec::new();
        for Message { change, .. } in &self.messages {
            if data.is_none() || !matches!(change, Change::Data { .. }) {
                messages.push(Message::new(surface_id, change.clone()));
            }
            if let (Change::Create(_), Some(data)) = (change, data) {
                messages.push(Message::data(surface_id, "/", data.clone()));
            }
        }
        messages
    }
}
