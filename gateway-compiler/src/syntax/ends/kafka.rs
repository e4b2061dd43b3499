//! The keys of the Kafka source and sink.

use gateway_codec::ValueType;
use gateway_manifest::{OnNull, StartFrom};

use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::document::{Content, Node};
use crate::files::Spanned;
use crate::outline::Outline;
use crate::syntax::connections::KafkaConnection;
use crate::syntax::{FromNode, Map, OneOrMore, section, words};

section! {
    /// A Kafka sink.
    struct KafkaSink {
        /// A template; each `/` in it becomes `.`. Default: `${topic}`.
        "topic" => topic: String,
        /// A template. Without it, the message's key is passed on.
        "key" => key: String,
        /// The type as which the key's text is written. Default: the key as it is.
        "keyType" => key_type: ValueType,
        /// Picks the default converter, or must fit the chain's output.
        "valueType" => value_type: ValueType,
        /// Names and templates. Without it, the message's headers are passed on.
        "headers" => headers: Map<String>,
        /// `PUBLISH`, the default, sends a tombstone.
        "onNull" => on_null: OnNull,
        /// Picks a shared config in place of the default connection.
        "sharedConfigName" => shared_config_name: String,
    } with {
        connection: KafkaConnection,
    }
}

section! {
    /// A Kafka source.
    struct KafkaSource {
        /// Names, or with `topicIsPattern` regular expressions.
        "topics" | "topic" => topics: Topics,
        /// Each topic is a Java regular expression for whole names. Default: `false`.
        "topicIsPattern" => topic_is_pattern: bool,
        /// Default: `<id>.<serviceName>`.
        "consumerGroup" => consumer_group: String,
        /// Where a group without an offset starts. Default: `EARLIEST`.
        "startFrom" => start_from: StartFrom,
        /// `false` commits an offset without waiting for the sink. Default: `true`.
        "synchronous" => synchronous: bool,
        /// Default: `STRING`.
        "keyType" => key_type: ValueType,
        /// Default: `BYTES`.
        "valueType" => value_type: ValueType,
        /// The schema that AVRO values are resolved to. Without it, each keeps its own.
        "schemaFilePath" => schema_file_path: String,
        /// In place of `valueType`.
        "contentType" => content_type: ContentType,
        /// Picks a shared config in place of the default connection.
        "sharedConfigName" => shared_config_name: String,
    } with {
        connection: KafkaConnection,
    }
}

/// Each may have commas between topics.
pub type Topics = OneOrMore<String>;

words!(StartFrom {
    "EARLIEST" => Self::Earliest,
    "LATEST" => Self::Latest,
});

#[derive(Debug, Clone)]
pub enum ContentType {
    Fixed(ValueType),
    Header(String),
    Function(Spanned<String>),
}

section! {
    /// A varying content type.
    struct VaryingContentType {
        /// The header that names each record's content type.
        "header" => header: String,
        /// A function in `converters.rs`.
        "function" => function: String,
    }
}

#[derive(Clone, Copy)]
struct FixedContentType(ValueType);

words!(FixedContentType {
    "JSON" => Self(ValueType::Json),
    "XML" => Self(ValueType::Xml),
    "BYTES" => Self(ValueType::Bytes),
    "application/json" => Self(ValueType::Json),
    "application/xml" => Self(ValueType::Xml),
    "text/xml" => Self(ValueType::Xml),
    "application/octet-stream" => Self(ValueType::Bytes),
});

impl FromNode for ContentType {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        if !matches!(node.content, Content::Map(_)) {
            return FixedContentType::from_node(node, diagnostics).map(|fixed| Self::Fixed(fixed.0));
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

    fn outline() -> Outline {
        Outline::Either(vec![FixedContentType::outline(), VaryingContentType::outline()])
    }
}
