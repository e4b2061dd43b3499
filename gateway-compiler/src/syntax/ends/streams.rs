//! The keys of the ends that are streams of bytes: files, HTTP and the standard streams.

use gateway_codec::ValueType;
use gateway_manifest::XmlKey;

use crate::diagnostics::Diagnostics;
use crate::document::{Content, Node};
use crate::syntax::{FromNode, Map, choose, section};

section! {
    struct FileSource {
        /// A file, or a folder to watch.
        "path" => path: String,
        /// A glob for the names of a watched folder's files, such as `*.csv`.
        "pattern" => pattern: String,
        /// The folder that finished files are moved to.
        "moveTo" => move_to: String,
    } with {
        stream: StreamSource,
    }
}

section! {
    struct StreamSource {
        "valueType" => value_type: ValueType,
        /// The schema of an AVRO value.
        "schemaFilePath" => schema_file_path: String,
        /// How a JSON value is written.
        "encoding" => encoding: JsonEncoding,
        /// `XML_MESSAGES` reads `<Messages>` documents, in place of `valueType`.
        "format" => format: Format,
        /// The type of each `<Message>`. Default: STRING.
        "messageDataType" => message_data_type: ValueType,
        /// The type of each one's key, or `NONE`. Unset, a key is a STRING and may be absent.
        "keyDataType" => key_data_type: XmlKey,
    }
}

section! {
    struct FileSink {
        /// A template.
        "path" => path: String,
    } with {
        stream: StreamSink,
    }
}

section! {
    struct StreamSink {
        /// Wraps each value in a JSON object with its key, headers and position.
        "envelope" => envelope: bool,
        /// How a JSON value is written.
        "encoding" => encoding: JsonEncoding,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JsonEncoding {
    Text,
    Cbor,
}

impl FromNode for JsonEncoding {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        choose(node, &[("TEXT", Self::Text), ("CBOR", Self::Cbor)], diagnostics)
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Format {
    XmlMessages,
}

impl FromNode for Format {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        choose(node, &[("XML_MESSAGES", Self::XmlMessages)], diagnostics)
    }
}

impl FromNode for XmlKey {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        match &node.content {
            Content::Scalar(name) if name.eq_ignore_ascii_case("NONE") => Some(Self::Ignored),
            _ => ValueType::from_node(node, diagnostics).map(Self::Required),
        }
    }
}

section! {
    struct HttpSource {
        /// A port on loopback, or `address:port`.
        "listen" => listen: String,
        /// What a request must bear as `Authorization: Bearer …`.
        "token" => token: String,
        "tls" => tls: Tls,
    } with {
        stream: StreamSource,
    }
}

section! {
    struct HttpSink {
        /// A template.
        "url" => url: String,
        /// Names and templates.
        "headers" => headers: Map<String>,
        "tls" => tls: Tls,
        /// Wraps each value in a JSON object with its key, headers and position.
        "envelope" => envelope: bool,
    }
}

section! {
    /// Paths of PEM files.
    struct Tls {
        "cert" => cert: String,
        "key" => key: String,
        /// For a source, asks for client certificates. For a sink, replaces the system's authorities.
        "ca" => ca: String,
    }
}
