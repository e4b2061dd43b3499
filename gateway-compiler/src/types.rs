//! The type of a value at one point of a chain.

use std::fmt;
use std::rc::Rc;

use gateway_codec::ValueType;
use gateway_codec::avro::schema::{Place, Schema};

use crate::document::Node;
use crate::files::Span;
use crate::shape::Shape;

#[derive(Debug, Clone)]
pub enum Type {
    /// Any type but AVRO of a known schema, and what is known of the JSON that the value is or spells.
    Plain(ValueType, Shape),
    Avro(Rc<SchemaFile>),
}

/// A schema, with the files that it was read from.
#[derive(Debug)]
pub struct SchemaFile {
    pub schema: Schema,
    pub documents: Vec<Rc<Node>>,
}

impl SchemaFile {
    pub fn locate(&self, place: &Place) -> Span {
        self.documents[place.document].locate(&place.pointer)
    }

    pub fn name(&self) -> &str {
        self.schema[self.schema.root()].kind.name()
    }
}

impl Type {
    pub fn plain(value_type: ValueType) -> Self {
        let shape = match value_type {
            ValueType::Uuid => Shape::Text,
            number if number.is_number() => Shape::Number,
            _ => Shape::Any,
        };
        Self::Plain(value_type, shape)
    }

    pub fn value_type(&self) -> ValueType {
        match self {
            Self::Plain(value_type, _) => *value_type,
            Self::Avro(_) => ValueType::Avro,
        }
    }

    pub fn schema(&self) -> Option<&Rc<SchemaFile>> {
        match self {
            Self::Avro(file) => Some(file),
            Self::Plain(..) => None,
        }
    }

    /// Of the value as JSON.
    pub fn shape(&self) -> Shape {
        match self {
            Self::Plain(_, shape) => shape.clone(),
            Self::Avro(file) => Shape::of_avro(file, Default::default()),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(ValueType::Json, shape) if !matches!(shape, Shape::Any) => write!(f, "JSON, {shape}"),
            Self::Plain(ValueType::Avro, _) => f.write_str("AVRO without a `schemaFilePath`"),
            Self::Plain(value_type, _) => value_type.fmt(f),
            Self::Avro(file) => write!(f, "AVRO `{}`", file.name()),
        }
    }
}
