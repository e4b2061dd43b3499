//! The settings of standard input and output.

use gateway_codec::ValueType;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StdinSource {
    pub value_type: ValueType,
    /// The whole input is one JSON value, as CBOR.
    pub cbor: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StdoutSink {
    /// JSON values are written as CBOR, with nothing between them.
    pub cbor: bool,
}
