//! The parameters of the built-in converters.

use super::{FromNode, choose, section};
use crate::diagnostics::Diagnostics;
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
