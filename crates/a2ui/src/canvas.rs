//! The one gate through which a model's or a view's messages reach a task.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::invalid::{Invalid, invalid, quoted};
use crate::lower::lower;
use crate::validate::catalog::{BASIC, RICH};
use crate::validate::tree::{self, Progress};
use crate::validate::{check_data, not_created};
use crate::{BASIC_CATALOG, Change, Component, Message, RICH_CATALOG, Surface, split};

/// The largest component or string, which [`split`] cannot cut to fit in an event.
const MAX_PIECE_BYTES: usize = 512 << 10;
/// Each surface may expand to many nodes, so their number is bounded too.
const MAX_SURFACES: usize = 100;

/// What a task offers to draw on.
#[derive(Clone, Copy)]
pub struct Canvas<'a> {
    /// Whether the client that began the turn knows the rich catalog.
    pub rich: bool,
    /// The task's live surface of this id.
    pub surface: &'a dyn Fn(&str) -> Option<&'a Surface>,
    /// The passage that the task retrieved under this number.
    pub citation: &'a dyn Fn(u32) -> Option<Cited>,
}

/// A retrieved passage, as a CitationCard shows it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cited {
    pub source: String,
    pub title: String,
    pub quote: String,
}

/// Messages that may be published, and the surfaces that they leave.
#[derive(Default)]
pub(crate) struct Admitted {
    pub(crate) messages: Vec<Message>,
    /// `None` is a surface that was deleted.
    pub(crate) surfaces: IndexMap<String, Option<Surface>>,
}

impl Canvas<'_> {
    /// Validates messages as a whole, and adapts them to the client.
    pub(crate) fn admit(
        &self,
        messages: Vec<Message>,
        progress: Progress,
    ) -> Result<Admitted, Invalid> {
        let uses_rich = messages.iter().any(|message| {
            matches!(&message.change, Change::Components(all)
                if all.iter().any(|component| !BASIC.components.contains_key(&component.kind)))
        });
        let mut admitted = Admitted::default();
        for message in messages {
            let place = format!("surface {}", quoted(message.surface_id()));
            self.step(message, uses_rich, &mut admitted).map_err(|error| error.within(place))?;
        }
        if admitted.surfaces.len() > MAX_SURFACES {
            return Err(invalid!("one call may draw at most {MAX_SURFACES} surfaces"));
        }
        for surface in admitted.surfaces.values().flatten() {
            tree::check(surface, &RICH, progress)?;
        }
        Ok(admitted)
    }

    fn step(
        &self,
        mut message: Message,
        uses_rich: bool,
        admitted: &mut Admitted,
    ) -> Result<(), Invalid> {
        let id = message.surface_id.clone();
        let slot =
            admitted.surfaces.entry(id.clone()).or_insert_with(|| (self.surface)(&id).cloned());
        match (&mut message.change, slot.as_ref()) {
            (Change::Create(setup), previous) => {
                setup.theme.iter().try_for_each(|theme| RICH.check_theme(theme))?;
                let is_rich = self.rich && (uses_rich || setup.catalog_id != BASIC_CATALOG);
                setup.catalog_id = if is_rich { RICH_CATALOG } else { BASIC_CATALOG }.to_owned();
                // A client refuses to create a surface that it has, so drawing one again replaces it.
                admitted.messages.extend(previous.map(|_| Message::delete(&id)));
            }
            (_, None) => return Err(not_created()),
            (Change::Components(components), Some(surface)) => {
                let is_rich = self.rich && surface.setup().catalog_id == RICH_CATALOG;
                for component in std::mem::take(components) {
                    components.extend(self.adapt(component, is_rich)?);
                }
            }
            (Change::Data { path, value }, _) => check_data(path, value.as_deref())?,
            (Change::Delete, _) => {}
        }
        if split::largest_piece(&message) > MAX_PIECE_BYTES {
            let limit = MAX_PIECE_BYTES >> 10;
            return Err(invalid!("one component or string is over the limit of {limit} KiB"));
        }
        match slot {
            Some(surface) if !message.is_delete() => surface.apply(&message)?,
            _ => *slot = Surface::create(&message),
        }
        admitted.messages.push(message);
        Ok(())
    }

    fn adapt(
        &self,
        mut component: Arc<Component>,
        is_rich: bool,
    ) -> Result<Vec<Arc<Component>>, Invalid> {
        RICH.check(&component)?;
        if component.kind == "CitationCard" {
            let number = component.get("n");
            let cited = number.as_u64().and_then(|number| (self.citation)(number.try_into().ok()?));
            let Cited { source, title, quote } = cited.ok_or_else(|| {
                invalid!(
                    "CitationCard {}: this task retrieved no passage [{number}]",
                    quoted(&component.id)
                )
            })?;
            let filled = [("source", source), ("title", title), ("quote", quote)];
            let properties = &mut Arc::make_mut(&mut component).properties;
            properties.extend(filled.map(|(name, text)| (name.to_owned(), text.into())));
        }
        if is_rich || BASIC.components.contains_key(&component.kind) {
            return Ok(vec![component]);
        }
        // A column's key has become a path, and paths have rules of their own.
        let parts = lower(component);
        parts.iter().try_for_each(|part| BASIC.check(part))?;
        Ok(parts)
    }
}
