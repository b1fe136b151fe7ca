//! The rules for a surface as a whole: a root, no missing child, no cycle, and a bounded size.

use std::ops::Range;

use serde_json::{Map, Value};

use super::catalog::{Catalog, Object, Shape};
use crate::invalid::{Invalid, invalid, quoted};
use crate::{ROOT, Surface, pointer};

const MAX_COMPONENTS: usize = 5_000;
const MAX_DEPTH: usize = 64;
pub(crate) const MAX_NODES: usize = 50_000;

/// Whether components may still be missing, because the surface is being written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Progress {
    Partial,
    Whole,
}

pub(crate) fn check(
    surface: &Surface,
    catalog: &Catalog,
    progress: Progress,
) -> Result<(), Invalid> {
    let checked = Tree::of(surface, catalog, progress).and_then(|tree| tree.check(progress));
    checked.map_err(|error| error.within(format_args!("surface {}", quoted(surface.id()))))
}

/// A reference to a child, with the path of its items if it is a template.
struct Edge<'a, Id> {
    child: Id,
    items: Option<&'a str>,
}

/// Components are named by their index in the surface.
struct Tree<'a> {
    surface: &'a Surface,
    edges: Vec<Edge<'a, usize>>,
    spans: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
enum Visit {
    New,
    Open,
    Height(usize),
}

impl<'a> Tree<'a> {
    fn of(surface: &'a Surface, catalog: &Catalog, progress: Progress) -> Result<Self, Invalid> {
        let count = surface.components.len();
        if count > MAX_COMPONENTS {
            return Err(invalid!("it has {count} components, and the limit is {MAX_COMPONENTS}"));
        }
        let mut tree =
            Self { surface, edges: Vec::with_capacity(count), spans: Vec::with_capacity(count) };
        let mut named = Vec::new();
        for component in surface.components() {
            if let Some(object) = catalog.components.get(&component.kind) {
                object_edges(object, &component.properties, &mut named);
            }
            let start = tree.edges.len();
            for Edge { child, items } in named.drain(..) {
                match surface.components.get_index_of(child) {
                    Some(child) => tree.edges.push(Edge { child, items }),
                    None if progress == Progress::Partial => {}
                    None => {
                        let (parent, child) = (quoted(&component.id), quoted(child));
                        return Err(invalid!(
                            "{parent} refers to the child {child}, which is missing"
                        ));
                    }
                }
            }
            tree.spans.push(start..tree.edges.len());
        }
        Ok(tree)
    }

    fn check(&self, progress: Progress) -> Result<(), Invalid> {
        let mut visits = vec![Visit::New; self.spans.len()];
        for component in 0..visits.len() {
            self.height(component, 1, &mut visits)?;
        }
        match self.surface.components.get_index_of(ROOT) {
            Some(root) => self.expand(root, Some(self.surface.data()), &mut 0),
            None if progress == Progress::Partial => Ok(()),
            None => Err(invalid!("no component has the id \"{ROOT}\"")),
        }
    }

    fn children(&self, component: usize) -> &[Edge<'a, usize>] {
        &self.edges[self.spans[component].clone()]
    }

    fn height(
        &self,
        component: usize,
        depth: usize,
        visits: &mut [Visit],
    ) -> Result<usize, Invalid> {
        let height = match visits[component] {
            Visit::Open => {
                let id = quoted(&self.surface.components[component].id);
                return Err(invalid!("{id} contains itself, which is a cycle"));
            }
            Visit::Height(height) => height,
            Visit::New if depth > MAX_DEPTH => 1,
            Visit::New => {
                visits[component] = Visit::Open;
                let mut tallest = 0;
                for edge in self.children(component) {
                    tallest = tallest.max(self.height(edge.child, depth + 1, visits)?);
                }
                tallest + 1
            }
        };
        if depth + height - 1 > MAX_DEPTH {
            return Err(invalid!("its components nest past the depth limit of {MAX_DEPTH}"));
        }
        visits[component] = Visit::Height(height);
        Ok(height)
    }

    /// Counts the nodes that a client would draw, and stops at the limit.
    fn expand(
        &self,
        component: usize,
        item: Option<&Value>,
        nodes: &mut usize,
    ) -> Result<(), Invalid> {
        *nodes += 1;
        if *nodes > MAX_NODES {
            return Err(invalid!("it expands to more than the limit of {MAX_NODES} nodes"));
        }
        for edge in self.children(component) {
            let Some(path) = edge.items else {
                self.expand(edge.child, item, nodes)?;
                continue;
            };
            let items = pointer::resolve(self.surface.data(), item, path).and_then(Value::as_array);
            for item in items.into_iter().flatten() {
                self.expand(edge.child, Some(item), nodes)?;
            }
        }
        Ok(())
    }
}

fn object_edges<'a>(
    object: &Object,
    map: &'a Map<String, Value>,
    edges: &mut Vec<Edge<'a, &'a str>>,
) {
    for field in object.fields.iter().filter(|field| field.has_children) {
        match (field.name, map.get(field.name)) {
            ("componentId", Some(Value::String(child))) => {
                edges.push(Edge { child, items: map.get("path").and_then(Value::as_str) });
            }
            (_, Some(value)) => value_edges(&field.shape, value, edges),
            _ => {}
        }
    }
}

fn value_edges<'a>(shape: &Shape, value: &'a Value, edges: &mut Vec<Edge<'a, &'a str>>) {
    match (shape, value) {
        (Shape::Child, Value::String(child)) => edges.push(Edge { child, items: None }),
        (Shape::Array { items, .. }, Value::Array(all)) => {
            all.iter().for_each(|item| value_edges(items, item, edges));
        }
        (Shape::Object(object), Value::Object(map)) => object_edges(object, map, edges),
        (Shape::Either(shapes), _) => {
            if let Some(shape) = shapes.iter().find(|shape| shape.claims(value)) {
                value_edges(shape, value, edges);
            }
        }
        _ => {}
    }
}
