//! The keys under `from` and `to`.

mod diffusion;
mod kafka;
mod streams;

pub use diffusion::*;
pub use kafka::*;
pub use streams::*;

use super::{FromNode, entries_of};
use crate::diagnostics::{Diagnostic, Diagnostics, list};
use crate::document::{Entry, Node};
use crate::files::Spanned;
use crate::outline::Outline;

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

/// Its name, how it is read, and what it takes.
type Connector<T> = (&'static str, fn(&Node, &mut Diagnostics) -> Option<T>, fn() -> Outline);

const SOURCES: &[Connector<SourceKind>] = &[
    (
        "diffusion",
        |node, diagnostics| boxed(node, diagnostics).map(SourceKind::Diffusion),
        DiffusionSource::outline,
    ),
    ("file", |node, diagnostics| boxed(node, diagnostics).map(SourceKind::File), FileSource::outline),
    ("http", |node, diagnostics| boxed(node, diagnostics).map(SourceKind::Http), HttpSource::outline),
    ("kafka", |node, diagnostics| boxed(node, diagnostics).map(SourceKind::Kafka), KafkaSource::outline),
    ("stdin", |node, diagnostics| boxed(node, diagnostics).map(SourceKind::Stdin), StreamSource::outline),
];

const SINKS: &[Connector<SinkKind>] = &[
    (
        "diffusion",
        |node, diagnostics| boxed(node, diagnostics).map(SinkKind::Diffusion),
        DiffusionSink::outline,
    ),
    ("file", |node, diagnostics| boxed(node, diagnostics).map(SinkKind::File), FileSink::outline),
    ("http", |node, diagnostics| boxed(node, diagnostics).map(SinkKind::Http), HttpSink::outline),
    ("kafka", |node, diagnostics| boxed(node, diagnostics).map(SinkKind::Kafka), KafkaSink::outline),
    ("stdout", |node, diagnostics| boxed(node, diagnostics).map(SinkKind::Stdout), StreamSink::outline),
];

impl FromNode for Source {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        one_connector("source", SOURCES, node, diagnostics)
    }

    fn outline() -> Outline {
        Outline::OneKey(SOURCES.iter().map(|(name, _, outline)| (*name, outline())).collect())
    }
}

impl FromNode for Sink {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        one_connector("sink", SINKS, node, diagnostics)
    }

    fn outline() -> Outline {
        Outline::OneKey(SINKS.iter().map(|(name, _, outline)| (*name, outline())).collect())
    }
}

fn boxed<T: FromNode>(node: &Node, diagnostics: &mut Diagnostics) -> Option<Box<T>> {
    T::from_node(node, diagnostics).map(Box::new)
}

fn one_connector<T>(
    role: &str,
    connectors: &[Connector<T>],
    node: &Node,
    diagnostics: &mut Diagnostics,
) -> Option<Spanned<T>> {
    let names: Vec<&str> = connectors.iter().map(|(name, ..)| *name).collect();
    let connector = match entries_of(node, diagnostics)? {
        [Entry { key, value }] => match connectors.iter().find(|(name, ..)| *name == key.value) {
            Some((_, read, _)) => return read(value, diagnostics).map(|kind| key.span.wrap(kind)),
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
