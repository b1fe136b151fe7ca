//! ProtoJSON: macros that declare a protobuf type as lenient to read and canonical to write.

use std::{borrow::Cow, collections::BTreeMap, fmt, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned, de::Error};
use serde_json::{Value, value::RawValue};

/// A string that many events can share.
pub type Text = Arc<str>;

/// A JSON object of no fixed shape.
pub type Struct = BTreeMap<String, Value>;

/// A JSON value that is serialised once, on one line, however many events carry it.
#[derive(Debug, Clone, Serialize)]
pub struct Json(Arc<RawValue>);

impl Json {
    /// # Panics
    /// If `value` has no JSON form, such as a map whose keys are not strings.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        Self(serde_json::value::to_raw_value(value).expect("the value has a JSON form").into())
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> serde_json::Result<T> {
        serde_json::from_str(self.as_str())
    }
}

/// Takes JSON that is already serialised. It must hold no line break, which would end an SSE field.
impl From<Arc<RawValue>> for Json {
    fn from(raw: Arc<RawValue>) -> Self {
        Self(raw)
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl<'de> Deserialize<'de> for Json {
    /// Goes through `Value`, which bounds the nesting and drops the sender's line breaks.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(|value| Self::of(&value))
    }
}

/// An instant, written in UTC to the millisecond.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Timestamp(pub jiff::Timestamp);

impl From<jiff::Timestamp> for Timestamp {
    fn from(instant: jiff::Timestamp) -> Self {
        Self(instant)
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:.3}", self.0))
    }
}

/// A type that a protobuf field can have.
pub(crate) trait Field: DeserializeOwned {
    /// Whether canonical output leaves the field out.
    fn is_unset(&self) -> bool {
        false
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
}

/// Reads a `T` in any of the forms that ProtoJSON allows.
pub(crate) struct Lenient<T>(pub T);

impl<'de, T: Field> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::read(deserializer).map(Self)
    }
}

impl Field for Json {}
impl Field for Timestamp {}

impl Field for Text {
    fn is_unset(&self) -> bool {
        self.is_empty()
    }
}

impl Field for bool {
    fn is_unset(&self) -> bool {
        !self
    }
}

impl<T: DeserializeOwned> Field for Vec<T> {
    fn is_unset(&self) -> bool {
        self.is_empty()
    }
}

impl<T: DeserializeOwned> Field for BTreeMap<String, T> {
    fn is_unset(&self) -> bool {
        self.is_empty()
    }
}

impl<T: Field> Field for Option<T> {
    fn is_unset(&self) -> bool {
        self.is_none()
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<Lenient<T>>::deserialize(deserializer)?.map(|field| field.0))
    }
}

impl Field for i32 {
    fn is_unset(&self) -> bool {
        *self == 0
    }

    /// `10`, `10.0` and `"10"` are the same integer.
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        number
            .filter(|&number| f64::from(number as Self) == number)
            .map(|number| number as Self)
            .ok_or_else(|| D::Error::custom(format_args!("{value} is not a 32-bit integer")))
    }
}

/// The name of an object's member, borrowed from the input where that is possible.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Key<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl Key<'_> {
    /// Whether this is `field` as the `.proto` file spells it, or its camelCase form.
    pub(crate) fn names(&self, field: &str) -> bool {
        let mut capital = false;
        let camel = field.bytes().filter_map(|byte| {
            let letter = if capital { byte.to_ascii_uppercase() } else { byte };
            capital = byte == b'_';
            (!capital).then_some(letter)
        });
        self.0 == field || self.0.bytes().eq(camel)
    }
}

/// The number of the enum value that `deserializer` names, by its name or its number.
pub(crate) fn read_enum<'de, D: Deserializer<'de>>(
    deserializer: D,
    names: &'static [&'static str],
) -> Result<usize, D::Error> {
    struct NameOrNumber(&'static [&'static str]);

    impl serde::de::Visitor<'_> for NameOrNumber {
        type Value = usize;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "one of {}", self.0.join(", "))
        }

        fn visit_str<E: Error>(self, name: &str) -> Result<usize, E> {
            let found = self.0.iter().position(|known| *known == name);
            found.ok_or_else(|| E::unknown_variant(name, self.0))
        }

        fn visit_u64<E: Error>(self, number: u64) -> Result<usize, E> {
            let found = usize::try_from(number).ok().filter(|&index| index < self.0.len());
            found.ok_or_else(|| E::invalid_value(serde::de::Unexpected::Unsigned(number), &self))
        }
    }

    deserializer.deserialize_any(NameOrNumber(names))
}

/// Implements `Deserialize` for a type that is read from the members of a JSON object.
macro_rules! read_object {
    ($name:ident, |$map:ident| $body:block) => {
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                struct Members;

                impl<'de> serde::de::Visitor<'de> for Members {
                    type Value = $name;

                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str(concat!("an object (", stringify!($name), ")"))
                    }

                    fn visit_map<A>(self, mut $map: A) -> Result<$name, A::Error>
                    where
                        A: serde::de::MapAccess<'de>,
                    $body
                }

                input.deserialize_map(Members)
            }
        }
    };
}

/// Declares protobuf messages. `required` fields are always written, `optional` ones when set.
/// On input any field may be missing or null, and unknown fields are skipped.
macro_rules! messages {
    ($(
        $(#[$doc:meta])*
        $name:ident {
            $(required { $($(#[$required_doc:meta])* $required:ident: $required_type:ty),* $(,)? })?
            $(optional { $($(#[$optional_doc:meta])* $optional:ident: $optional_type:ty),* $(,)? })?
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name {
            $($($(#[$required_doc])* pub $required: $required_type,)*)?
            $($(
                $(#[$optional_doc])*
                #[serde(skip_serializing_if = "crate::protojson::Field::is_unset")]
                pub $optional: $optional_type,
            )*)?
        }

        impl crate::protojson::Field for $name {}

        messages!(@read $name $($($required)*)? $($($optional)*)?);
    )*};
    (@read $name:ident $($field:ident)*) => {
        read_object!($name, |map| {
            use crate::protojson::{Key, Lenient};
            let mut message = $name::default();
            while let Some(key) = map.next_key::<Key<'_>>()? {
                $(if key.names(stringify!($field)) {
                    let value = map.next_value::<Option<Lenient<_>>>()?;
                    message.$field = value.map(|field| field.0).unwrap_or_default();
                    continue;
                })*
                map.next_value::<serde::de::IgnoredAny>()?;
            }
            Ok(message)
        });
    };
}

/// Declares a protobuf message that is nothing but a `oneof`.
macro_rules! oneof {
    ($(#[$doc:meta])* $name:ident { $($field:ident: $variant:ident($type:ty)),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        pub enum $name {
            $($variant($type)),*
        }

        impl crate::protojson::Field for $name {}

        read_object!($name, |map| {
            let mut chosen = None;
            while let Some(key) = map.next_key::<crate::protojson::Key<'_>>()? {
                $(if key.names(stringify!($field)) {
                    chosen = map.next_value::<Option<$type>>()?.map($name::$variant).or(chosen);
                    continue;
                })*
                map.next_value::<serde::de::IgnoredAny>()?;
            }
            let fields = [$(stringify!($field)),*];
            chosen.ok_or_else(|| {
                serde::de::Error::custom(format_args!("expected one of {}", fields.join(", ")))
            })
        });
    };
}

/// Declares a protobuf enum. Its values are listed in the order of their numbers, after zero.
macro_rules! enumeration {
    ($(#[$doc:meta])* $name:ident { $zero:literal, $($wire:literal => $variant:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, serde::Serialize)]
        pub enum $name {
            #[default]
            #[serde(rename = $zero)]
            Unspecified,
            $(#[serde(rename = $wire)] $variant),*
        }

        impl $name {
            const NAMES: &[&str] = &[$zero, $($wire),*];

            /// The name on the wire.
            pub fn as_str(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl crate::protojson::Field for $name {
            fn is_unset(&self) -> bool {
                *self == Self::Unspecified
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let number = crate::protojson::read_enum(input, Self::NAMES)?;
                Ok([Self::Unspecified, $(Self::$variant),*][number])
            }
        }
    };
}
