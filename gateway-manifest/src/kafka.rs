//! The Kafka connector's settings.

use std::collections::BTreeMap;

use gateway_codec::ValueType;
use gateway_codec::template::Template;
use serde::{Deserialize, Serialize};

use crate::{OnNull, Setting};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KafkaConnection {
    /// librdkafka's properties, `bootstrap.servers` among them. They override the runtime's defaults.
    pub properties: BTreeMap<String, Setting>,
    pub registry: Option<Registry>,
}

/// A Confluent-compatible schema registry.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Registry {
    /// One or more URLs with commas between. Each may hold user info and a path prefix.
    pub url: Setting,
    /// `user:password`, for basic authentication.
    pub user_info: Option<Setting>,
    /// The path of a PEM file with the authorities to trust in place of the system's.
    pub ca: Option<Setting>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KafkaSink {
    pub connection: KafkaConnection,
    pub topic: Template,
    /// `None` passes on the message's key.
    pub key: Option<Template>,
    /// The type as which the key's text is read and written. `None` leaves the key as it is.
    pub key_type: Option<ValueType>,
    /// `None` passes on the message's headers.
    pub headers: Option<Vec<(String, Template)>>,
    pub on_null: OnNull,
}
