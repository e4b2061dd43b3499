//! The Diffusion connector's settings.

use std::collections::BTreeMap;

use gateway_codec::template::Template;
use serde::{Deserialize, Serialize};

use crate::{OnNull, Setting};

/// Services whose connections are equal share one session.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DiffusionConnection {
    pub url: Setting,
    pub principal: Option<Setting>,
    pub password: Option<Setting>,
    /// The longest pause between two attempts to connect, in milliseconds.
    pub reconnect_interval_ms: Option<Setting>,
    /// The largest frame to accept, in bytes.
    pub maximum_message_size: Option<Setting>,
    /// The path of a PEM file with the authorities to trust in place of the system's.
    pub ca: Option<Setting>,
    pub session_properties: BTreeMap<String, Setting>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DiffusionSource {
    pub connection: DiffusionConnection,
    /// Only with a trigger may it be absent, and then the source subscribes to what was asked for.
    pub selector: Option<Setting>,
    /// The branch, on the sink's server, below which a missing topic starts the subscription.
    pub trigger: Option<Setting>,
    /// The deployment's `id`, which its replicas share.
    pub gateway: String,
}

impl DiffusionSource {
    /// Empty where there is none.
    pub fn selector_text(&self) -> String {
        self.selector.as_ref().map(Setting::text).unwrap_or_default()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DiffusionSink {
    pub connection: DiffusionConnection,
    pub topic: Template,
    /// The specification's properties for a topic that is added.
    pub properties: BTreeMap<String, String>,
    /// `None` follows the source's topic, and takes its ranges.
    pub is_time_series: Option<bool>,
    pub update_mode: UpdateMode,
    /// Only with a Diffusion source.
    pub removes_stale_topics: bool,
    pub retries: usize,
    pub retry_interval_ms: usize,
    pub on_null: OnNull,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum UpdateMode {
    /// Whole values, many in flight.
    Simple,
    /// Whole values, one in flight for each topic.
    SimpleSync,
    /// Deltas, where they are smaller.
    #[default]
    Streaming,
}
