//! The Kafka connector, on librdkafka.

mod config;
mod flight;
mod producer;
mod record;
mod registry;
mod sink;

pub use sink::sinks;
