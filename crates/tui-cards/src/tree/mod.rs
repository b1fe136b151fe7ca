//! Expands a surface into views and controls, within limits that hold whoever sent it.

mod memory;
mod props;
mod slot;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use a2ui::{Component, Place, ROOT, Scope, Surface};
use url::Url;

pub(crate) use memory::{Instance, Memory, Remembered};
pub(crate) use props::Props;
use slot::Slot;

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
    /// Each with the data that it was made from.
    slots: Vec<(Rc<Slot>, Vec<Place>)>,
    /// The nodes and the work that it took. Reading a part again only adds to them.
    spent: (usize, usize),
}

/// A control that was used, and where it wrote.
pub(crate) type Touch = (usize, Option<Place>);

pub(crate) struct Entry {
    pub(crate) instance: Instance,
    pub(crate) control: Rc<dyn Control>,
    /// The path that its `value` is bound to.
    pub(crate) binding: Option<String>,
    /// The Modal that it is the trigger of.
    pub(crate) opens: Option<Instance>,
    slot: Rc<Slot>,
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
        let (host, reads) = (context.host, RefCell::default());
        let mut builder = Builder::new(context, &reads, (0, 0));
        let root = builder.node(inner.unwrap_or(ROOT), &surface.scope(&host.locale).noting(&reads));
        let Some(excess) = builder.excess() else {
            return Self { root: Some(root), spent: builder.spent(), ..builder.tree };
        };
        let message = format!("This card is not drawn: it expands to more than {excess}");
        Self {
            root: Some(placeholder(&message, &host.theme)),
            faults: vec![Fault { code: "LIMIT_EXCEEDED", message }],
            ..Self::default()
        }
    }

    /// Reads again only the components that `touch` concerns. `None` if that cannot be done, and
    /// the tree has to be built anew.
    pub(crate) fn update(
        &mut self,
        surface: &Surface,
        touch: Touch,
        context: Context,
    ) -> Option<()> {
        let (used, written) = (self.controls[touch.0].slot.clone(), touch.1);
        let (host, reads) = (context.host, RefCell::default());
        let mut builder = Builder::new(context, &reads, self.spent);
        let is_written = |read: &Place| written.as_ref().is_some_and(|it| it.overlaps(read));
        for (slot, read) in &mut self.slots {
            if !Rc::ptr_eq(slot, &used) && !read.iter().any(is_written) {
                continue;
            }
            let Instance { id, scope, .. } = &slot.instance;
            let component = surface.component(id).filter(|_| !slot.is_container.get())?;
            builder.ancestors = slot.lineage().skip(1).collect();
            builder.ancestors.reverse();
            builder.first_control = slot.first_control;
            let scope = Scope::at(surface, &host.locale, scope).noting(&reads);
            *read = builder.read(slot, component, scope, components::reader(&component.kind)?);
            slot.forget_layout();
            let old = self.controls.get_mut(slot.first_control);
            match (old.filter(|old| Rc::ptr_eq(&old.slot, slot)), builder.tree.controls.pop()) {
                (Some(old), Some(new)) => old.control = new.control,
                (None, None) => {}
                _ => return None,
            }
        }
        self.spent = builder.spent();
        let is_within_limits = builder.excess().is_none();
        (self.faults, self.wanted) = (builder.tree.faults, builder.tree.wanted);
        is_within_limits.then_some(())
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
    /// The index of the first of `tree`'s controls.
    first_control: usize,
    ancestors: Vec<Rc<Slot>>,
    /// What the components that are being read have read so far, the innermost last.
    reads: &'a RefCell<Vec<Place>>,
    appearances: HashMap<Instance, usize>,
    nodes: usize,
    work: Cell<usize>,
}

impl<'a> Builder<'a> {
    fn new(
        context: Context<'a>,
        reads: &'a RefCell<Vec<Place>>,
        (nodes, work): (usize, usize),
    ) -> Self {
        let (tree, ancestors, appearances) = Default::default();
        Self {
            context,
            tree,
            first_control: 0,
            ancestors,
            reads,
            appearances,
            nodes,
            work: work.into(),
        }
    }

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
        if self
            .ancestors
            .iter()
            .any(|above| above.instance.id == id && above.instance.scope == instance.scope)
        {
            return self.fault("CYCLE", format!("Component {id:?} contains itself"));
        }
        if self.ancestors.len() >= MAX_DEPTH {
            return self.fault("LIMIT_EXCEEDED", format!("Nested more than {MAX_DEPTH} deep"));
        }
        let Some(read) = components::reader(&component.kind) else {
            return self
                .fault("UNKNOWN_COMPONENT", format!("Unknown component: {}", component.kind));
        };
        let slot = Rc::new(Slot::new(instance, self.ancestors.last(), self.next_control()));
        let reads = self.read(&slot, component, scope.clone(), read);
        slot.end_of_controls.set(self.next_control());
        self.tree.slots.push((slot.clone(), reads));
        slot
    }

    fn read(
        &mut self,
        slot: &Rc<Slot>,
        component: &'a Component,
        scope: Scope<'a>,
        read: fn(&mut Props) -> Node,
    ) -> Vec<Place> {
        let start = self.reads.borrow().len();
        self.ancestors.push(slot.clone());
        slot.view.replace(Some(read(&mut Props { builder: self, component, scope, slot })));
        self.ancestors.pop();
        self.reads.borrow_mut().drain(start..).collect()
    }

    fn next_control(&self) -> usize {
        self.first_control + self.tree.controls.len()
    }

    fn spent(&self) -> (usize, usize) {
        (self.nodes, self.work.get())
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
