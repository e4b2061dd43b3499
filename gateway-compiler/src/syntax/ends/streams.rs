//! The keys of the ends that are streams of bytes: files, HTTP and the standard streams.

use gateway_codec::ValueType;
use gateway_manifest::XmlKey;

use crate::diagnostics::Diagnostics;
use crate::document::{Content, Node};
use crate::outline::Outline;
use crate::syntax::{FromNode, Map, section, words};

section! {
    /// A file source.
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
    /// A stream of input.
    struct StreamSource {
        /// The type of each message, which also decides how the stream is cut.
        "valueType" => value_type: ValueType,
        /// The schema of an AVRO value.
        "schemaFilePath" => schema_file_path: String,
        /// How a JSON value is written. Default: `TEXT`.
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
    /// A file sink.
    struct FileSink {
        /// A template for the file to append to. Required.
        "path" => path: String,
    } with {
        stream: StreamSink,
    }
}

section! {
    /// A stream of output.
    struct StreamSink {
        /// Wraps each value in a JSON object with its key, headers and position.
        "envelope" => envelope: bool,
        /// How a JSON value is written. Default: `TEXT`.
        "encoding" => encoding: JsonEncoding,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JsonEncoding {
    Text,
    Cbor,
}

words!(JsonEncoding {
    "TEXT" => Self::Text,
    "CBOR" => Self::Cbor,
});

#[derive(Debug, Clone, Copy)]
pub enum Format {
    XmlMessages,
}

words!(Format {
    "XML_MESSAGES" => Self::XmlMessages,
});

impl FromNode for XmlKey {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        match &node.content {
            Content::Scalar(name) if name.eq_ignore_ascii_case("NONE") => Some(Self::Ignored),
            _ => ValueType::from_node(node, diagnostics).map(Self::Required),
        }
    }

    fn outline() -> Outline {
        Outline::Either(vec![Outline::Words(vec!["NONE"]), ValueType::outline()])
    }
}

section! {
    /// An HTTP source.
    struct HttpSource {
        /// A port on loopback, or `address:port`.
        "listen" => listen: String,
        /// What a request must bear as `Authorization: Bearer …`.
        "token" => token: String,
        /// Serves HTTPS.
        "tls" => tls: Tls,
    } with {
        stream: StreamSource,
    }
}

section! {
    /// An HTTP sink.
    struct HttpSink {
        /// A template for the URL to post to. Required.
        "url" => url: String,
        /// Names and templates.
        "headers" => headers: Map<String>,
        /// For an `https://` URL.
        "tls" => tls: Tls,
        /// Wraps each value in a JSON object with its key, headers and position.
        "envelope" => envelope: bool,
    }
}

section! {
    /// HTTP's TLS.
    struct Tls {
        /// A PEM file with the certificate, or its chain.
        "cert" => cert: String,
        /// A PEM file with its key.
        "key" => key: String,
        /// A PEM file of authorities. For a source, asks for client certificates. For a sink, replaces the system's.
        "ca" => ca: String,
    }
}
