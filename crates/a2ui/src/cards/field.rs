//! A tool's arguments as input fields: their kinds, their controls, and reading what was typed.

use serde_json::{Map, Number, Value, json};

use crate::invalid::{Invalid, invalid, listed, quoted};
use crate::layout::{Layout, bound};
use crate::markdown::revealed;
use crate::{display, pointer};

/// Text longer than this gets a multi-line control, so that all of it is in view.
const LINE_CHARS: usize = 48;
const MAX_REFERENCES: usize = 8;

/// One top-level property of an object's JSON Schema.
pub(crate) struct Field<'a> {
    pub(crate) key: &'a str,
    pub(crate) kind: Kind<'a>,
    pub(crate) is_required: bool,
    /// The property as written, for its title, description and default.
    pub(crate) schema: &'a Value,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind<'a> {
    Text,
    Integer,
    Number,
    Boolean,
    Choice(&'a [Value]),
    List,
    Object,
    /// The schema allows several types, or names none.
    Any,
}

pub(crate) fn fields(schema: &Value) -> Vec<Field<'_>> {
    let required = schema["required"].as_array();
    (schema["properties"].as_object().into_iter().flatten())
        .map(|(key, property)| Field {
            key,
            kind: Kind::declared(property, schema, MAX_REFERENCES),
            is_required: required.is_some_and(|all| all.iter().any(|name| name == key)),
            schema: property,
        })
        .collect()
}

impl<'a> Kind<'a> {
    /// Sees through local references and through "this or null".
    fn declared(schema: &'a Value, root: &'a Value, hops: usize) -> Self {
        let referred = schema["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?));
        let parts = ["anyOf", "oneOf", "allOf"]
            .iter()
            .filter_map(|keyword| schema[keyword].as_array())
            .flatten();
        let inner: Vec<_> =
            referred.into_iter().chain(parts.filter(|part| part["type"] != "null")).collect();
        let types: Vec<_> = match &schema["type"] {
            Value::Array(types) => {
                types.iter().filter_map(Value::as_str).filter(|name| *name != "null").collect()
            }
            single => single.as_str().into_iter().collect(),
        };
        match (schema["enum"].as_array(), &types[..], &inner[..]) {
            (Some(options), ..) => Self::Choice(options),
            (_, ["string"], _) => Self::Text,
            (_, ["integer"], _) => Self::Integer,
            (_, ["number"], _) => Self::Number,
            (_, ["boolean"], _) => Self::Boolean,
            (_, ["array"], _) => Self::List,
            (_, ["object"], _) => Self::Object,
            (_, [], [inner]) if hops > 0 => Self::declared(inner, root, hops - 1),
            _ => Self::Any,
        }
    }

    pub(crate) fn of(value: &Value) -> Self {
        match value {
            Value::String(_) => Self::Text,
            Value::Number(_) => Self::Number,
            Value::Bool(_) => Self::Boolean,
            Value::Array(_) => Self::List,
            Value::Object(_) => Self::Object,
            Value::Null => Self::Any,
        }
    }

    pub(crate) fn is_scalar(self) -> bool {
        !matches!(self, Self::List | Self::Object | Self::Any)
    }

    /// A value as this kind's control holds it.
    pub(crate) fn to_control(self, value: &Value) -> Value {
        match self {
            Self::Boolean => value.clone(),
            Self::Choice(_) => Vec::from_iter((!value.is_null()).then(|| display(value))).into(),
            _ => display(value).into(),
        }
    }

    /// Reads what a control or a command line gave for the argument `key`.
    pub(crate) fn coerce(self, key: &str, given: &Value) -> Result<Value, Invalid> {
        self.read(given).ok_or_else(|| {
            let expected = match self {
                Self::Text | Self::Any => "text".to_owned(),
                Self::Integer => "a whole number".to_owned(),
                Self::Number => "a number such as 1234.5".to_owned(),
                Self::Boolean => "true or false".to_owned(),
                Self::Choice(options) => format!("one of {}", listed(options.iter().map(display))),
                Self::List => "a JSON array, or items between commas".to_owned(),
                Self::Object => "a JSON object".to_owned(),
            };
            invalid!("{} must be {expected}", quoted(key))
        })
    }

    fn read(self, given: &Value) -> Option<Value> {
        let text = display(given);
        let parsed = || serde_json::from_str::<Value>(&text).ok();
        match (self, given) {
            (Self::Choice(_), Value::Array(picked)) if picked.len() == 1 => self.read(&picked[0]),
            (Self::Choice(options), _) => {
                options.iter().find(|option| display(option) == text).cloned()
            }
            (Self::List | Self::Any, Value::Array(_))
            | (Self::Object | Self::Any, Value::Object(_)) => Some(given.clone()),
            (_, Value::Null | Value::Array(_) | Value::Object(_)) => None,
            (Self::Text, _) => Some(text.into()),
            (Self::Integer, _) => {
                number(&text).filter(|number| !number.is_f64()).map(Value::Number)
            }
            (Self::Number, _) => number(&text).map(Value::Number),
            (Self::Boolean, _) => match text.trim().to_lowercase().as_str() {
                "true" | "yes" => Some(true.into()),
                "false" | "no" => Some(false.into()),
                _ => None,
            },
            (Self::List, _) if text.trim_start().starts_with('[') => parsed(),
            (Self::List, _) => {
                Some(text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect())
            }
            (Self::Object, _) => parsed().filter(Value::is_object),
            (Self::Any, _) => parsed().or(Some(text.into())),
        }
    }

    /// Adds this kind's control, bound to `path`, which holds `value`.
    pub(crate) fn control(
        self,
        layout: &mut Layout,
        id: &str,
        label: &str,
        path: &str,
        value: &Value,
    ) -> String {
        let mut properties = json!({"label": revealed(label), "value": bound(path)});
        let text = display(value);
        let (kind, variant) = match self {
            Self::Boolean => ("CheckBox", None),
            Self::Choice(options) => {
                let options = options.iter().filter(|option| !option.is_null()).map(display);
                properties["options"] = options
                    .map(|option| json!({"label": revealed(&option), "value": option}))
                    .collect();
                ("ChoicePicker", Some("mutuallyExclusive"))
            }
            Self::Integer | Self::Number => ("TextField", Some("number")),
            _ if self == Self::Object
                || text.contains('\n')
                || text.chars().count() > LINE_CHARS =>
            {
                ("TextField", Some("longText"))
            }
            _ => ("TextField", Some("shortText")),
        };
        properties["variant"] = variant.into();
        layout.add(id, kind, properties)
    }
}

/// A whole number keeps every digit, and `4.0` is whole.
fn number(text: &str) -> Option<Number> {
    const EXACT_IN_A_FLOAT: f64 = (1u64 << 53) as f64;
    let text = text.trim();
    if let Ok(whole) = text.parse::<i128>() {
        return Number::from_i128(whole);
    }
    let float: f64 = text.parse().ok()?;
    if float.fract() == 0.0 && float.abs() < EXACT_IN_A_FLOAT {
        Some((float as i64).into())
    } else {
        Number::from_f64(float)
    }
}

pub(crate) fn unknown_argument(key: &str, fields: &[Field<'_>]) -> Invalid {
    invalid!(
        "there is no argument {}; the arguments are {}",
        quoted(key),
        listed(fields.iter().map(|field| field.key))
    )
}

/// The arguments that a form's or a command's values stand for. An empty value is left out.
pub(crate) fn arguments(
    fields: &[Field<'_>],
    values: &Map<String, Value>,
) -> Result<Map<String, Value>, Invalid> {
    let mut arguments = Map::new();
    for (key, given) in values {
        let field =
            fields.iter().find(|field| field.key == key || pointer::addressable(field.key) == *key);
        let field = field.ok_or_else(|| unknown_argument(key, fields))?;
        if !(given.is_null() || given == "" || given.as_array().is_some_and(Vec::is_empty)) {
            arguments.insert(field.key.to_owned(), field.kind.coerce(field.key, given)?);
        }
    }
    Ok(arguments)
}
