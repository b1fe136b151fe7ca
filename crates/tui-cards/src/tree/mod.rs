//! Expands a surface into views and controls, within limits that hold whoever sent it.

mod memory;
mod props;

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use a2ui::{ROOT, Scope, Surface};
use url::Url;

pub(crate) use memory::{Instance, Memory, Remembered};
pub(crate) use props::Props;

use crate::Host;
use crate::card::Model;
use crate::components::{self, Download, Node, placeholder};
use crate::control::Control;

const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 50_000;
/// Bytes of text and their like. A long string bound in every item of a list multiplies.
const MAX_WORK: usize = 16 << 20;

/// What a build reads and remembers besides the surface.
pub(crate) struct Context<'a> {
    pub(crate) host: &'a Host,
    pub(crate) model: &'a Model,
    pub(crate) memory: &'a mut Memory,
    pub(crate) images: &'a HashMap<Url, Download>,
    pub(crate) modals: &'a [OpenModal],
    pub(crate) is_read_only: bool,
    /// How many more images may load without being asked for.
    pub(crate) unasked_images: usize,
}

pub(crate) struct OpenModal {
    pub(crate) modal: Instance,
    pub(crate) trigger: Instance,
}

#[derive(Default)]
pub(crate) struct Tree {
    pub(crate) root: Option<Node>,
    /// In reading order.
    pub(crate) controls: Vec<Entry>,
    /// The innermost open Modal, and the controls in it.
    pub(crate) dialog: Option<(Node, Range<usize>)>,
    pub(crate) faults: Vec<Fault>,
    /// Images that may load without asking.
    pub(crate) wanted: Vec<Url>,
}

pub(crate) struct Entry {
    pub(crate) instance: Instance,
    pub(crate) control: Rc<dyn Control>,
    /// The path that its `value` is bound to.
    pub(crate) binding: Option<String>,
    /// The Modal that it is the trigger of.
    pub(crate) opens: Option<Instance>,
}

/// Something in a surface that its server should hear about.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Fault {
    pub(crate) code: &'static str,
    pub(crate) message: String,
}

impl Tree {
    /// With `is_framed`, a Card at the root is left out, since the frame takes its place.
    pub(crate) fn build(surface: &Surface, is_framed: bool, context: Context) -> Self {
        let Some(root) = surface.root() else { return Self::default() };
        let inner = root.str("child").filter(|_| is_framed && root.kind == "Card");
        let (theme, scope) = (&context.host.theme, surface.scope(&context.host.locale));
        let mut builder = Builder {
            context,
            tree: Self::default(),
            ancestors: Vec::new(),
            appearances: HashMap::new(),
            nodes: 0,
            work: Cell::new(0),
        };
        let root = builder.node(inner.unwrap_or(ROOT), &scope);
        let Some(excess) = builder.excess() else {
            return Self { root: Some(root), ..builder.tree };
        };
        let message = format!("This card is not drawn: it expands to more than {excess}");
        Self {
            root: Some(placeholder(&message, theme)),
            faults: vec![Fault { code: "LIMIT_EXCEEDED", message }],
            ..Self::default()
        }
    }

    /// The controls that can have the focus. An open Modal holds it.
    pub(crate) fn reachable(&self) -> Range<usize> {
        self.dialog.as_ref().map_or(0..self.controls.len(), |(_, controls)| controls.clone())
    }

    pub(crate) fn position(&self, instance: &Instance) -> Option<usize> {
        self.reachable().find(|&index| self.controls[index].instance == *instance)
    }
}

struct Builder<'a> {
    context: Context<'a>,
    tree: Tree,
    ancestors: Vec<Instance>,
    appearances: HashMap<Instance, usize>,
    nodes: usize,
    work: Cell<usize>,
}

impl<'a> Builder<'a> {
    fn node(&mut self, id: &str, scope: &Scope<'a>) -> Node {
        self.nodes += 1;
        // A child that is missing may be in a later message.
        let Some(component) = scope.surface().component(id).filter(|_| self.excess().is_none())
        else {
            return components::nothing();
        };
        self.work.update(|work| work + id.len() + component.kind.len() + scope.path().len());
        let mut instance =
            Instance { id: id.to_owned(), scope: scope.path().to_owned(), repeat: 0 };
        let seen = self.appearances.entry(instance.clone()).or_default();
        instance.repeat = std::mem::replace(seen, *seen + 1);
        if self.ancestors.iter().any(|above| above.id == id && above.scope == instance.scope) {
            return self.fault("CYCLE", format!("Component {id:?} contains itself"));
        }
        if self.ancestors.len() >= MAX_DEPTH {
            return self.fault("LIMIT_EXCEEDED", format!("Nested more than {MAX_DEPTH} deep"));
        }
        let Some(read) = components::reader(&component.kind) else {
            return self
                .fault("UNKNOWN_COMPONENT", format!("Unknown component: {}", component.kind));
        };
        self.ancestors.push(instance.clone());
        let node = read(&mut Props { builder: self, component, scope: scope.clone(), instance });
        self.ancestors.pop();
        node
    }

    fn fault(&mut self, code: &'static str, message: String) -> Node {
        let message = crate::text::truncate(&message, 200).into_owned();
        let node = placeholder(&message, &self.context.host.theme);
        self.tree.faults.push(Fault { code, message });
        node
    }

    fn excess(&self) -> Option<String> {
        if self.nodes > MAX_NODES {
            return Some(format!("{MAX_NODES} components"));
        }
        (self.work.get() > MAX_WORK).then(|| format!("{} MiB", MAX_WORK >> 20))
    }
}
