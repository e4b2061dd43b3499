//! The keys of the Java adapters' files.

use gateway_codec::ValueType;

use super::connections::{DiffusionConnection, KafkaConnection};
use super::ends::{OnDemandPublication, Publication, TopicType, Topics, Updates};
use super::{Converter, FromNode, List, State, section, words};
use crate::document::Node;
use crate::outline::Case;

const FRAMEWORK: &[&str] = &["config", "framework"];
const APPLICATION: &[&str] = &["config", "application"];

section! {
    /// An adapter's top level.
    struct Deployment {
        /// Must be 1.
        "framework-version" => framework_version: usize,
        /// Must be 1.
        "application-version" => application_version: usize,
        /// Has no effect.
        "global" => global: Global,
    }
}

section! {
    /// An adapter's global settings.
    struct Global {
        /// Has no effect.
        "framework" => _framework: GlobalFramework,
        /// Has no effect.
        "application" => application: Node,
    }
}

section! {
    /// An adapter's global framework.
    struct GlobalFramework {} ignoring ["threadPoolSize", "mode", "metrics"]
}

section! {
    /// An adapter's shared config.
    struct SharedConfig {
        /// With `config`, in place of `diffusion` or `kafka`.
        "sharedConfigType" => kind: SharedConfigType,
        /// Holds the connection.
        "config" => config: SharedConfigBody,
    } cases by_shared_config_type
}

fn by_shared_config_type() -> [Case; 2] {
    [("KAFKA_CLUSTER", KafkaConnection::outline()), ("DIFFUSION_SERVER", DiffusionServer::outline())]
        .map(|(kind, value)| Case { when: ("sharedConfigType", kind), path: APPLICATION, value })
}

section! {
    /// An adapter's shared config's body.
    struct SharedConfigBody {
        /// Its keys depend on `sharedConfigType`.
        "application" => application: Node,
    }
}

section! {
    /// An adapter's remote server.
    struct DiffusionServer {
        /// The connection.
        "diffusion" => diffusion: DiffusionConnection,
    }
}

#[derive(Debug, Clone, Copy)]
pub enum SharedConfigType {
    KafkaCluster,
    DiffusionServer,
}

words!(SharedConfigType {
    "KAFKA_CLUSTER" => Self::KafkaCluster,
    "DIFFUSION_SERVER" => Self::DiffusionServer,
});

section! {
    /// An adapter's service.
    struct Service {
        /// With `config`, in place of `from` and `to`.
        "serviceType" => kind: ServiceType,
        /// Holds the service's keys.
        "config" => config: ServiceConfig,
    } cases by_service_type
}

fn by_service_type() -> [Case; 12] {
    [
        ("PUBLISHING_SERVICE", FRAMEWORK, SinkFramework::outline()),
        ("PUBLISHING_SERVICE", APPLICATION, PublishingApplication::outline()),
        ("SUBSCRIPTION_SERVICE", FRAMEWORK, SourceFramework::outline()),
        ("SUBSCRIPTION_SERVICE", APPLICATION, SubscriptionApplication::outline()),
        ("STREAM_TO_REMOTE", FRAMEWORK, SinkFramework::outline()),
        ("STREAM_TO_REMOTE", APPLICATION, ToRemoteApplication::outline()),
        ("STREAM_FROM_REMOTE", FRAMEWORK, SourceFramework::outline()),
        ("STREAM_FROM_REMOTE", APPLICATION, FromRemoteApplication::outline()),
        ("LOCAL_TO_LOCAL", FRAMEWORK, HybridFramework::outline()),
        ("LOCAL_TO_LOCAL", &["config", "framework", "sink"], SinkFramework::outline()),
        ("LOCAL_TO_LOCAL", &["config", "framework", "source"], SourceFramework::outline()),
        ("LOCAL_TO_LOCAL", APPLICATION, Replication::outline()),
    ]
    .map(|(kind, path, value)| Case { when: ("serviceType", kind), path, value })
}

#[derive(Debug, Clone, Copy)]
pub enum ServiceType {
    Publishing,
    Subscription,
    ToRemote,
    FromRemote,
    LocalToLocal,
}

words!(ServiceType {
    "PUBLISHING_SERVICE" => Self::Publishing,
    "SUBSCRIPTION_SERVICE" => Self::Subscription,
    "STREAM_TO_REMOTE" => Self::ToRemote,
    "STREAM_FROM_REMOTE" => Self::FromRemote,
    "LOCAL_TO_LOCAL" => Self::LocalToLocal,
});

section! {
    /// An adapter's service config.
    struct ServiceConfig {
        /// Picks a shared config in place of the default connection.
        "sharedConfigName" => shared_config_name: String,
        /// Its keys depend on `serviceType`.
        "framework" => framework: Node,
        /// Its keys depend on `serviceType`.
        "application" => application: Node,
        /// The service's `state`.
        "state" => state: State,
    }
}

section! {
    /// An adapter's framework, reading Diffusion.
    struct SinkFramework {
        /// The source's `selector`.
        "diffusionTopicSelector" => selector: String,
        /// The service's converters.
        "payloadConverters" => converters: List<Converter>,
    } ignoring ["updateTimeoutMs"]
}

section! {
    /// An adapter's publishing to Kafka.
    struct PublishingApplication {
        /// The sink's `topic`.
        "kafkaTopicPattern" => topic: String,
        /// The sink's `key`.
        "keyValue" => key: String,
        /// The sink's `valueType`.
        "valueType" => value_type: ValueType,
    } with {
        connection: KafkaConnection,
    }
}

section! {
    /// An adapter's framework, writing Diffusion.
    struct SourceFramework {
        /// The service's converters.
        "payloadConverters" => converters: List<Converter>,
    } with {
        publication: Publication,
    }
}

section! {
    /// An adapter's framework, both ways.
    struct HybridFramework {
        /// The side that subscribes.
        "sink" => sink: Node,
        /// The side that publishes.
        "source" => source: Node,
    }
}

section! {
    /// An adapter's subscription to Kafka.
    struct SubscriptionApplication {
        /// The source's `topics`.
        "kafkaTopics" => topics: Topics,
        /// The source's `topicIsPattern`.
        "regexSubscription" => is_pattern: bool,
        /// The source's `consumerGroup`.
        "consumerGroupId" => group: String,
        /// Default: `STRING`.
        "keyType" => key_type: ValueType,
        /// Default: `JSON`.
        "valueType" => value_type: ValueType,
        /// The sink's `topic`.
        "diffusionTopicPattern" => path: String,
    } ignoring ["consumerCount"] with {
        updates: Updates,
        connection: KafkaConnection,
    }
}

section! {
    /// An adapter's replication.
    struct Replication {
        /// The sink's `topic`.
        "topicMappingFunction" => mapping: String,
        /// As in `topicProperties`.
        "topicType" => topic_type: TopicType,
        /// `false` gives JSON topics, unless a type or a converter is set.
        "replicateTopicType" => replicate_topic_type: bool,
        /// Subscribes only when a client of the target asks.
        "onDemandPublication" => on_demand: OnDemandPublication,
    } with {
        updates: Updates,
    }
}

section! {
    /// An adapter's stream to a remote.
    struct ToRemoteApplication {
        /// The remote connection.
        "diffusion" => remote: DiffusionConnection,
    } with {
        replication: Replication,
        publication: Publication,
    }
}

section! {
    /// An adapter's stream from a remote.
    struct FromRemoteApplication {
        /// The remote connection.
        "diffusion" => remote: DiffusionConnection,
        /// The source's `selector`.
        "diffusionTopicSelector" => selector: String,
    } with {
        replication: Replication,
    }
}
