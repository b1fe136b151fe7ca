//! A component's place in the tree, which keeps its layout until something in it changes.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use super::Instance;
use crate::components::Node;
use crate::layout::{Align, Extent, Pass, Piece, View};

/// What a layout depends on: the width, the alignment, and the focus if that is inside.
type Room = (usize, Align, Option<usize>);

#[derive(Default)]
pub(crate) struct Slot {
    pub(super) instance: Instance,
    parent: Weak<Slot>,
    /// The indexes of the first control in it, and of the first after it.
    pub(super) first_control: usize,
    pub(super) end_of_controls: Cell<usize>,
    /// Whether other components are drawn in it, so that it cannot be read again alone.
    pub(super) is_container: Cell<bool>,
    pub(super) view: RefCell<Option<Node>>,
    extent: Cell<Option<Extent>>,
    piece: RefCell<Option<(Room, Rc<Piece>)>>,
}

impl Slot {
    pub(super) fn new(instance: Instance, parent: Option<&Rc<Self>>, first_control: usize) -> Self {
        let parent = parent.map(Rc::downgrade).unwrap_or_default();
        Self { instance, parent, first_control, ..Self::default() }
    }

    /// Itself, and then each slot that it is in.
    pub(super) fn lineage(self: &Rc<Self>) -> impl Iterator<Item = Rc<Self>> {
        std::iter::successors(Some(self.clone()), |slot| slot.parent.upgrade())
    }

    pub(super) fn forget_layout(self: &Rc<Self>) {
        for slot in self.lineage() {
            slot.extent.take();
            slot.piece.take();
        }
    }

    fn with_view<T: Default>(&self, ask: impl FnOnce(&dyn View) -> T) -> T {
        self.view.borrow().as_deref().map(ask).unwrap_or_default()
    }
}

impl View for Slot {
    fn extent(&self) -> Extent {
        let extent = self.extent.get().unwrap_or_else(|| self.with_view(|view| view.extent()));
        self.extent.set(Some(extent));
        extent
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let controls = self.first_control..self.end_of_controls.get();
        let key = (width, pass.align, pass.focus.filter(|focus| controls.contains(focus)));
        let mut kept = self.piece.borrow_mut();
        kept.take_if(|(its, _)| *its != key);
        let fresh = || (key, Rc::new(self.with_view(|view| view.layout(width, pass))));
        Piece::shared(kept.get_or_insert_with(fresh).1.clone(), controls)
    }

    fn label(&self) -> String {
        self.with_view(|view| view.label())
    }
}
