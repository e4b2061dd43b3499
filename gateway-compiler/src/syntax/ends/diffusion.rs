//! The keys of the Diffusion source and sink.

use gateway_codec::ValueType;
use gateway_manifest::{OnNull, UpdateMode};

use crate::syntax::connections::DiffusionConnection;
use crate::syntax::{section, words};

section! {
    /// A Diffusion source.
    struct DiffusionSource {
        /// The topics to subscribe to.
        "selector" => selector: String,
        /// Takes only topics of this type. Without it, every type that fits the chain is taken.
        "valueType" => value_type: ValueType,
        /// Subscribes only when a client of the sink's server asks.
        "onDemandPublication" => on_demand: OnDemandPublication,
        /// Picks a shared config in place of the default connection.
        "sharedConfigName" => shared_config_name: String,
    } with {
        connection: DiffusionConnection,
    }
}

section! {
    /// A Diffusion sink.
    struct DiffusionSink {
        /// A template for the topic's path. Default: `${topic}`.
        "topic" => topic: String,
        /// Picks a shared config in place of the default connection.
        "sharedConfigName" => shared_config_name: String,
    } with {
        publication: Publication,
        updates: Updates,
        connection: DiffusionConnection,
    }
}

section! {
    /// Publication.
    struct Publication {
        /// For the topics that the sink adds.
        "topicProperties" => topic_properties: TopicProperties,
        /// How often an update is tried again after a transient error. An outage uses none. Default: 5.
        "publicationRetries" => retries: usize,
        /// The pause between those attempts. Default: 5000.
        "retryIntervalMs" => retry_interval_ms: usize,
    }
}

section! {
    /// Updates.
    struct Updates {
        /// `STREAMING`, the default, sends deltas. `SIMPLE` sends whole values, and `SIMPLE_SYNC` waits for each.
        "updateMode" => update_mode: UpdateMode,
        /// Whether a topic is removed once its source topics are gone. Default: `true`.
        "removeStaleTopic" => remove_stale_topic: bool,
        /// `PUBLISH`, the default, sets null. `REMOVE` removes the topic.
        "onNull" => on_null: TopicOnNull,
    }
}

section! {
    /// Topic properties.
    struct TopicProperties {
        /// Without it, the chain's output decides.
        "topicType" => topic_type: TopicType,
        /// Without it, a time series gives a time series.
        "timeSeries" => time_series: bool,
        /// `limit 5`, `last 10s`, or both.
        "timeSeriesRetainedRange" => retained_range: String,
        /// What a new subscriber is sent, written likewise.
        "timeSeriesSubscriptionRange" => subscription_range: String,
        /// Subscribers get no deltas.
        "publishValuesOnly" => publish_values_only: bool,
        /// The server keeps no value.
        "dontRetainValue" | "doNotRetainValue" => dont_retain_value: bool,
        /// How long a topic lasts. Default: the server's.
        "persistencePolicy" => persistence_policy: PersistencePolicy,
    }
}

section! {
    /// Publication on demand.
    struct OnDemandPublication {
        /// Subscribes once a client of the sink's server asks for a missing topic below this path.
        "triggerTopicBranch" => branch: String,
    }
}

#[derive(Debug, Clone, Copy)]
pub struct TopicType(pub ValueType);

words!(TopicType {
    "JSON" => Self(ValueType::Json),
    "STRING" => Self(ValueType::String),
    "INT64" => Self(ValueType::Long),
    "DOUBLE" => Self(ValueType::Double),
    "BINARY" => Self(ValueType::Bytes),
});

/// How long a topic lasts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PersistencePolicy {
    Session,
    Server,
    Full,
}

words!(PersistencePolicy {
    "SERVICE" => Self::Session,
    "SESSION" => Self::Session,
    "SERVER" => Self::Server,
    "FULL" => Self::Full,
});

words!(UpdateMode {
    "STREAMING" => Self::Streaming,
    "SIMPLE" => Self::Simple,
    "SIMPLE_SYNC" => Self::SimpleSync,
});

#[derive(Debug, Clone, Copy)]
pub struct TopicOnNull(pub OnNull);

words!(TopicOnNull {
    "PUBLISH" => Self(OnNull::Publish),
    "SKIP" => Self(OnNull::Skip),
    "REMOVE" => Self(OnNull::Remove),
});
