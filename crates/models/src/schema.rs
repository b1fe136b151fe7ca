//! Rewrites a tool's JSON Schema into the subset that providers accept.
//!
//! The result only guides the model. Calls are checked against the original, so loosening is safe.

use serde_json::{Map, Value, json};

type Object = Map<String, Value>;

/// Bounds what inlining can make of references that each name the next twice.
const MOST_INLINED: usize = 256;
const DEEPEST: usize = 32;

const NAMED_SCHEMAS: [&str; 2] = ["properties", "patternProperties"];
const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
const SINGLE_SCHEMAS: [&str; 7] =
    ["additionalProperties", "propertyNames", "contains", "not", "if", "then", "else"];
const DROPPED: [&str; 10] = [
    "$schema",
    "$id",
    "$anchor",
    "$comment",
    "$defs",
    "definitions",
    "dependencies",
    "dependentSchemas",
    "additionalItems",
    "unevaluatedItems",
];

/// An object schema with `properties`, no combinator at its root and no reference anywhere.
pub(crate) fn adapt(schema: &Value) -> Object {
    let mut rewriter = Rewriter { root: schema, open: vec!["#"], inlined: 0 };
    let mut root = rewriter.rewrite(schema, 0);
    flatten(&mut root);
    for keyword in ["enum", "const", "not", "if", "then", "else"] {
        root.shift_remove(keyword);
    }
    root.insert("type".into(), "object".into());
    root.entry("properties").or_insert(json!({}));
    root
}

struct Rewriter<'a> {
    root: &'a Value,
    /// The references being inlined, outermost first.
    open: Vec<&'a str>,
    inlined: usize,
}

impl<'a> Rewriter<'a> {
    fn rewrite(&mut self, schema: &'a Value, depth: usize) -> Object {
        let Some(keywords) = schema.as_object().filter(|_| depth < DEEPEST) else {
            return Object::new();
        };
        let mut out = match schema["$ref"].as_str() {
            Some(reference) => self.inline(reference, depth),
            None => Object::new(),
        };
        for (keyword, value) in keywords {
            if let Some(value) = self.keyword(keyword, value, depth + 1) {
                let keyword = if keyword == "prefixItems" { "items" } else { keyword };
                out.insert(keyword.to_owned(), value);
            }
        }
        repair(&mut out);
        out
    }

    fn keyword(&mut self, keyword: &str, value: &'a Value, depth: usize) -> Option<Value> {
        let mut each = |list: &'a [Value]| -> Vec<Object> {
            list.iter().map(|schema| self.rewrite(schema, depth)).collect()
        };
        Some(match (keyword, value) {
            _ if keyword == "$ref" || DROPPED.contains(&keyword) => return None,
            (_, Value::Object(named)) if NAMED_SCHEMAS.contains(&keyword) => {
                let allowed = named.iter().filter(|(_, schema)| **schema != false);
                allowed.map(|(name, schema)| (name, self.rewrite(schema, depth))).collect()
            }
            (_, Value::Array(list)) if COMBINATORS.contains(&keyword) && !list.is_empty() => {
                each(list).into()
            }
            // Drafts spell a tuple in two ways, and each is refused by some provider.
            ("items" | "prefixItems", Value::Array(list)) if !list.is_empty() => {
                json!({ "anyOf": each(list) })
            }
            (_, Value::Object(_)) if keyword == "items" || SINGLE_SCHEMAS.contains(&keyword) => {
                self.rewrite(value, depth).into()
            }
            ("required" | "enum", Value::Array(list)) if !list.is_empty() => value.clone(),
            ("items" | "prefixItems" | "required" | "enum", _) => return None,
            _ if NAMED_SCHEMAS.contains(&keyword) || COMBINATORS.contains(&keyword) => return None,
            ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => return None,
            (_, Value::Null) if keyword != "default" && keyword != "const" => return None,
            _ => value.clone(),
        })
    }

    fn inline(&mut self, reference: &'a str, depth: usize) -> Object {
        let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
        let Some(target) = target else { return Object::new() };
        if self.open.contains(&reference) || self.inlined == MOST_INLINED {
            let outline = ["type", "description"].into_iter();
            return outline
                .filter_map(|key| Some((key.into(), target.get(key)?.clone())))
                .collect();
        }
        self.inlined += 1;
        self.open.push(reference);
        let inlined = self.rewrite(target, depth + 1);
        self.open.pop();
        inlined
    }
}

fn repair(schema: &mut Object) {
    let is_array = |kind: &Value| kind == "array";
    let kinds = schema.get("type");
    if kinds.is_some_and(|kind| {
        is_array(kind) || kind.as_array().is_some_and(|k| k.iter().any(is_array))
    }) {
        schema.entry("items").or_insert(json!({}));
    }
    // Providers compile patterns with engines that lack lookaround and Unicode classes.
    let is_exotic =
        |pattern: &&str| ["(?=", "(?!", "(?<", "\\p", "\\P"].iter().any(|s| pattern.contains(s));
    if let Some(pattern) = schema.get("pattern").and_then(Value::as_str).filter(is_exotic) {
        let description = schema.get("description").and_then(Value::as_str).unwrap_or_default();
        let description = format!("{description} Must match {pattern}");
        schema.insert("description".into(), description.trim_start().into());
        schema.shift_remove("pattern");
    }
}

/// Replaces the root's combinators with the properties of all their branches.
fn flatten(root: &mut Object) {
    for combinator in COMBINATORS {
        let Some(Value::Array(list)) = root.shift_remove(combinator) else { continue };
        let mut demands = Vec::new();
        for branch in list {
            let Value::Object(mut branch) = branch else { continue };
            flatten(&mut branch);
            demands.push(required(&branch));
            if let Some(Value::Object(properties)) = branch.shift_remove("properties") {
                merge(root.entry("properties").or_insert(json!({})), properties, combinator);
            }
        }
        let mut names = required(root);
        for name in demands.iter().flatten() {
            let always = combinator == "allOf" || demands.iter().all(|other| other.contains(name));
            if always && !names.contains(name) {
                names.push(name.clone());
            }
        }
        if !names.is_empty() {
            root.insert("required".into(), names.into());
        }
    }
}

fn required(schema: &Object) -> Vec<Value> {
    schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default()
}

fn merge(known: &mut Value, properties: Object, combinator: &str) {
    let joiner = if combinator == "allOf" { "allOf" } else { "anyOf" };
    for (name, schema) in properties {
        let slot = &mut known[name];
        if slot.is_null() || *slot == schema {
            *slot = schema;
        } else if let Some(Value::Array(choices)) = slot.get_mut(joiner) {
            choices.extend(Some(schema).filter(|schema| !choices.contains(schema)));
        } else {
            *slot = json!({ joiner: [slot.take(), schema] });
        }
    }
}
