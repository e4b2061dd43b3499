//! The converters: what each takes, does and gives.

use std::rc::Rc;

use gateway_codec::ValueType::{self, Avro, Bytes, Double, Float, Integer, Json, Long, Short, Uuid, Xml};
use gateway_codec::avro::Options;

use crate::files::Span;
use crate::types::{SchemaFile, Type};

const STRING: ValueType = ValueType::String;

/// One step of a chain, with its parameters read.
#[derive(Debug, Clone)]
pub struct Converter {
    pub name: String,
    pub span: Span,
    pub takes: &'static [ValueType],
    pub operation: Operation,
}

#[derive(Debug, Clone)]
pub enum Operation {
    /// The same value as another type.
    To(ValueType),
    JsonToAvro(Rc<SchemaFile>, Options),
    /// With a schema, the input is BYTES. The output is JSON, or its text as a STRING.
    AvroToJson {
        schema: Option<Rc<SchemaFile>>,
        options: Options,
        output: ValueType,
    },
}

/// How a built-in converter's parameters become its operation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recipe {
    To(ValueType),
    JsonToAvro,
    AvroTo(ValueType),
    AvroBytesToJson,
}

#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    pub takes: &'static [ValueType],
    pub recipe: Recipe,
}

const fn built_in(name: &'static str, takes: &'static [ValueType], recipe: Recipe) -> BuiltIn {
    BuiltIn { name, takes, recipe }
}

const fn default_for(name: &'static str, output: ValueType) -> BuiltIn {
    built_in(name, convertible_to(output), Recipe::To(output))
}

/// The narrowest come first, which is the order in which they are suggested.
pub const BUILT_INS: &[BuiltIn] = &[
    built_in("$JSON_to_String", &[Json], Recipe::To(STRING)),
    built_in("$JSON_to_Avro", &[Json], Recipe::JsonToAvro),
    built_in("$Avro_to_JSON", &[Avro], Recipe::AvroTo(Json)),
    built_in("$Avro_to_JSON_String", &[Avro], Recipe::AvroTo(STRING)),
    built_in("$Avro_to_Avro_bytes", &[Avro], Recipe::To(Bytes)),
    built_in("$Avro_bytes_to_JSON", &[Bytes], Recipe::AvroBytesToJson),
    default_for("$Object_to_JSON", Json),
    default_for("$Object_to_String", STRING),
    default_for("$Object_to_Long", Long),
    default_for("$Object_to_Double", Double),
    default_for("$Object_to_BINARY", Bytes),
    default_for("$BINARY_to_byte_array", Bytes),
];

/// What the default converter for `output` takes.
pub const fn convertible_to(output: ValueType) -> &'static [ValueType] {
    match output {
        STRING => &ValueType::ALL,
        Short | Integer | Long | Float | Double => &[Short, Integer, Long, Float, Double, STRING, Json],
        Json => &[Json, STRING, Short, Integer, Long, Float, Double, Uuid, Avro],
        Uuid => &[Uuid, STRING, Json],
        Xml => &[Xml, STRING],
        Bytes => &[Bytes],
        Avro => &[Avro],
    }
}

impl Recipe {
    /// The operation of a converter that is given no parameters, unless it needs some.
    pub fn without_parameters(self) -> Option<Operation> {
        match self {
            Self::To(output) => Some(Operation::To(output)),
            Self::AvroTo(output) => {
                Some(Operation::AvroToJson { schema: None, options: Options::default(), output })
            }
            Self::JsonToAvro | Self::AvroBytesToJson => None,
        }
    }

    pub fn gives(self) -> ValueType {
        match self {
            Self::To(output) | Self::AvroTo(output) => output,
            Self::JsonToAvro => Avro,
            Self::AvroBytesToJson => Json,
        }
    }
}

impl Operation {
    /// `input` is unknown after a mistake.
    pub fn output(&self, input: Option<&Type>) -> Type {
        match (self, input) {
            (Self::To(output), Some(input)) if input.value_type() == *output => input.clone(),
            (Self::To(output) | Self::AvroToJson { output, .. }, _) => Type::plain(*output),
            (Self::JsonToAvro(schema, _), _) => Type::Avro(schema.clone()),
        }
    }
}
