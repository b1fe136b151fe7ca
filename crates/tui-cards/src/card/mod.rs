//! One surface as a widget: messages in, rows out. Input is in `input.rs`.

mod frame;
mod input;
mod model;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use a2ui::{ClientMessage, Message, Place, Surface};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use serde_json::{Value, json};
use url::Url;

pub use input::{Edge, Input};
pub(crate) use model::Model;

use crate::components::Download;
use crate::layout::{Align, Border, Canvas, Mark, Pass, Piece, Spot};
use crate::media::{self, Picture};
use crate::tree::{Context, Fault, Instance, Memory, OpenModal, Touch, Tree};
use crate::{Effect, Host};

/// Each report is a request, so a surface with endless faults is not reported in full.
const MAX_REPORTS: usize = 8;
/// Images past this many wait to be asked for, even from an allowed host.
const MAX_UNASKED_IMAGES: usize = 32;

/// An A2UI surface that can be drawn and used. It keeps its layout until something changes.
pub struct Card {
    host: Arc<Host>,
    id: String,
    model: Model,
    is_deleted: bool,
    is_read_only: bool,
    memory: Memory,
    images: HashMap<Url, Download>,
    modals: Vec<OpenModal>,
    focus: Option<Instance>,
    /// Where the mouse button went down, until it comes up.
    held: Option<Spot>,
    effects: Vec<Effect>,
    reported: HashSet<Fault>,
    tree: Tree,
    is_stale: bool,
    canvas: Canvas,
    /// The width that `canvas` was laid out for, while it is current.
    laid_out: Option<u16>,
    /// The width of the last layout, which input refers to.
    width: u16,
}

impl Card {
    pub fn new(host: Arc<Host>) -> Self {
        Self {
            host,
            id: String::new(),
            model: Model::default(),
            is_deleted: false,
            is_read_only: false,
            memory: Memory::default(),
            images: HashMap::new(),
            modals: Vec::new(),
            focus: None,
            held: None,
            effects: Vec::new(),
            reported: HashSet::new(),
            tree: Tree::default(),
            is_stale: false,
            canvas: Canvas::default(),
            laid_out: None,
            width: 80,
        }
    }

    /// Applies this surface's messages. One that cannot apply is reported, and the rest still do.
    ///
    /// A batch that creates the surface again is a snapshot: what the person entered survives it,
    /// except for a value that the server has changed meanwhile.
    pub fn apply<'m>(&mut self, messages: impl IntoIterator<Item = &'m Message>) {
        for message in messages {
            self.id.clone_from(&message.surface_id);
            if message.is_delete() {
                (self.memory, self.modals, self.focus) = Default::default();
            }
            self.is_deleted = message.is_delete() || (self.is_deleted && !message.is_create());
            if let Err(error) = self.model.receive(message) {
                self.report_invalid(&error);
            }
        }
        self.model.settle();
        // A settled confirmation shows what ran, never an edit that did not.
        if self.is_settled() {
            self.model.forget_edits();
        }
        self.invalidate();
    }

    /// The surface with the person's entries, for [`a2ui::client_data_model`].
    pub fn surface(&self) -> Option<&Surface> {
        self.model.surface()
    }

    /// Writes to the data model as an input bound to `path` does.
    pub fn set_value(&mut self, path: &str, value: Value) {
        if !self.is_frozen() {
            self.enter(path, value);
        }
        self.invalidate();
    }

    fn enter(&mut self, path: &str, value: Value) -> Option<Place> {
        self.model.enter(path, value).inspect_err(|error| self.report_invalid(error)).ok()
    }

    pub fn is_deleted(&self) -> bool {
        self.is_deleted
    }

    /// Whether it is drawn in the confirmation frame.
    pub fn is_confirmation(&self) -> bool {
        self.host.frames_confirmations
            && self.surface().is_some_and(|it| a2ui::cards::is_confirmation(it.id()))
    }

    /// Whether it is a confirmation that waits for an answer.
    pub fn is_pending(&self) -> bool {
        self.is_confirmation() && self.surface().is_some_and(frame::is_pending)
    }

    fn is_settled(&self) -> bool {
        self.is_confirmation() && !self.is_pending()
    }

    /// For a task that has ended: tabs, modals and tables still work, but no entry or event does.
    pub fn set_read_only(&mut self, is_read_only: bool) {
        if std::mem::replace(&mut self.is_read_only, is_read_only) != is_read_only {
            self.invalidate();
        }
    }

    /// Answers [`Effect::LoadImage`]. An image that this card did not ask for is ignored.
    pub fn set_image(&mut self, url: &Url, result: &Result<Picture, media::Error>) {
        if let Some(download) = self.images.get_mut(url) {
            *download = match result {
                Ok(picture) => Download::Done(picture.clone()),
                Err(error) => Download::Failed(error.to_string()),
            };
            self.invalidate();
        }
    }

    /// What the card has asked for since the last call. Laying out may ask too.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    /// Its rows at this width: none before it has a root, or once it is deleted.
    pub fn height(&mut self, width: u16) -> usize {
        self.lay_out(width).height
    }

    /// Draws the rows from `skip` on over a blank `area`, and returns where the cursor belongs.
    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, skip: usize) -> Option<Position> {
        let canvas = self.lay_out(area.width);
        let area = area.intersection(buffer.area);
        canvas.draw(area, buffer, skip);
        let caret = canvas.find(Mark::Caret, skip..skip + usize::from(area.height))?;
        let (x, y) =
            (u16::try_from(caret.x).ok()?, u16::try_from(caret.y.checked_sub(skip)?).ok()?);
        (x < area.width && y < area.height).then(|| Position::new(area.x + x, area.y + y))
    }

    /// What it shows at this width, as plain lines.
    pub fn text(&mut self, width: u16) -> String {
        self.lay_out(width).text()
    }

    /// The rows to keep on screen for the focused control.
    pub fn focused_rows(&mut self, width: u16) -> Option<Range<usize>> {
        self.lay_out(width);
        let whole = self.canvas.area_of(self.focused()?)?.rows();
        let find = |mark| self.canvas.find(mark, whole.clone());
        let current = find(Mark::Current).or_else(|| find(Mark::Caret));
        Some(current.map_or(whole.clone(), |spot| {
            spot.y.saturating_sub(2).max(whole.start)..(spot.rows().end + 2).min(whole.end)
        }))
    }

    fn focused(&self) -> Option<usize> {
        self.tree.position(self.focus.as_ref()?)
    }

    fn invalidate(&mut self) {
        (self.is_stale, self.laid_out) = (true, None);
    }

    fn build(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            self.read(None);
        }
    }

    /// Brings the tree up to date: all of it, or after a `touch` as little as will do.
    fn read(&mut self, touch: Option<Touch>) {
        let (is_framed, is_read_only) = (self.is_confirmation(), self.is_frozen());
        let context = Context {
            host: &self.host,
            model: &self.model,
            memory: &mut self.memory,
            images: &self.images,
            modals: &self.modals,
            is_read_only,
            unasked_images: MAX_UNASKED_IMAGES.saturating_sub(self.images.len()),
        };
        self.laid_out = None;
        match (self.model.surface(), touch) {
            (Some(surface), Some(touch)) => {
                if self.tree.update(surface, touch, context).is_none() {
                    return self.read(None);
                }
            }
            (Some(surface), None) => self.tree = Tree::build(surface, is_framed, context),
            (None, _) => self.tree = Tree::default(),
        }
        for fault in std::mem::take(&mut self.tree.faults) {
            self.report(fault);
        }
        for url in std::mem::take(&mut self.tree.wanted) {
            self.load(url);
        }
        if self.tree.dialog.is_none() {
            self.modals.clear();
        }
        // The focus follows a Modal that opens. If its control is gone, it goes to no other, since
        // a key that is already on its way must not press something that nobody chose.
        if self.focus.is_some() && self.focused().is_none() {
            let first = self.tree.dialog.as_ref().map(|(_, controls)| controls.start);
            self.focus = first.map(|index| self.tree.controls[index].instance.clone());
        }
    }

    fn is_frozen(&self) -> bool {
        self.is_read_only || self.is_settled()
    }

    fn lay_out(&mut self, width: u16) -> &Canvas {
        self.build();
        if self.laid_out != Some(width) {
            self.canvas = self.paint(width.into());
            (self.laid_out, self.width) = (Some(width), width);
        }
        &self.canvas
    }

    fn paint(&self, width: usize) -> Canvas {
        let (Some(root), Some(surface)) = (&self.tree.root, self.surface()) else {
            return Canvas::default();
        };
        let theme = &self.host.theme;
        let pass = Pass { host: &self.host, theme, focus: self.focused(), align: Align::Start };
        let page = |width| root.layout(width, &pass);
        let mut canvas = Canvas::new(match self.is_confirmation() {
            true => Piece::boxed(frame::border(surface, theme), width, page),
            false => page(width),
        });
        if let Some((dialog, _)) = &self.tree.dialog {
            let dialog =
                dialog.layout(dialog.extent().max.min(width - width.min(Border::CELLS)), &pass);
            // It opens over its trigger, which is where the person is looking.
            let opener = self.modals.first().map(|open| &open.trigger);
            let control = self.tree.controls.iter().position(|it| Some(&it.instance) == opener);
            let spot = control.and_then(|control| canvas.area_of(control));
            let lowest = canvas.height.saturating_sub(dialog.height + 1);
            let y = spot.map_or(0, |spot| spot.y.saturating_sub(dialog.height / 2)).min(lowest);
            canvas.cover((width - dialog.width) / 2, y, dialog, theme.border);
        }
        canvas
    }

    fn load(&mut self, url: Url) {
        if !matches!(self.images.insert(url.clone(), Download::Pending), Some(Download::Pending)) {
            self.effects.push(Effect::LoadImage(url));
        }
    }

    fn report_invalid(&mut self, error: &a2ui::Invalid) {
        self.report(Fault { code: "INVALID_MESSAGE", message: error.to_string() });
    }

    fn report(&mut self, fault: Fault) {
        if self.reported.len() < MAX_REPORTS && self.reported.insert(fault.clone()) {
            let error = json!({"code": fault.code, "surfaceId": self.id, "message": fault.message});
            self.effects.push(Effect::Error(json!(ClientMessage::Error(error))));
        }
    }
}
