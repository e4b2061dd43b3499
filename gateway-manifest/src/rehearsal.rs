//! What `gatewayc test` sends the compiled chains, and what comes back.

use std::collections::BTreeMap;

use gateway_codec::ValueType;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Payload {
    Json(String),
    Text(String),
    Bytes(Vec<u8>),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Input {
    /// Its place in the manifest.
    pub service: usize,
    /// What `${env:NAME}` gives.
    pub env: BTreeMap<String, String>,
    pub topic: String,
    pub key: Option<String>,
    pub headers: Vec<(String, String)>,
    pub partition: Option<i32>,
    pub offset: Option<i64>,
    pub timestamp: Option<i64>,
    pub value_type: Option<ValueType>,
    pub value: Option<Payload>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub outputs: Vec<Output>,
    pub failures: Vec<String>,
}

/// A message as its sink would send it. Avro is shown as JSON.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Output {
    /// Or the file's path, or the URL.
    pub topic: Option<String>,
    pub key: Option<String>,
    pub headers: Vec<(String, String)>,
    pub value: Option<Payload>,
}
