//! The Diffusion connector's settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Setting;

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
    pub selector: Setting,
}
