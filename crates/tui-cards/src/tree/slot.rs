//! A component's place in the tree, which keeps its layout until something in it changes.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use super::Instance;
use crate::components::Node;
use crate::layout::{Align, Extent, Pass, Piece, View};

/// What a layout depends on besides the focus, whose moves make a slot forget it.
type Room = (usize, Align);

#[derive(Default)]
pub(crate) struct Slot {
    pub(super) instance: Instance,
    parent: Weak<Slot>,
    /// The index of the first control in it.
    pub(super) first_control: usize,
    /// Whether other components are drawn in it, so that it cannot be read again alone.
    pub(super) is_container: Cell<bool>,
    /// The paths of the data that it was made from.
    pub(super) reads: RefCell<Vec<String>>,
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

    pub(crate) fn forget_layout(self: &Rc<Self>) {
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
        let (mut kept, key) = (self.piece.borrow_mut(), (width, pass.align));
        kept.take_if(|(its, _)| *its != key);
        let fresh = || (key, Rc::new(self.with_view(|view| view.layout(width, pass))));
        Piece::shared(kept.get_or_insert_with(fresh).1.clone())
    }

    fn label(&self) -> String {
        self.with_view(|view| view.label())
    }
}
