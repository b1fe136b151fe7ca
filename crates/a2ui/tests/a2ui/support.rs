//! Builders, a strict client, and generators.

use std::collections::BTreeMap;

use a2ui::{
    Action, BASIC_CATALOG, Canvas, Cited, Component, Locale, Message, Press, Scope, Surface,
};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Map, Value, json};

use crate::peers;

fn passage(number: u32) -> Option<Cited> {
    (number == 1).then(|| Cited {
        source: "care.md".into(),
        title: "Care".into(),
        quote: "Oil it *yearly*.".into(),
    })
}

pub(crate) fn canvas(rich: bool) -> Canvas<'static> {
    Canvas { rich, surface: &|_| None, citation: &passage }
}

/// The messages of the surface "s".
pub(crate) fn card(components: Value, data: Value) -> Value {
    json!([
        {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": BASIC_CATALOG}},
        {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": components}},
        {"version": "v0.9", "updateDataModel": {"surfaceId": "s", "path": "/", "value": data}},
    ])
}

pub(crate) fn text(id: &str, text: impl Into<Value>) -> Value {
    json!({"id": id, "component": "Text", "text": text.into()})
}

pub(crate) fn column(id: &str, children: Value) -> Value {
    json!({"id": id, "component": "Column", "children": children})
}

pub(crate) fn call(name: &str, args: Value) -> Value {
    json!({"call": name, "args": args})
}

pub(crate) fn object(value: Value) -> Map<String, Value> {
    serde_json::from_value(value).unwrap()
}

pub(crate) fn decode(messages: Value) -> Vec<Message> {
    serde_json::from_value(messages).unwrap()
}

/// A client that fails on anything out of order, and that gets its messages as JSON.
#[derive(Default)]
pub(crate) struct Client(pub(crate) BTreeMap<String, Surface>);

impl Client {
    pub(crate) fn receive(&mut self, messages: &[Message]) {
        for message in decode(json!(messages)) {
            let id = message.surface_id();
            if let Some(surface) = Surface::create(&message) {
                assert!(self.0.insert(id.into(), surface).is_none(), "{id} is created twice");
            } else if message.is_delete() {
                self.0.remove(id).unwrap();
            } else {
                self.0.get_mut(id).unwrap().apply(&message).unwrap();
            }
        }
    }
}

pub(crate) fn fold(messages: &[Message]) -> Surface {
    let mut client = Client::default();
    client.receive(messages);
    assert_eq!(client.0.len(), 1);
    client.0.pop_first().unwrap().1
}

/// Every drawn component with its scope, in reading order.
pub(crate) fn nodes<'a>(
    surface: &'a Surface,
    locale: &'a Locale,
) -> Vec<(&'a Component, Scope<'a>)> {
    let mut nodes = Vec::new();
    let mut waiting = vec![("root", surface.scope(locale))];
    while let Some((id, scope)) = waiting.pop() {
        let Some(component) = surface.component(id) else { continue };
        let tabs = component.get("tabs").as_array().into_iter().flatten().map(|tab| &tab["child"]);
        let single = ["child", "trigger", "content"].map(|name| component.get(name)).into_iter();
        let single = single.chain(tabs).filter_map(|id| Some((id.as_str()?, scope.clone())));
        waiting.extend(single.chain(scope.children(component.get("children"))).rev());
        nodes.push((component, scope));
    }
    nodes
}

/// What each drawn Text says, as Markdown.
pub(crate) fn texts(surface: &Surface) -> Vec<String> {
    let locale = Locale::default();
    let drawn = nodes(surface, &locale).into_iter().filter(|(node, _)| node.kind == "Text");
    drawn.map(|(node, scope)| scope.text(node.get("text"))).collect()
}

/// Presses the first drawn instance of a button, and checks the action as the server would.
pub(crate) fn press(surface: &Surface, id: &str) -> Action {
    let locale = Locale::default();
    let (button, scope) =
        nodes(surface, &locale).into_iter().find(|(node, _)| node.id == id).unwrap();
    let Some(Press::Send(action)) = scope.press(id, button.get("action"), <_>::default()) else {
        panic!("{id} sends no event")
    };
    surface.check_action(&action).unwrap();
    action
}

pub(crate) fn ajv(catalog: &str, messages: &[Value]) -> Vec<bool> {
    let input = json!({"catalog": catalog, "messages": messages});
    serde_json::from_value(peers::node("tests/peers/validate.mjs", &input)).unwrap()
}

pub(crate) fn assert_published_schema(catalog: &str, messages: &[Message]) {
    let messages: Vec<_> = messages.iter().map(|message| json!(message)).collect();
    for (message, is_valid) in messages.iter().zip(ajv(catalog, &messages)) {
        assert!(is_valid, "Ajv refuses {message}");
    }
}

/// A run's cases all at once, for a peer that is started only once.
pub(crate) fn samples<S: Strategy>(strategy: S) -> Vec<S::Value> {
    let mut runner = TestRunner::default();
    (0..runner.config().cases).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

pub(crate) fn pick<T: Clone + std::fmt::Debug + 'static>(options: &[T]) -> BoxedStrategy<T> {
    prop::sample::select(options.to_vec()).boxed()
}

pub(crate) fn pick_value(options: Value) -> BoxedStrategy<Value> {
    pick(options.as_array().unwrap())
}

/// Any JSON, with keys that a path cannot name or has to escape.
pub(crate) fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        pick_value(json!([null, true, 0, -7, 2.5, "é\"\\\n😀"])),
        "[a-z ]{0,12}".prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 60, 6, |inner| {
        let key = pick(&["a", "b", "c", "0", "x/y", "~", "", ".", "constructor"]);
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
            prop::collection::vec((key, inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}
