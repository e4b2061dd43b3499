//! The parameters of the built-in converters.

use super::{FromNode, List, choose, section};
use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::document::Node;

section! {
    struct NoParameters {}
}

section! {
    struct JsonToAvro {
        "schemaFilePath" => schema_file_path: String,
        /// Skips a field that the schema lacks, where otherwise the message fails.
        "ignoreUnknownJsonFields" => ignore_unknown_fields: bool,
    } with {
        json: JsonOfAvro,
    }
}

section! {
    struct AvroBytesToJson {
        "schemaFilePath" => schema_file_path: String,
    } with {
        json: JsonOfAvro,
    }
}

section! {
    /// How JSON holds what it has no kind for.
    struct JsonOfAvro {
        "unions" => unions: Unions,
        "bytes" => bytes: Bytes,
        "logicalTypes" => logical_types: LogicalTypes,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unions {
    Plain,
    Wrapped,
}

impl FromNode for Unions {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        choose(node, &[("PLAIN", Self::Plain), ("WRAPPED", Self::Wrapped)], diagnostics)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bytes {
    CodePoints,
    Base64,
}

impl FromNode for Bytes {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        choose(node, &[("CODE_POINTS", Self::CodePoints), ("BASE64", Self::Base64)], diagnostics)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogicalTypes {
    Stored,
    Iso,
}

impl FromNode for LogicalTypes {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        choose(node, &[("STORED", Self::Stored), ("ISO", Self::Iso)], diagnostics)
    }
}

section! {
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
    struct JsonToCsv {
        /// The columns, which are also written as the first row.
        "headers" => headers: List<String>,
        /// Skips a field that `headers` lacks, where otherwise the message fails.
        "ignoreUnknownJsonFields" => ignore_unknown_fields: bool,
        "delimiter" => delimiter: Delimiter,
        /// Puts `'` before text that a spreadsheet would run. By default, for files and standard output.
        "escapeFormulas" => escape_formulas: bool,
    }
}

section! {
    struct XmlToJson {
        /// The elements that may repeat, each as its name or as its path below the root.
        "arrays" => arrays: List<String>,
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
}
