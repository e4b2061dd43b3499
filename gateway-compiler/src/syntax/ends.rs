//! The keys under `from` and `to`.

use gateway_codec::ValueType;
use gateway_manifest::OnNull;

use super::connections::{DiffusionConnection, KafkaConnection};
use super::section::entries_of;
use super::{FromNode, Map, choose, section};
use crate::diagnostics::{Diagnostic, Diagnostics, list};
use crate::document::{Entry, Node};
use crate::files::Spanned;

/// Spanned by the connector's name.
pub type Source = Spanned<SourceKind>;
pub type Sink = Spanned<SinkKind>;

#[derive(Debug, Clone)]
pub enum SourceKind {
    Diffusion(Box<DiffusionSource>),
    File(Box<FileSource>),
    Stdin(Box<StreamSource>),
}

#[derive(Debug, Clone)]
pub enum SinkKind {
    File(Box<FileSink>),
    Kafka(Box<KafkaSink>),
    Stdout(Box<StreamSink>),
}

type Reader<T> = fn(&Node, &mut Diagnostics) -> Option<T>;

const SOURCES: &[(&str, Reader<SourceKind>)] = &[
    ("diffusion", |node, diagnostics| boxed(node, diagnostics).map(SourceKind::Diffusion)),
    ("file", |node, diagnostics| boxed(node, diagnostics).map(SourceKind::File)),
    ("stdin", |node, diagnostics| boxed(node, diagnostics).map(SourceKind::Stdin)),
];

const SINKS: &[(&str, Reader<SinkKind>)] = &[
    ("file", |node, diagnostics| boxed(node, diagnostics).map(SinkKind::File)),
    ("kafka", |node, diagnostics| boxed(node, diagnostics).map(SinkKind::Kafka)),
    ("stdout", |node, diagnostics| boxed(node, diagnostics).map(SinkKind::Stdout)),
];

impl FromNode for Source {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        one_connector("source", SOURCES, node, diagnostics)
    }
}

impl FromNode for Sink {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        one_connector("sink", SINKS, node, diagnostics)
    }
}

fn boxed<T: FromNode>(node: &Node, diagnostics: &mut Diagnostics) -> Option<Box<T>> {
    T::from_node(node, diagnostics).map(Box::new)
}

fn one_connector<T>(
    role: &str,
    connectors: &[(&str, Reader<T>)],
    node: &Node,
    diagnostics: &mut Diagnostics,
) -> Option<Spanned<T>> {
    let names: Vec<&str> = connectors.iter().map(|(name, _)| *name).collect();
    let connector = match entries_of(node, diagnostics)? {
        [Entry { key, value }] => match connectors.iter().find(|(name, _)| *name == key.value) {
            Some((_, read)) => return read(value, diagnostics).map(|kind| key.span.wrap(kind)),
            None => Diagnostic::unknown(role, key, key.span, &names),
        },
        [] => Diagnostic::error(format!("the {role} is missing"))
            .label(node.span, format!("expected {}", list(names, "or"))),
        [first, second, ..] => Diagnostic::error(format!("a service has one {role}"))
            .label(second.key.span, "a second key")
            .label(first.key.span, format!("the {role}"))
            .help(format!("the keys of `{}` are indented below it", first.key.value)),
    };
    diagnostics.push(connector);
    None
}

section! {
    struct DiffusionSource {
        /// The topics to subscribe to.
        "selector" => selector: String,
        /// Takes only topics of this type. Without it, every type that fits the chain is taken.
        "valueType" => value_type: ValueType,
        "sharedConfigName" => shared_config_name: String,
    } with {
        connection: DiffusionConnection,
    }
}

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
    }
}

section! {
    struct KafkaSink {
        /// A template; each `/` in it becomes `.`.
        "topic" => topic: String,
        /// A template. Without it, the message's key is passed on.
        "key" => key: String,
        "keyType" => key_type: ValueType,
        /// Picks the default converter, or must fit the chain's output.
        "valueType" => value_type: ValueType,
        /// Names and templates. Without it, the message's headers are passed on.
        "headers" => headers: Map<String>,
        "onNull" => on_null: OnNull,
        "sharedConfigName" => shared_config_name: String,
    } with {
        connection: KafkaConnection,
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
