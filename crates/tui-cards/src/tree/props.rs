//! One component as its reader sees it: resolved properties, children, memory and controls.

use std::borrow::Cow;
use std::rc::Rc;

use a2ui::{Component, Locale, Scope};
use serde_json::Value;
use url::Url;

use super::{Builder, Entry, Remembered, Slot};
use crate::components::{Button, Dialog, Download, Node};
use crate::control::Control;
use crate::layout::View;
use crate::{Host, Theme, text};

/// What resolving any property costs besides its text, in bytes of text.
const PROPERTY_COST: usize = 32;

pub(crate) struct Props<'b, 'a> {
    pub(super) builder: &'b mut Builder<'a>,
    pub(super) component: &'a Component,
    pub(super) scope: Scope<'a>,
    pub(super) slot: &'b Rc<Slot>,
}

pub(crate) struct Child<'a> {
    pub(crate) node: Node,
    pub(crate) kind: &'a str,
    pub(crate) variant: &'a str,
    pub(crate) weight: Option<f64>,
}

impl<'a> Props<'_, 'a> {
    pub(crate) fn host(&self) -> &'a Host {
        self.builder.context.host
    }

    pub(crate) fn theme(&self) -> &'a Theme {
        &self.host().theme
    }

    pub(crate) fn locale(&self) -> &'a Locale {
        &self.host().locale
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.builder.context.is_read_only
    }

    /// Whether this component opens a Modal.
    pub(crate) fn is_trigger(&self) -> bool {
        self.parent().is_some_and(|parent| parent.str("trigger") == Some(&self.component.id))
    }

    pub(crate) fn parent(&self) -> Option<&'a Component> {
        self.scope.surface().component(&self.builder.ancestors.iter().nth_back(1)?.instance.id)
    }

    /// Counts work against the card's limit, and says whether to go on.
    pub(crate) fn spend(&self, bytes: usize) -> bool {
        self.builder.work.update(|work| work.saturating_add(bytes));
        self.builder.excess().is_none()
    }

    /// A property as it was sent, or null.
    pub(crate) fn raw(&self, name: &str) -> &'a Value {
        self.component.get(name)
    }

    /// A literal string such as `variant`, or "".
    pub(crate) fn word(&self, name: &str) -> &'a str {
        self.component.str(name).unwrap_or_default()
    }

    /// A literal array such as `options`.
    pub(crate) fn list(&self, name: &str) -> &'a [Value] {
        self.raw(name).as_array().map_or(&[], Vec::as_slice)
    }

    pub(crate) fn text(&self, name: &str) -> String {
        self.text_of(self.raw(name))
    }

    pub(crate) fn text_of(&self, property: &Value) -> String {
        let text =
            if self.spend(PROPERTY_COST) { self.scope.text(property) } else { String::new() };
        if self.spend(text.len()) { text } else { String::new() }
    }

    pub(crate) fn number(&self, name: &str) -> Option<f64> {
        self.scope.number(self.raw(name)).filter(|number| number.is_finite())
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.scope.flag(self.raw(name))
    }

    /// The array that a property is bound to, borrowed from the data model.
    pub(crate) fn rows(&self, name: &str) -> &'a [Value] {
        match self.scope.value(self.raw(name)) {
            Some(Cow::Borrowed(Value::Array(rows))) => rows,
            _ => &[],
        }
    }

    /// The absolute path that a property is bound to.
    fn pointer(&self, name: &str) -> Option<String> {
        self.scope.pointer(self.raw(name))
    }

    /// A number that changes whenever the data may have.
    pub(crate) fn revision(&self) -> u64 {
        self.builder.context.model.revision
    }

    /// The `value` property, or what the person entered if that is bound to nothing.
    pub(crate) fn value(&self) -> Value {
        let entered = self.builder.context.model.unbound(&self.slot.instance).map(Cow::Borrowed);
        let value = entered.or_else(|| self.scope.value(self.raw("value"))).unwrap_or_default();
        if self.spend(a2ui::display(&value).len()) { value.into_owned() } else { Value::Null }
    }

    pub(crate) fn value_text(&self) -> String {
        a2ui::display(&self.value())
    }

    /// Writes `value` as the `format` and `currency` beside it say, with its column's `decimals`.
    pub(crate) fn format(
        &self,
        value: &Value,
        format: &Value,
        currency: &Value,
        decimals: i16,
    ) -> String {
        if !self.spend(PROPERTY_COST) {
            return String::new();
        }
        let text =
            self.locale().format_cell(value, a2ui::Format::of(format), currency.as_str(), decimals);
        if self.spend(text.len()) { text::one_line(&text) } else { String::new() }
    }

    pub(crate) fn is_edited(&self) -> bool {
        self.builder.context.model.is_edited(&self.slot.instance, self.pointer("value").as_deref())
    }

    /// The messages of the checks that fail.
    pub(crate) fn problems(&self) -> Vec<String> {
        if !self.spend(PROPERTY_COST * self.list("checks").len()) {
            return Vec::new();
        }
        let problems = self.scope.failed_checks(self.component).into_iter();
        let problems = problems.take_while(|problem| self.spend(problem.len()));
        problems.map(text::one_line).collect()
    }

    /// The path of one item of the array that a property is bound to.
    pub(crate) fn item_path(&self, name: &str, index: usize) -> Option<String> {
        self.scope.item(self.raw(name), index).map(|item| item.path().to_owned())
    }

    /// How far an image has come. One from an allowed host starts loading here.
    pub(crate) fn image(&mut self, url: Url) -> Option<Download> {
        let known = self.builder.context.images.get(&url).cloned();
        if known.is_some() || !self.host().allows(&url) {
            return known;
        }
        let wanted = &mut self.builder.tree.wanted;
        if !wanted.contains(&url) && wanted.len() < self.builder.context.unasked_images {
            wanted.push(url.clone());
        }
        wanted.contains(&url).then_some(Download::Pending)
    }

    pub(crate) fn remember<T: Default + 'static>(&mut self) -> Remembered<T> {
        self.builder.context.memory.recall(self.slot.instance.clone())
    }

    /// The index that [`register`](Self::register) will give next.
    pub(crate) fn next_control(&self) -> usize {
        self.builder.next_control()
    }

    /// Puts a control in the focus order.
    pub(crate) fn register(&mut self, control: impl View + Control + 'static) -> Node {
        let control = Rc::new(control);
        let (instance, binding) = (self.slot.instance.clone(), self.pointer("value"));
        let entry = Entry {
            instance,
            control: control.clone(),
            binding,
            opens: None,
            slot: self.slot.clone(),
        };
        self.builder.tree.controls.push(entry);
        control
    }

    pub(crate) fn child(&mut self, id: &str) -> Node {
        self.slot.is_container.set(true);
        self.builder.node(id, &self.scope)
    }

    pub(crate) fn children(&mut self) -> Vec<Child<'a>> {
        self.slot.is_container.set(true);
        let children =
            if self.spend(0) { self.scope.children(self.raw("children")) } else { vec![] };
        let child = |(id, scope): (&str, Scope<'a>)| {
            let component = scope.surface().component(id);
            Child {
                node: self.builder.node(id, &scope),
                kind: component.map_or("", |component| &component.kind),
                variant: component.and_then(|it| it.str("variant")).unwrap_or_default(),
                weight: component.and_then(|component| component.get("weight").as_f64()),
            }
        };
        children.into_iter().map(child).collect()
    }

    /// The words of a child that is never drawn, so nothing in it takes the focus or loads.
    pub(crate) fn label_of(&mut self, id: &str) -> String {
        let outer = std::mem::take(&mut self.builder.tree);
        let label = self.builder.node(id, &self.scope).label();
        let inner = std::mem::replace(&mut self.builder.tree, outer);
        self.builder.tree.faults.extend(inner.faults);
        self.builder.reads.borrow_mut().extend(inner.slots.into_iter().flat_map(|(_, its)| its));
        label
    }

    /// Returns the trigger. While the Modal is open, its content becomes the tree's dialog.
    pub(crate) fn modal(&mut self, trigger: &str, content: &str) -> Node {
        self.slot.is_container.set(true);
        let first = self.next_control();
        let is_button =
            self.scope.surface().component(trigger).is_some_and(|it| it.kind == "Button");
        let trigger = if is_button {
            self.child(trigger)
        } else {
            let label = self.label_of(trigger);
            self.register(Button::opener(first, label))
        };
        if let Some(entry) = self.builder.tree.controls.get_mut(first) {
            entry.opens = Some(self.slot.instance.clone());
        }
        if self.builder.context.modals.iter().any(|open| open.modal == self.slot.instance) {
            let first = self.next_control();
            let content = self.child(content);
            let index = self.next_control();
            let close = self.register(Button::closer(index));
            // The Close button must not be mistaken for the stand-in trigger.
            self.builder.tree.controls[index].instance.repeat = usize::MAX;
            let dialog: Node = Rc::new(Dialog { content, close });
            let controls = first..self.next_control();
            self.builder.tree.dialog.get_or_insert((dialog, controls));
        }
        trigger
    }
}
