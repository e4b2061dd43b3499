//! The Kafka connector, on librdkafka.

mod config;
mod flight;
mod framing;
mod letters;
mod log;
mod producer;
mod reach;
mod record;
mod registry;
mod round;
mod sink;
mod source;
mod stores;
mod subjects;

pub use letters::{Collected, LetterTopic, collect as collect_letters};
pub use sink::sinks;
#[cfg(feature = "dev")]
pub use source::Topics;
pub use source::{Schemas, source};
