//! What the compiler hands the runtime besides the chains: each service's two ends.
//!
//! A binary carries its manifest as JSON and reads it once, at start-up. It is not a stored
//! format: the compiler and the runtime of one binary are always of one version.

mod diffusion;
mod http;
pub mod java_properties;
mod kafka;
mod kafka_connection;
pub mod rehearsal;
mod route;
mod setting;
mod stream;

use gateway_codec::wire::Form;
use gateway_codec::{Limits, ValueType};
use serde::{Deserialize, Serialize};

pub use diffusion::{DiffusionConnection, DiffusionSink, DiffusionSource, UpdateMode};
pub use http::{HttpSink, HttpSource, Tls};
pub use kafka::{DeadLetterTopic, KafkaSink, KafkaSource, StartFrom};
pub use kafka_connection::{KafkaConnection, Registry};
pub use setting::{Setting, Unset};
pub use stream::{FileSink, FileSource, Framing, XmlKey};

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
    /// The form in which the chain takes values.
    pub source_form: Form,
    /// For a source that is a stream of bytes.
    pub framing: Framing,
    /// The full and self-contained schema of the chain's input, where that is AVRO.
    pub input_schema: Option<String>,
    /// The names in `payloadConverters`, which a failure's stage indexes.
    pub converters: Vec<String>,
    /// The converters' parameters that are read at start-up, for the chain's constructor.
    pub settings: Vec<Setting>,
    /// One for each type that the chain takes; the first is the likeliest.
    pub arms: Vec<Arm>,
    /// The full and self-contained schema of the chain's output, where that is AVRO. Without one,
    /// an AVRO row is its message's own datum, and has the schema that the message's prefix names.
    pub output_schema: Option<String>,
    /// Where the chain's output is CSV: the line, if any, with which each value starts.
    pub csv_header: Option<String>,
    /// The form in which the chain gives values.
    pub sink_form: Form,
    pub sink: Sink,
    /// Whether the sink delivers each value inside a JSON object, with its key, headers and position.
    pub envelope: bool,
    pub on_error: OnError,
    pub dead_letter_topic: Option<DeadLetterTopic>,
    pub starts_paused: bool,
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
    File(FileSource),
    Http(HttpSource),
    Kafka(KafkaSource),
    Stdin,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Sink {
    Diffusion(DiffusionSink),
    File(FileSink),
    Http(HttpSink),
    Kafka(KafkaSink),
    Stdout,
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
    /// Only for Diffusion: removes the topic.
    Remove,
}
