//! Checking one component against its catalog, with errors that say what is allowed.

use serde_json::{Map, Value};

use super::RESERVED;
use super::catalog::{Catalog, Object, Shape};
use crate::eval::expression;
use crate::invalid::{Invalid, invalid, listed, quoted};
use crate::{Component, pointer};

/// A reason, and the steps from the faulty value out to the component.
struct Fault {
    steps: Vec<String>,
    reason: Invalid,
}

type Checked = Result<(), Fault>;

impl From<Invalid> for Fault {
    fn from(reason: Invalid) -> Self {
        Self { steps: Vec::new(), reason }
    }
}

impl Fault {
    fn under(mut self, step: impl ToString) -> Self {
        self.steps.push(step.to_string());
        self
    }

    fn at(mut self, owner: &str) -> Invalid {
        self.steps.reverse();
        match self.steps.is_empty() {
            true => self.reason.within(owner),
            false => self
                .reason
                .within(format_args!("{owner}, property {}", quoted(&self.steps.join(".")))),
        }
    }
}

impl Catalog {
    pub(crate) fn check(&self, component: &Component) -> Result<(), Invalid> {
        let Component { id, kind, properties } = component;
        let Some(object) = self.components.get(kind) else {
            let (id, kind, known) = (quoted(id), quoted(kind), listed(self.components.keys()));
            return Err(invalid!("component {id}: there is no type {kind}; use one of {known}"));
        };
        let owner = || format!("{kind} {}", quoted(id));
        self.object(object, properties).map_err(|fault| fault.at(&owner()))?;
        match component.event().filter(|name| name.starts_with(RESERVED)) {
            Some(_) => {
                Err(invalid!("{}: an event's name may not start with \"{RESERVED}\"", owner()))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn check_theme(&self, theme: &Value) -> Result<(), Invalid> {
        self.value(&self.theme, theme).map_err(|fault| fault.at("theme"))
    }

    fn value(&self, shape: &Shape, value: &Value) -> Checked {
        match (shape, value) {
            (Shape::Any, _) => self.scan(value),
            (Shape::Child, Value::String(_)) => Ok(()),
            (Shape::Path, Value::String(path)) => Ok(pointer::check(path).map(drop)?),
            (Shape::Scalar(scalar), _)
                if (scalar.has_type)(value)
                    && scalar.rule.as_ref().is_none_or(|rule| rule.is_valid(value)) =>
            {
                Ok(())
            }
            (Shape::Array { items, min, max }, Value::Array(all))
                if (*min..=*max).contains(&all.len()) =>
            {
                let check = |(at, item)| self.value(items, item).map_err(|fault| fault.under(at));
                all.iter().enumerate().try_for_each(check)
            }
            (Shape::Object(object), Value::Object(map)) => self.object(object, map),
            (Shape::Call { returns, is_action }, Value::Object(call)) => {
                self.call(call, *returns, *is_action)
            }
            (Shape::Either(shapes), _) => match shapes.iter().find(|shape| shape.claims(value)) {
                Some(shape) => self.value(shape, value),
                None => Err(shape.mismatch()),
            },
            (Shape::Dated(inner, rule), _) if rule.is_valid(value) => self.value(inner, value),
            _ => Err(shape.mismatch()),
        }
    }

    fn object(&self, object: &Object, map: &Map<String, Value>) -> Checked {
        let mut required = 0;
        for (key, value) in map {
            let field = object.field(key);
            let Some(shape) = field.map(|field| &field.shape).or(object.rest.as_deref()) else {
                let allowed = listed(object.fields.iter().map(|field| field.name));
                return Err(invalid!("{} is not allowed; use {allowed}", quoted(key)).into());
            };
            self.value(shape, value).map_err(|fault| fault.under(key))?;
            required += usize::from(field.is_some_and(|field| field.is_required));
        }
        let mut needed = object.fields.iter().filter(|field| field.is_required);
        if required < needed.clone().count()
            && let Some(field) = needed.find(|field| !map.contains_key(field.name))
        {
            return Err(invalid!(
                "\"{}\" is missing; it is {}",
                field.name,
                field.shape.expected()
            )
            .into());
        }
        if !object.one_of.is_empty() && !object.one_of.iter().any(|name| map.contains_key(*name)) {
            return Err(invalid!("it needs one of {}", listed(&object.one_of)).into());
        }
        Ok(())
    }

    fn call(&self, call: &Map<String, Value>, returns: Option<&str>, is_action: bool) -> Checked {
        let name = call.get("call").and_then(Value::as_str).unwrap_or_default();
        self.object(self.function(name, is_action)?, call)?;
        let mut arguments = call.get("args").and_then(Value::as_object).into_iter().flatten();
        if let Some((argument, _)) = arguments.find(|(_, value)| value.is_null()) {
            return Err(invalid!("the argument {} may not be null", quoted(argument)).into());
        }
        if let (Some(returns), Some(declared)) = (returns, call.get("returnType"))
            && declared != returns
        {
            return Err(invalid!("{name} does not return a {returns}").into());
        }
        self.template(name, call)
    }

    fn function(&self, name: &str, is_action: bool) -> Result<&Object, Invalid> {
        if name == "openUrl" && !is_action {
            return Err(invalid!("openUrl is allowed only as an action's functionCall"));
        }
        self.functions.get(name).ok_or_else(|| {
            invalid!(
                "there is no function {}; use one of {}",
                quoted(name),
                listed(self.functions.keys())
            )
        })
    }

    fn template(&self, name: &str, call: &Map<String, Value>) -> Checked {
        match (name, call.get("args").and_then(|args| args["value"].as_str())) {
            ("formatString", Some(template)) => {
                expression::parse(template)?.iter().try_for_each(|part| self.scan(part))
            }
            _ => Ok(()),
        }
    }

    /// Clients follow bindings and calls at any depth, also where the schema allows anything.
    fn scan(&self, value: &Value) -> Checked {
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.scan(item)),
            Value::Object(map) => {
                if let Some(path) = value["path"].as_str() {
                    pointer::check(path)?;
                }
                if let Some(name) = value["call"].as_str() {
                    self.function(name, false)?;
                    self.template(name, map)?;
                }
                map.values().try_for_each(|inner| self.scan(inner))
            }
            _ => Ok(()),
        }
    }
}

impl Shape {
    /// Whether this is the alternative that `value` is meant to be, valid or not.
    pub(super) fn claims(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Scalar(scalar), _) => (scalar.has_type)(value),
            (Self::Child | Self::Path, Value::String(_))
            | (Self::Array { .. }, Value::Array(_)) => true,
            (Self::Object(object), Value::Object(map)) => {
                map.keys().any(|key| object.field(key).is_some_and(|field| field.is_required))
            }
            (Self::Call { .. }, Value::Object(map)) => map.contains_key("call"),
            _ => false,
        }
    }

    fn mismatch(&self) -> Fault {
        invalid!("must be {}", self.expected()).into()
    }

    fn expected(&self) -> String {
        match self {
            Self::Any => "any value".into(),
            Self::Child => "a component's id".into(),
            Self::Path => "a path such as \"/name\"".into(),
            Self::Scalar(scalar) => expected_scalar(scalar.schema),
            Self::Array { min: 0, .. } => "an array".into(),
            Self::Array { min, max: usize::MAX, .. } => format!("an array of {min} or more"),
            Self::Array { min, max, .. } => format!("an array of {min} to {max}"),
            Self::Object(object) => {
                let keys = object.fields.iter().filter(|field| field.is_required);
                let keys: Vec<_> = keys.map(|field| format!("\"{}\":…", field.name)).collect();
                if keys.is_empty() { "an object".into() } else { format!("{{{}}}", keys.join(",")) }
            }
            Self::Call { .. } => "{\"call\":…,\"args\":…}".into(),
            Self::Either(shapes) => {
                shapes.iter().map(Self::expected).collect::<Vec<_>>().join(" or ")
            }
            Self::Dated(..) => {
                "an ISO 8601 date, or a time or date-time with seconds and an offset".into()
            }
        }
    }
}

fn expected_scalar(schema: &Value) -> String {
    if let Some(options) = schema["enum"].as_array() {
        return format!("one of {}", listed(options.iter().filter_map(Value::as_str)));
    }
    let Some(kind) = schema["type"].as_str() else { return schema["const"].to_string() };
    let limits = ["minimum", "maximum", "pattern", "format"]
        .into_iter()
        .filter_map(|keyword| Some(format!(", {keyword} {}", schema.get(keyword)?)));
    format!("{} {kind}{}", if kind == "integer" { "an" } else { "a" }, limits.collect::<String>())
}
