//! What the compiler hands the runtime besides the chains: each service's two ends.
//!
//! A binary carries its manifest as JSON and reads it once, at start-up. It is not a stored
//! format: the compiler and the runtime of one binary are always of one version.

mod diffusion;
mod kafka;
mod setting;
mod stream;

use gateway_codec::{Limits, ValueType};
use serde::{Deserialize, Serialize};

pub use diffusion::{DiffusionConnection, DiffusionSource};
pub use kafka::{KafkaConnection, KafkaSink, Registry};
pub use setting::{Setting, Unset};
pub use stream::{StdinSource, StdoutSink};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub id: String,
    /// In the order of the binary's chains.
    pub services: Vec<Service>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Service {
    /// Any text: it is escaped wherever it becomes part of a path.
    pub name: String,
    pub source: Source,
    /// The names in `payloadConverters`, which a failure's stage indexes.
    pub converters: Vec<String>,
    /// One for each type that the chain takes; the first is the likeliest.
    pub arms: Vec<Arm>,
    /// The full and self-contained schema of the chain's output, where that is AVRO.
    pub output_schema: Option<String>,
    pub sink: Sink,
    pub on_error: OnError,
    pub limits: Limits,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arm {
    pub input: ValueType,
    pub output: ValueType,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Diffusion(DiffusionSource),
    Stdin(StdinSource),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Sink {
    Kafka(KafkaSink),
    Stdout(StdoutSink),
}

/// What becomes of a message that does not fit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OnError {
    #[default]
    DeadLetter,
    Stop,
    Skip,
}

/// What a sink does with a null value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OnNull {
    #[default]
    Publish,
    Skip,
}
