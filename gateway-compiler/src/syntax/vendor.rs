//! The keys of the Java adapters' files.

use gateway_codec::ValueType;

use super::connections::{DiffusionConnection, KafkaConnection};
use super::ends::{OnDemandPublication, Publication, TopicType, Topics, Updates};
use super::{Converter, FromNode, List, choose, section};
use crate::diagnostics::Diagnostics;
use crate::document::Node;

section! {
    struct Deployment {
        "framework-version" => framework_version: usize,
        "application-version" => application_version: usize,
        "global" => global: Global,
    }
}

section! {
    struct Global {
        "framework" => _framework: GlobalFramework,
        "application" => application: Node,
    }
}

section! {
    struct GlobalFramework {} ignoring ["threadPoolSize", "mode", "metrics"]
}

section! {
    struct SharedConfig {
        "sharedConfigType" => kind: SharedConfigType,
        "config" => config: SharedConfigBody,
    }
}

section! {
    struct SharedConfigBody {
        /// Its keys depend on `sharedConfigType`.
        "application" => application: Node,
    }
}

section! {
    struct DiffusionServer {
        "diffusion" => diffusion: DiffusionConnection,
    }
}

#[derive(Debug, Clone, Copy)]
pub enum SharedConfigType {
    KafkaCluster,
    DiffusionServer,
}

impl FromNode for SharedConfigType {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let choices = [("KAFKA_CLUSTER", Self::KafkaCluster), ("DIFFUSION_SERVER", Self::DiffusionServer)];
        choose(node, &choices, diagnostics)
    }
}

section! {
    struct Service {
        /// With `config`, in place of `from` and `to`.
        "serviceType" => kind: ServiceType,
        "config" => config: ServiceConfig,
    }
}

#[derive(Debug, Clone, Copy)]
pub enum ServiceType {
    Publishing,
    Subscription,
    ToRemote,
    FromRemote,
    LocalToLocal,
}

impl FromNode for ServiceType {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let choices = [
            ("PUBLISHING_SERVICE", Self::Publishing),
            ("SUBSCRIPTION_SERVICE", Self::Subscription),
            ("STREAM_TO_REMOTE", Self::ToRemote),
            ("STREAM_FROM_REMOTE", Self::FromRemote),
            ("LOCAL_TO_LOCAL", Self::LocalToLocal),
        ];
        choose(node, &choices, diagnostics)
    }
}

section! {
    struct ServiceConfig {
        "sharedConfigName" => shared_config_name: String,
        /// Its keys depend on `serviceType`.
        "framework" => framework: Node,
        /// Its keys depend on `serviceType`.
        "application" => application: Node,
        "state" => _state: State,
    }
}

#[derive(Debug, Clone, Copy)]
pub enum State {
    Active,
}

impl FromNode for State {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        choose(node, &[("ACTIVE", Self::Active)], diagnostics)
    }
}

section! {
    struct SinkFramework {
        "diffusionTopicSelector" => selector: String,
        "payloadConverters" => converters: List<Converter>,
    } ignoring ["updateTimeoutMs"]
}

section! {
    struct PublishingApplication {
        "kafkaTopicPattern" => topic: String,
        "keyValue" => key: String,
        "valueType" => value_type: ValueType,
    } with {
        connection: KafkaConnection,
    }
}

section! {
    struct SourceFramework {
        "payloadConverters" => converters: List<Converter>,
    } with {
        publication: Publication,
    }
}

section! {
    struct HybridFramework {
        "sink" => sink: Node,
        "source" => source: Node,
    }
}

section! {
    struct SubscriptionApplication {
        "kafkaTopics" => topics: Topics,
        "regexSubscription" => is_pattern: bool,
        "consumerGroupId" => group: String,
        "keyType" => key_type: ValueType,
        "valueType" => value_type: ValueType,
        "diffusionTopicPattern" => path: String,
    } ignoring ["consumerCount"] with {
        updates: Updates,
        connection: KafkaConnection,
    }
}

section! {
    struct Replication {
        "topicMappingFunction" => mapping: String,
        "topicType" => topic_type: TopicType,
        /// `false` gives JSON topics, unless a type or a converter is set.
        "replicateTopicType" => replicate_topic_type: bool,
        "onDemandPublication" => on_demand: OnDemandPublication,
    } with {
        updates: Updates,
    }
}

section! {
    struct ToRemoteApplication {
        "diffusion" => remote: DiffusionConnection,
    } with {
        replication: Replication,
        publication: Publication,
    }
}

section! {
    struct FromRemoteApplication {
        "diffusion" => remote: DiffusionConnection,
        "diffusionTopicSelector" => selector: String,
    } with {
        replication: Replication,
    }
}
