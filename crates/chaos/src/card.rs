//! Confirmation cards, as a client finds them in a task.

use protocol::{Json, Part, Task};
use serde_json::{Value, json};

pub(crate) struct Card {
    surface: Value,
    data: Value,
    components: Vec<Value>,
}

impl Card {
    /// The cards that propose to record `key`.
    pub(crate) fn all_for(task: &Task, key: &str) -> Vec<Self> {
        let cards = task.artifacts.iter().map(|artifact| {
            let mut card = Self { surface: Value::Null, data: Value::Null, components: Vec::new() };
            let parts = artifact.parts.iter().filter_map(Part::as_a2ui);
            for mut message in parts.flat_map(Json::parse::<Vec<Value>>).flatten() {
                if let Some(update) = message.get_mut("updateDataModel") {
                    (card.surface, card.data) =
                        (update["surfaceId"].take(), update["value"].take());
                }
                card.components.extend(
                    message["updateComponents"]["components"]
                        .as_array()
                        .into_iter()
                        .flatten()
                        .cloned(),
                );
            }
            card
        });
        cards.filter(|card| card.data["arguments"]["key"] == key).collect()
    }

    pub(crate) fn status(&self) -> &str {
        self.data["status"].as_str().unwrap_or_default()
    }

    /// A press on the button that declares `event`, while the card has one.
    pub(crate) fn press(&self, event: &str) -> Option<Part> {
        let button = self.components.iter().find(|it| it["action"]["event"]["name"] == event)?;
        Some(Part::a2ui(Json::of(&json!([{ "version": "v0.9", "action": {
            "name": event,
            "surfaceId": self.surface,
            "sourceComponentId": button["id"],
            "timestamp": "2027-01-01T00:00:00Z",
            "context": { "token": button["action"]["event"]["context"]["token"] },
        } }]))))
    }
}
