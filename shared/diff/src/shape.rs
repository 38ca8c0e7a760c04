//! What a comparison must know about a value's type.

use crate::{Kind, Node};

/// How to compare a value. Shapes are `const` tables, so they cost nothing at start-up.
///
/// Under every shape null equals absent, an empty list equals no list, and key order means nothing.
/// A value that does not fit its shape is compared as [`Shape::Any`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Shape {
    /// Plain JSON. Numbers compare by value, and `{}` differs from absent.
    Any,
    /// Never differs.
    Ignored,
    /// A Kubernetes quantity: `1000m` equals `1`.
    Quantity,
    /// A Go duration: `240m` equals `4h`.
    Duration,
    /// An object whose absence equals `{}`. Fields that are not listed are [`Shape::Any`].
    Struct(&'static [Field]),
    /// Like [`Shape::Struct`], but its presence has meaning, as that of a Go pointer does.
    Optional(&'static [Field]),
    /// An object with free keys. Its absence equals `{}`.
    Map(&'static Shape),
    /// A list whose items pair by position.
    List(&'static Shape),
    /// A list whose items pair by these fields, defaults applied. With no fields they pair by their
    /// whole value, as in a set. Items with one key pair in their order.
    Keyed(&'static [&'static str], &'static Shape),
}

/// A named part of a [`Shape::Struct`] or a [`Shape::Optional`].
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
    default: Option<Scalar>,
}

#[derive(Clone, Copy, Debug)]
enum Scalar {
    Text(&'static str),
    Int(i64),
    Bool(bool),
}

impl Field {
    /// A field with no default.
    pub const fn new(name: &'static str, shape: Shape) -> Self {
        Self { name, shape, default: None }
    }

    /// A field that never differs.
    pub const fn ignored(name: &'static str) -> Self {
        Self::new(name, Shape::Ignored)
    }

    /// A string with a default.
    pub const fn text(name: &'static str, default: &'static str) -> Self {
        Self { name, shape: Shape::Any, default: Some(Scalar::Text(default)) }
    }

    /// An integer with a default.
    pub const fn int(name: &'static str, default: i64) -> Self {
        Self { name, shape: Shape::Any, default: Some(Scalar::Int(default)) }
    }

    /// A boolean with a default.
    pub const fn bool(name: &'static str, default: bool) -> Self {
        Self { name, shape: Shape::Any, default: Some(Scalar::Bool(default)) }
    }

    /// A quantity with a default.
    pub const fn quantity(name: &'static str, default: &'static str) -> Self {
        Self { shape: Shape::Quantity, ..Self::text(name, default) }
    }

    /// A duration with a default.
    pub const fn duration(name: &'static str, default: &'static str) -> Self {
        Self { shape: Shape::Duration, ..Self::text(name, default) }
    }

    /// Whether `node` spells out the default.
    pub(crate) fn is_default(&self, node: &Node<'_>) -> bool {
        match (self.default, self.shape) {
            (None, _) => false,
            (Some(Scalar::Text(text)), Shape::Quantity) => node.quantity() == Ok(text.parse().ok()),
            (Some(Scalar::Text(text)), Shape::Duration) => node.duration() == Ok(text.parse().ok()),
            (Some(Scalar::Text(text)), _) => node.as_str().is_some_and(|found| found == text),
            (Some(Scalar::Int(int)), _) => node.as_int() == Some(int),
            (Some(Scalar::Bool(bool)), _) => node.kind() == Kind::Bool && (node.json() == "true") == bool,
        }
    }
}

impl Shape {
    /// The shape of the value under `key`.
    pub fn of(self, key: &str) -> Shape {
        self.field(key).shape
    }

    pub(crate) fn field(self, key: &str) -> Field {
        let listed = match self {
            Self::Struct(fields) | Self::Optional(fields) => {
                fields.iter().find(|field| field.name == key).copied()
            }
            Self::Map(value) => Some(Field::new("", *value)),
            _ => None,
        };
        listed.unwrap_or(Field::new("", Self::Any))
    }

    pub(crate) fn item(self) -> Shape {
        match self {
            Self::List(item) | Self::Keyed(_, item) => *item,
            _ => Self::Any,
        }
    }

    pub(crate) fn absent_is_empty(self) -> bool {
        matches!(self, Self::Struct(_) | Self::Map(_))
    }
}
