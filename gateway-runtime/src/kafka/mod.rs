//! The Kafka connector, on librdkafka.

mod config;
mod flight;
mod framing;
mod log;
mod producer;
mod record;
mod registry;
mod sink;
mod source;
mod subjects;

pub use sink::sinks;
pub use source::source;
