//! The keys of the Diffusion and Kafka ends.

use gateway_codec::ValueType;
use gateway_manifest::{OnNull, StartFrom};

use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::document::{Content, Node};
use crate::files::Spanned;
use crate::syntax::connections::{DiffusionConnection, KafkaConnection};
use crate::syntax::{FromNode, List, Map, choose, section};

section! {
    struct DiffusionSource {
        /// The topics to subscribe to.
        "selector" => selector: String,
        /// Takes only topics of this type. Without it, every type that fits the chain is taken.
        "valueType" => value_type: ValueType,
        /// Subscribes only when a client of the sink's server asks.
        "onDemandPublication" => on_demand: super::OnDemandPublication,
        "sharedConfigName" => shared_config_name: String,
    } with {
        connection: DiffusionConnection,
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
    struct KafkaSource {
        /// Names, or with `topicIsPattern` regular expressions.
        "topics" | "topic" => topics: Topics,
        "topicIsPattern" => topic_is_pattern: bool,
        /// Default: `<id>.<serviceName>`.
        "consumerGroup" => consumer_group: String,
        /// Where a group without an offset starts.
        "startFrom" => start_from: StartFrom,
        /// `false` commits an offset without waiting for the sink.
        "synchronous" => synchronous: bool,
        "keyType" => key_type: ValueType,
        "valueType" => value_type: ValueType,
        /// The schema that AVRO values are resolved to. Without it, each keeps its own.
        "schemaFilePath" => schema_file_path: String,
        /// In place of `valueType`: `JSON`, `XML`, `BYTES`, `{header: NAME}` or `{function: NAME}`.
        "contentType" => content_type: ContentType,
        "sharedConfigName" => shared_config_name: String,
    } with {
        connection: KafkaConnection,
    }
}

/// A list, or one text. Either may have commas between topics.
#[derive(Debug, Clone)]
pub struct Topics(pub Vec<Spanned<String>>);

impl FromNode for Topics {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        match node.content {
            Content::List(_) => List::from_node(node, diagnostics)?
                .0
                .iter()
                .map(|it| it.get().cloned())
                .collect::<Option<_>>()
                .map(Self),
            _ => String::from_node(node, diagnostics).map(|text| Self(vec![node.span.wrap(text)])),
        }
    }
}

impl FromNode for StartFrom {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        choose(node, &[("EARLIEST", Self::Earliest), ("LATEST", Self::Latest)], diagnostics)
    }
}

#[derive(Debug, Clone)]
pub enum ContentType {
    Fixed(ValueType),
    Header(String),
    Function(Spanned<String>),
}

section! {
    struct VaryingContentType {
        "header" => header: String,
        /// A function in `converters.rs`.
        "function" => function: String,
    }
}

impl FromNode for ContentType {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        if !matches!(node.content, Content::Map(_)) {
            let (json, xml, bytes) = (ValueType::Json, ValueType::Xml, ValueType::Bytes);
            let choices = [
                ("JSON", json),
                ("XML", xml),
                ("BYTES", bytes),
                ("application/json", json),
                ("application/xml", xml),
                ("text/xml", xml),
                ("application/octet-stream", bytes),
            ];
            return choose(node, &choices, diagnostics).map(Self::Fixed);
        }
        let VaryingContentType { header, function } = VaryingContentType::from_node(node, diagnostics)?;
        diagnostics.keep(match (header.optional()?, function.optional()?) {
            (Some(name), None) => Ok(Self::Header(name.value.clone())),
            (None, Some(name)) => Ok(Self::Function(name.clone())),
            _ => {
                Err(Diagnostic::error("expected either `header: NAME` or `function: NAME`")
                    .label(node.span, ""))
            }
        })
    }
}
