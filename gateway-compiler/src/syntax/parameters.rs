//! The parameters of the built-in converters.

use super::{FromNode, List, section, words};
use crate::converter::{BUILT_INS, Recipe};
use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::document::Node;
use crate::outline::{Case, Outline};

pub fn by_name() -> impl Iterator<Item = Case> {
    BUILT_INS.iter().filter_map(|built_in| {
        let value = match built_in.recipe {
            Recipe::To(_) | Recipe::Split => return None,
            Recipe::JsonToAvro => JsonToAvro::outline(),
            Recipe::AvroTo(_) => JsonOfAvro::outline(),
            Recipe::AvroBytesToJson => AvroBytesToJson::outline(),
            Recipe::CsvToJson => CsvToJson::outline(),
            Recipe::JsonToCsv => JsonToCsv::outline(),
            Recipe::XmlToJson => XmlToJson::outline(),
        };
        Some(Case { when: ("name", built_in.name), path: &["parameters"], value })
    })
}

section! {
    struct NoParameters {}
}

section! {
    /// JSON to Avro.
    struct JsonToAvro {
        /// The schema to write. Required.
        "schemaFilePath" => schema_file_path: String,
        /// Skips a field that the schema lacks, where otherwise the message fails.
        "ignoreUnknownJsonFields" => ignore_unknown_fields: bool,
    } with {
        json: JsonOfAvro,
    }
}

section! {
    /// Avro bytes to JSON.
    struct AvroBytesToJson {
        /// The schema that the bytes were written with. Required.
        "schemaFilePath" => schema_file_path: String,
    } with {
        json: JsonOfAvro,
    }
}

section! {
    /// How JSON holds Avro.
    struct JsonOfAvro {
        /// `WRAPPED` is `{"string": "a"}`. Default: `PLAIN`.
        "unions" => unions: Unions,
        /// The text of `bytes` and `fixed`. Default: `CODE_POINTS`.
        "bytes" => bytes: Bytes,
        /// Dates and times as their stored numbers, or as text. Default: `STORED`.
        "logicalTypes" => logical_types: LogicalTypes,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unions {
    Plain,
    Wrapped,
}

words!(Unions {
    "PLAIN" => Self::Plain,
    "WRAPPED" => Self::Wrapped,
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bytes {
    CodePoints,
    Base64,
}

words!(Bytes {
    "CODE_POINTS" => Self::CodePoints,
    "BASE64" => Self::Base64,
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogicalTypes {
    Stored,
    Iso,
}

words!(LogicalTypes {
    "STORED" => Self::Stored,
    "ISO" => Self::Iso,
});

section! {
    /// CSV to JSON.
    struct CsvToJson {
        /// The columns' names, where the text has no header. An empty list gives rows as arrays.
        "headers" => headers: List<String>,
        /// Without it, the first row decides among comma, semicolon and tab.
        "delimiter" => delimiter: Delimiter,
        /// Rows above the table, such as a title. Blank ones do not count.
        "skipRows" => skip_rows: usize,
    }
}

section! {
    /// JSON to CSV.
    struct JsonToCsv {
        /// The columns, which are also written as the first row.
        "headers" => headers: List<String>,
        /// Skips a field that `headers` lacks, where otherwise the message fails.
        "ignoreUnknownJsonFields" => ignore_unknown_fields: bool,
        /// One character, or `TAB`. Default: a comma.
        "delimiter" => delimiter: Delimiter,
        /// Puts `'` before text that a spreadsheet would run. By default, for files and standard output.
        "escapeFormulas" => escape_formulas: bool,
    }
}

section! {
    /// XML to JSON.
    struct XmlToJson {
        /// The elements that may repeat, each as its name or as its path below the root.
        "arrays" => arrays: List<String>,
        /// What an attribute's key starts with.
        "attributePrefix" => attribute_prefix: String,
        /// The key for the text of an element that also has attributes or children.
        "textKey" => text_key: String,
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Delimiter(pub u8);

impl FromNode for Delimiter {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let delimiter = match String::from_node(node, diagnostics)?.as_bytes() {
            b"\\t" | b"tab" | b"TAB" => Ok(Self(b'\t')),
            [byte] if !b"\"\r\n".contains(byte) => Ok(Self(*byte)),
            _ => Err(Diagnostic::error("a delimiter is `TAB`, or one ASCII character other than a quote")
                .label(node.span, "")),
        };
        diagnostics.keep(delimiter)
    }

    fn outline() -> Outline {
        Outline::Text
    }
}
