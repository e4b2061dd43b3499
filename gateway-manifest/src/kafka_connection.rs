//! How to reach a Kafka cluster and its schema registry.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Setting;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KafkaConnection {
    /// librdkafka's properties, `bootstrap.servers` among them. They override the runtime's defaults.
    /// Some are still Java's: the stores, and values that only a look-up gives.
    pub properties: BTreeMap<String, Setting>,
    pub registry: Option<Registry>,
}

impl KafkaConnection {
    /// `message.max.bytes` unless it is set: the limit of Java's producer.
    pub const LARGEST_MESSAGE: &str = "1048576";
}

/// A Confluent-compatible schema registry.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Registry {
    /// One or more URLs with commas between. Each may hold user info and a path prefix.
    pub url: Setting,
    /// `user:password`, for basic authentication.
    pub user_info: Option<Setting>,
    /// The path of a PEM file with the authorities to trust in place of the system's.
    pub ca: Option<Setting>,
    /// The serializer's other properties, under Confluent's names, such as `auto.register.schemas`.
    pub properties: BTreeMap<String, Setting>,
}
