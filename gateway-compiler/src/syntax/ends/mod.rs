//! The keys under `from` and `to`.

mod brokers;
mod streams;
mod topics;

pub use brokers::*;
pub use streams::*;
pub use topics::*;

use super::{FromNode, entries_of};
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
    Http(Box<HttpSource>),
    Kafka(Box<KafkaSource>),
    Stdin(Box<StreamSource>),
}

#[derive(Debug, Clone)]
pub enum SinkKind {
    Diffusion(Box<DiffusionSink>),
    File(Box<FileSink>),
    Http(Box<HttpSink>),
    Kafka(Box<KafkaSink>),
    Stdout(Box<StreamSink>),
}

type Reader<T> = fn(&Node, &mut Diagnostics) -> Option<T>;

const SOURCES: &[(&str, Reader<SourceKind>)] = &[
    ("diffusion", |node, diagnostics| boxed(node, diagnostics).map(SourceKind::Diffusion)),
    ("file", |node, diagnostics| boxed(node, diagnostics).map(SourceKind::File)),
    ("http", |node, diagnostics| boxed(node, diagnostics).map(SourceKind::Http)),
    ("kafka", |node, diagnostics| boxed(node, diagnostics).map(SourceKind::Kafka)),
    ("stdin", |node, diagnostics| boxed(node, diagnostics).map(SourceKind::Stdin)),
];

const SINKS: &[(&str, Reader<SinkKind>)] = &[
    ("diffusion", |node, diagnostics| boxed(node, diagnostics).map(SinkKind::Diffusion)),
    ("file", |node, diagnostics| boxed(node, diagnostics).map(SinkKind::File)),
    ("http", |node, diagnostics| boxed(node, diagnostics).map(SinkKind::Http)),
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
