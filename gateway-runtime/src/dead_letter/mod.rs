//! Dead letters: messages that failed, kept whole in a private file of JSON lines or in a Kafka topic.

mod file;
mod letter;
#[cfg(feature = "kafka")]
mod record;
mod store;
#[cfg(test)]
mod tests;

use gateway_codec::chain::Stage;

pub use file::{Claim, DeadLetterFile};
pub(crate) use letter::Casualty;
pub use letter::{Blob, Letter, LetterStage};
pub use store::DeadLetters;
pub(crate) use store::keep;

/// A stage in the pipeline author's words.
pub(crate) fn describe_stage(service: &gateway_manifest::Service, stage: Stage) -> &str {
    match stage {
        Stage::Source => "the source",
        Stage::Converter(index) => service.converters.get(index as usize).map_or("a converter", |name| name),
        Stage::Sink => "the sink",
    }
}
