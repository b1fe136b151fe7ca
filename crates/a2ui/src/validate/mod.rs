//! Validation: each message against its catalog, and each surface as it stands at the end.

pub(crate) mod catalog;
mod component;
pub(crate) mod tree;

use indexmap::IndexMap;
use serde_json::Value;

use self::catalog::Catalog;
use self::tree::Progress;
use crate::invalid::{Invalid, invalid, quoted};
use crate::{BASIC_CATALOG, Change, Message, RICH_CATALOG, Surface, pointer};

/// Surface ids and event names with this prefix belong to the server.
pub(crate) const RESERVED: &str = "harness";
/// With its envelope, a stored data model must stay within what JSON parsers will nest.
const MAX_DATA_DEPTH: usize = 64;

/// Every fault in a sequence of messages that starts from no surfaces.
pub fn validate(messages: &[Message]) -> Vec<Invalid> {
    let mut surfaces = IndexMap::new();
    let mut faults = Vec::new();
    for message in messages {
        if let Err(fault) = step(message, &mut surfaces, &mut faults) {
            faults.push(fault.within(format_args!("surface {}", quoted(message.surface_id()))));
        }
    }
    for (surface, catalog) in surfaces.values() {
        faults.extend(tree::check(surface, catalog, Progress::Whole).err());
    }
    faults
}

/// Applies as much of a message as it can, so that one fault does not cause others.
fn step<'m>(
    message: &'m Message,
    surfaces: &mut IndexMap<&'m str, (Surface, &'static Catalog)>,
    faults: &mut Vec<Invalid>,
) -> Result<(), Invalid> {
    let id = message.surface_id();
    if let Some(surface) = Surface::create(message) {
        let setup = surface.setup();
        let known = Catalog::by_id(&setup.catalog_id);
        let catalog = known.unwrap_or_else(|| &catalog::RICH);
        faults.extend(setup.theme.as_ref().and_then(|theme| catalog.check_theme(theme).err()));
        return match surfaces.insert(id, (surface, catalog)) {
            Some(_) => Err(invalid!("it is created twice")),
            None if known.is_none() => {
                Err(invalid!("catalogId must be {BASIC_CATALOG} or {RICH_CATALOG}"))
            }
            None if id.starts_with(RESERVED) => {
                Err(invalid!("an id may not start with \"{RESERVED}\""))
            }
            None => Ok(()),
        };
    }
    let (surface, catalog) = surfaces.get_mut(id).ok_or_else(not_created)?;
    match &message.change {
        Change::Components(components) => {
            faults.extend(components.iter().filter_map(|component| catalog.check(component).err()));
        }
        Change::Data { path, value } => check_data(path, value.as_deref())?,
        Change::Create(_) | Change::Delete => {
            surfaces.swap_remove(id);
            return Ok(());
        }
    }
    surface.apply(message)
}

pub(crate) fn not_created() -> Invalid {
    invalid!("it does not exist; send createSurface first")
}

pub(crate) fn check_data(path: &str, value: Option<&Value>) -> Result<(), Invalid> {
    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            Value::Object(map) => 1 + map.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    if pointer::check(path)? + value.map_or(0, depth) > MAX_DATA_DEPTH {
        return Err(invalid!("its data nests past the depth limit of {MAX_DATA_DEPTH}"));
    }
    Ok(())
}
