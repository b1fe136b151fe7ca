//! Building the components of the surfaces that the server draws itself.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::markdown::literal;
use crate::{BASIC_CATALOG, Change, Component, Message, ROOT, Setup};

/// Components in the making. Each method adds one and returns its id, so calls nest as it does.
#[derive(Default)]
pub(crate) struct Layout {
    /// Put before each id except that of the top component.
    prefix: String,
    pub(crate) components: Vec<Arc<Component>>,
}

impl Layout {
    /// A layout whose ids cannot be those of another component's parts.
    pub(crate) fn inside(owner: &str) -> Self {
        Self { prefix: format!("{owner}::"), components: Vec::new() }
    }

    /// A property that is `null` is left out.
    pub(crate) fn add(&mut self, name: &str, kind: &str, properties: Value) -> String {
        let id = format!("{}{name}", self.prefix);
        self.components.push(Component::new(&id, kind, properties));
        id
    }

    /// Text that is shown as it is.
    pub(crate) fn text(&mut self, name: &str, text: &str, variant: &str) -> String {
        self.add(name, "Text", json!({"text": literal(text), "variant": variant}))
    }

    pub(crate) fn button(&mut self, name: &str, label: &str, mut properties: Value) -> String {
        properties["child"] = self.text(&format!("{name}-label"), label, "body").into();
        self.add(name, "Button", properties)
    }

    /// Ends with a column of `children` in a card, as the surface's root.
    pub(crate) fn card(mut self, children: Vec<String>) -> Self {
        let body = self.add("body", "Column", json!({"children": children}));
        self.add(ROOT, "Card", json!({"child": body}));
        self
    }

    /// The messages of a new basic-catalog surface, in the order of [`Surface::to_messages`].
    ///
    /// [`Surface::to_messages`]: crate::Surface::to_messages
    pub(crate) fn into_messages(self, surface_id: &str, data: Option<Value>) -> Vec<Message> {
        let mut messages = vec![Message::new(surface_id, Change::Create(Setup::of(BASIC_CATALOG)))];
        messages.extend(data.map(|data| Message::data(surface_id, "/", data)));
        messages.push(Message::new(surface_id, Change::Components(self.components)));
        messages
    }
}

pub(crate) fn bound(path: &str) -> Value {
    json!({"path": path})
}

pub(crate) fn event(name: &str, context: Value) -> Value {
    json!({"event": {"name": name, "context": context}})
}

/// A key as a label: `unit_price` and `unitPrice` are "Unit price".
pub(crate) fn humanize(key: &str) -> String {
    let words = words(key).into_iter().enumerate().map(|(at, word)| match word.as_str() {
        "id" | "url" | "sku" => word.to_uppercase(),
        _ if at > 0 => word,
        _ => {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
        }
    });
    let label = words.collect::<Vec<_>>().join(" ");
    let is_identifier = key.starts_with(char::is_lowercase) && !key.contains(' ');
    if is_identifier { label } else { key.to_owned() }
}

/// The words of a key in any naming convention, in lower case.
pub(crate) fn words(key: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for next in key.chars() {
        if follows_lower && next.is_uppercase() {
            spaced.push(' ');
        }
        follows_lower = next.is_lowercase();
        spaced.extend(next.to_lowercase());
    }
    spaced.split([' ', '_', '-', '.']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
