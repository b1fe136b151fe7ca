//! A catalog's JSON Schema, compiled for dispatch by component type and function name.
//!
//! Run as one schema, a catalog tries every component and every function at each level, which is
//! exponential in nested calls and reports "matches none of 18". Here objects, arrays and unions
//! become a [`Shape`] that picks its one branch, and `jsonschema` checks the leaves.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde_json::Value;

use crate::{BASIC_CATALOG, RICH_CATALOG};

/// Compiled when a value first meets it. Describing a catalog, as every start does, needs none.
pub(crate) type Validator =
    LazyLock<jsonschema::Validator, Box<dyn FnOnce() -> jsonschema::Validator + Send>>;

static DOCUMENTS: LazyLock<[Value; 3]> = LazyLock::new(|| {
    [
        include_str!("../../../../schemas/a2ui/common_types.json"),
        include_str!("../../../../schemas/a2ui/catalogs/basic/catalog.json"),
        include_str!("../../../../schemas/catalogs/rich.json"),
    ]
    .map(|text| serde_json::from_str(text).expect("an embedded schema is JSON"))
});
pub(crate) static BASIC: LazyLock<Catalog> = LazyLock::new(|| Catalog::compile(BASIC_CATALOG));
pub(crate) static RICH: LazyLock<Catalog> = LazyLock::new(|| Catalog::compile(RICH_CATALOG));

pub(crate) struct Catalog {
    pub(crate) components: IndexMap<String, Object>,
    pub(crate) functions: IndexMap<String, Object>,
    pub(crate) theme: Shape,
}

/// What one value may be.
pub(crate) enum Shape {
    Any,
    /// The id of another component.
    Child,
    /// A path into the data model.
    Path,
    Scalar(Scalar),
    Array {
        items: Box<Shape>,
        min: usize,
        max: usize,
    },
    Object(Object),
    Call {
        returns: Option<&'static str>,
        is_action: bool,
    },
    /// Alternatives that a value's type, or its required keys, tell apart.
    Either(Vec<Shape>),
    /// A shape whose strings must be dates or times.
    Dated(Box<Shape>, Validator),
}

pub(crate) struct Scalar {
    pub(crate) schema: &'static Value,
    pub(crate) has_type: fn(&Value) -> bool,
    /// Present when the schema says more than the type.
    pub(crate) rule: Option<Validator>,
}

#[derive(Default)]
pub(crate) struct Object {
    pub(crate) fields: Vec<Field>,
    /// At least one of these must be present, if there are any.
    pub(crate) one_of: Vec<&'static str>,
    /// The shape of other keys, if they are allowed.
    pub(crate) rest: Option<Box<Shape>>,
}

pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
    pub(crate) is_required: bool,
    pub(crate) has_children: bool,
}

impl Object {
    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

impl Shape {
    fn has_children(&self) -> bool {
        match self {
            Self::Child => true,
            Self::Array { items, .. } => items.has_children(),
            Self::Object(object) => object.fields.iter().any(|field| field.has_children),
            Self::Either(shapes) => shapes.iter().any(Self::has_children),
            _ => false,
        }
    }
}

impl Catalog {
    pub(crate) fn by_id(id: &str) -> Option<&'static Self> {
        match id {
            BASIC_CATALOG => Some(&BASIC),
            RICH_CATALOG => Some(&RICH),
            _ => None,
        }
    }

    fn compile(id: &str) -> Self {
        let root = Node::document(id);
        let objects = |section| -> IndexMap<_, _> {
            root.at(section)
                .entries()
                .map(|(name, node)| (name.to_owned(), node.object()))
                .collect()
        };
        let mut components = objects("components");
        for component in components.values_mut() {
            component.fields.retain(|field| !matches!(field.name, "id" | "component"));
        }
        Self {
            components,
            functions: objects("functions"),
            theme: root.at("$defs").at("theme").shape(),
        }
    }
}

/// A schema, with the document that its local references point into.
#[derive(Clone, Copy)]
struct Node {
    schema: &'static Value,
    document: &'static Value,
}

impl Node {
    fn document(id: &str) -> Self {
        let document = DOCUMENTS.iter().find(|document| document["$id"] == id);
        let document = document.expect("an embedded schema refers only to the others");
        Self { schema: document, document }
    }

    fn at(self, key: &str) -> Self {
        Self { schema: &self.schema[key], ..self }
    }

    fn items(self) -> impl DoubleEndedIterator<Item = Self> {
        self.schema.as_array().into_iter().flatten().map(move |schema| Self { schema, ..self })
    }

    fn entries(self) -> impl Iterator<Item = (&'static str, Self)> {
        let entries = self.schema.as_object().into_iter().flatten();
        entries.map(move |(key, schema)| (key.as_str(), Self { schema, ..self }))
    }

    fn strings(self) -> impl Iterator<Item = &'static str> {
        self.items().filter_map(|item| item.schema.as_str())
    }

    fn resolved(self) -> Self {
        let Some((id, pointer)) = self.schema["$ref"].as_str().and_then(|to| to.split_once('#'))
        else {
            return self;
        };
        let document = if id.is_empty() { self.document } else { Self::document(id).document };
        let schema = document.pointer(pointer).expect("an embedded schema's references resolve");
        Self { schema, document }.resolved()
    }

    fn shape(self) -> Shape {
        match self.schema["$ref"].as_str().and_then(|to| to.rsplit('/').next()) {
            Some("ComponentId") => return Shape::Child,
            Some("FunctionCall") => return Shape::Call { returns: None, is_action: false },
            _ => {}
        }
        let node = self.resolved();
        let bound = |keyword| node.schema[keyword].as_u64().map(|bound| bound as usize);
        let mut parts = node.at("allOf").items();
        match (node.schema["type"].as_str(), parts.next(), parts.next()) {
            (Some("object"), ..) => Shape::Object(node.object()),
            (Some("array"), ..) => Shape::Array {
                items: Box::new(node.at("items").shape()),
                min: bound("minItems").unwrap_or(0),
                max: bound("maxItems").unwrap_or(usize::MAX),
            },
            (Some("string"), ..) => node.scalar(Value::is_string),
            (Some("number" | "integer"), ..) => node.scalar(Value::is_number),
            (Some("boolean"), ..) => node.scalar(Value::is_boolean),
            (_, Some(first), Some(second)) => match first.shape() {
                Shape::Call { is_action, .. } => {
                    let returns = second.schema["properties"]["returnType"]["const"].as_str();
                    Shape::Call { returns, is_action }
                }
                shape => Shape::Dated(Box::new(shape), second.validator()),
            },
            _ if node.schema["const"].is_string() => node.scalar(Value::is_string),
            _ if node.schema["oneOf"].is_array() => {
                Shape::Either(node.at("oneOf").items().map(Self::shape).collect())
            }
            _ => Shape::Any,
        }
    }

    fn scalar(self, has_type: fn(&Value) -> bool) -> Shape {
        let is_plain = self.schema["type"] != "integer"
            && self
                .entries()
                .all(|(keyword, _)| matches!(keyword, "type" | "description" | "default"));
        Shape::Scalar(Scalar {
            schema: self.schema,
            has_type,
            rule: (!is_plain).then(|| self.validator()),
        })
    }

    fn validator(self) -> Validator {
        // The leaves mean the same in draft 7, which asserts formats unasked. Asking, through
        // `options()`, would compile a second copy of the generic validator into this crate.
        let schema = self.schema;
        LazyLock::new(Box::new(|| {
            jsonschema::draft7::new(schema).expect("an embedded schema is valid")
        }))
    }

    /// An object schema with its `allOf` parts merged, a component's own properties first.
    fn object(self) -> Object {
        let node = self.resolved();
        let mut object = Object::default();
        for part in node.at("allOf").items().rev() {
            object.fields.extend(part.object().fields);
        }
        for (name, property) in node.at("properties").entries() {
            let shape = match name {
                "path" => Shape::Path,
                "functionCall" => Shape::Call { returns: None, is_action: true },
                _ => property.shape(),
            };
            let is_required = node.at("required").strings().any(|required| required == name);
            object.fields.push(Field {
                name,
                is_required,
                has_children: shape.has_children(),
                shape,
            });
        }
        object.one_of =
            node.at("anyOf").items().flat_map(|part| part.at("required").strings()).collect();
        let others = node.at("additionalProperties");
        let is_closed = *others.schema == false || node.schema["unevaluatedProperties"] == false;
        object.rest = (!is_closed).then(|| Box::new(others.shape()));
        object
    }
}
