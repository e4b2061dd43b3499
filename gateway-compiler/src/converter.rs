//! The converters: what each takes, does and gives.

use std::rc::Rc;

use gateway_codec::ValueType::{self, Avro, Bytes, Double, Float, Integer, Json, Long, Short, Uuid, Xml};
use gateway_codec::avro::Options;
use gateway_codec::{csv, xml};

use crate::custom::Call;
use crate::files::Span;
use crate::shape::{Misfit, Shape};
use crate::types::{SchemaFile, Type};

const STRING: ValueType = ValueType::String;

/// One step of a chain, with its parameters read.
#[derive(Debug, Clone)]
pub struct Converter {
    pub name: String,
    pub span: Span,
    pub takes: Vec<ValueType>,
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
    CsvToJson(csv::ReadOptions),
    JsonToCsv(csv::WriteOptions),
    XmlToJson(xml::Options),
    Split,
    Custom(Rc<Call>),
}

/// How a built-in converter's parameters become its operation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recipe {
    To(ValueType),
    JsonToAvro,
    AvroTo(ValueType),
    AvroBytesToJson,
    CsvToJson,
    JsonToCsv,
    XmlToJson,
    Split,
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

/// In the order in which they are suggested.
pub const BUILT_INS: &[BuiltIn] = &[
    built_in("$Split", &[Json], Recipe::Split),
    built_in("$JSON_to_String", &[Json], Recipe::To(STRING)),
    built_in("$JSON_to_Avro", &[Json], Recipe::JsonToAvro),
    built_in("$Avro_to_JSON", &[Avro], Recipe::AvroTo(Json)),
    built_in("$Avro_to_JSON_String", &[Avro], Recipe::AvroTo(STRING)),
    built_in("$Avro_to_Avro_bytes", &[Avro], Recipe::To(Bytes)),
    built_in("$Avro_bytes_to_JSON", &[Bytes], Recipe::AvroBytesToJson),
    default_for("$Object_to_JSON", Json),
    built_in("$XML_to_JSON", &[Xml, STRING], Recipe::XmlToJson),
    default_for("$Object_to_String", STRING),
    default_for("$Object_to_Long", Long),
    default_for("$Object_to_Double", Double),
    default_for("$Object_to_BINARY", Bytes),
    default_for("$BINARY_to_byte_array", Bytes),
    built_in("$CSV_to_JSON", &[STRING, Bytes], Recipe::CsvToJson),
    built_in("$JSON_to_CSV_String", &[Json], Recipe::JsonToCsv),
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
            Self::CsvToJson => Some(Operation::CsvToJson(Default::default())),
            Self::JsonToCsv => Some(Operation::JsonToCsv(Default::default())),
            Self::XmlToJson => Some(Operation::XmlToJson(Default::default())),
            Self::Split => Some(Operation::Split),
            Self::JsonToAvro | Self::AvroBytesToJson => None,
        }
    }

    pub fn gives(self) -> ValueType {
        match self {
            Self::To(output) | Self::AvroTo(output) => output,
            Self::JsonToAvro => Avro,
            Self::JsonToCsv => STRING,
            Self::AvroBytesToJson | Self::CsvToJson | Self::XmlToJson | Self::Split => Json,
        }
    }
}

/// Why a converter cannot take a value.
#[derive(Debug)]
pub enum Refusal {
    Type,
    Shape(Misfit),
}

impl Converter {
    pub fn check(&self, input: &Type) -> Result<(), Refusal> {
        let has_schema = match (&self.operation, input.schema()) {
            (Operation::Custom(call), given) => call
                .input
                .schema()
                .is_none_or(|it| given.is_some_and(|given| it.schema.encodes_like(&given.schema))),
            _ => true,
        };
        if !self.takes.contains(&input.value_type()) || !has_schema {
            return Err(Refusal::Type);
        }
        self.operation.check_shape(input).map_err(Refusal::Shape)
    }
}

impl Operation {
    pub fn check_shape(&self, input: &Type) -> Result<(), Misfit> {
        match self {
            Self::To(Uuid) => input.shape().holds_text(),
            Self::To(output) if output.is_number() => input.shape().holds_number(),
            Self::JsonToAvro(file, options) => input.shape().fits_schema(file, *options),
            Self::JsonToCsv(options) => {
                input.shape().fits_csv(options.headers.as_deref(), options.ignore_unknown_fields)
            }
            Self::Split => input.shape().element().map(drop),
            _ => Ok(()),
        }
    }

    /// `input` is unknown after a mistake.
    pub fn output(&self, input: Option<&Type>) -> Type {
        match (self, input) {
            (Self::To(output), Some(input)) if input.value_type() == *output => input.clone(),
            (Self::To(output @ (Json | STRING)), Some(input)) => Type::Plain(*output, input.shape()),
            (Self::To(output), _) => Type::plain(*output),
            (Self::JsonToAvro(schema, _), _) => Type::Avro(schema.clone()),
            (Self::AvroToJson { schema, options, output }, input) => {
                let file = schema.as_ref().or(input.and_then(Type::schema));
                Type::Plain(*output, file.map_or(Shape::Any, |file| Shape::of_avro(file, *options)))
            }
            (Self::CsvToJson(options), _) => {
                let row = match options.headers.as_deref() {
                    Some([]) => Shape::Array(Rc::new(Shape::Cell)),
                    headers => Shape::Row(headers.map(Into::into)),
                };
                Type::Plain(Json, Shape::Array(Rc::new(row)))
            }
            (Self::JsonToCsv(_), _) => Type::plain(STRING),
            (Self::XmlToJson(_), _) => Type::plain(Json),
            (Self::Split, input) => {
                Type::Plain(Json, input.and_then(|it| it.shape().element().ok()).unwrap_or(Shape::Any))
            }
            (Self::Custom(call), _) => call.output.clone(),
        }
    }
}
