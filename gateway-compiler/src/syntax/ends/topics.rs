//! The keys of a Diffusion sink.

use gateway_codec::ValueType;
use gateway_manifest::{OnNull, UpdateMode};

use crate::diagnostics::Diagnostics;
use crate::document::Node;
use crate::syntax::connections::DiffusionConnection;
use crate::syntax::{FromNode, choose, section};

section! {
    struct DiffusionSink {
        /// A template for the topic's path.
        "topic" => topic: String,
        "sharedConfigName" => shared_config_name: String,
    } with {
        publication: Publication,
        updates: Updates,
        connection: DiffusionConnection,
    }
}

section! {
    struct Publication {
        /// For the topics that the sink adds.
        "topicProperties" => topic_properties: TopicProperties,
        /// How often an update is tried again after a passing error. An outage uses none.
        "publicationRetries" => retries: usize,
        "retryIntervalMs" => retry_interval_ms: usize,
    }
}

section! {
    struct Updates {
        "updateMode" => update_mode: UpdateMode,
        /// Whether a topic is removed once its source topics are gone.
        "removeStaleTopic" => remove_stale_topic: bool,
        "onNull" => on_null: TopicOnNull,
    }
}

section! {
    struct TopicProperties {
        /// Without it, the chain's output decides.
        "topicType" => topic_type: TopicType,
        /// Without it, a time series gives a time series.
        "timeSeries" => time_series: bool,
        /// `limit 5`, `last 10s`, or both.
        "timeSeriesRetainedRange" => retained_range: String,
        "timeSeriesSubscriptionRange" => subscription_range: String,
        "publishValuesOnly" => publish_values_only: bool,
        "dontRetainValue" | "doNotRetainValue" => dont_retain_value: bool,
        "persistencePolicy" => persistence_policy: PersistencePolicy,
    }
}

section! {
    struct OnDemandPublication {
        /// Subscribes once a client of the sink's server asks for a missing topic below this path.
        "triggerTopicBranch" => branch: String,
    }
}

#[derive(Debug, Clone, Copy)]
pub struct TopicType(pub ValueType);

impl FromNode for TopicType {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let choices = [
            ("JSON", ValueType::Json),
            ("STRING", ValueType::String),
            ("INT64", ValueType::Long),
            ("DOUBLE", ValueType::Double),
            ("BINARY", ValueType::Bytes),
        ];
        choose(node, &choices, diagnostics).map(Self)
    }
}

/// How long a topic lasts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PersistencePolicy {
    Session,
    Server,
    Full,
}

impl FromNode for PersistencePolicy {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let choices = [
            ("SERVICE", Self::Session),
            ("SESSION", Self::Session),
            ("SERVER", Self::Server),
            ("FULL", Self::Full),
        ];
        choose(node, &choices, diagnostics)
    }
}

impl FromNode for UpdateMode {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let choices =
            [("STREAMING", Self::Streaming), ("SIMPLE", Self::Simple), ("SIMPLE_SYNC", Self::SimpleSync)];
        choose(node, &choices, diagnostics)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct TopicOnNull(pub OnNull);

impl FromNode for TopicOnNull {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let choices = [("PUBLISH", OnNull::Publish), ("SKIP", OnNull::Skip), ("REMOVE", OnNull::Remove)];
        choose(node, &choices, diagnostics).map(Self)
    }
}
