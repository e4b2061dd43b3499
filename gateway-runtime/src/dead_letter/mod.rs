//! Dead letters: messages that failed, kept whole in one private file of JSON lines per service.

mod file;
mod letter;
#[cfg(test)]
mod tests;

use gateway_codec::chain::Stage;

pub use file::DeadLetterFile;
pub(crate) use letter::Casualty;
pub use letter::{Blob, Letter, LetterStage};

/// A stage in the pipeline author's words.
pub(crate) fn describe_stage(service: &gateway_manifest::Service, stage: Stage) -> &str {
    match stage {
        Stage::Source => "the source",
        Stage::Converter(index) => service.converters.get(index as usize).map_or("a converter", |name| name),
        Stage::Sink => "the sink",
    }
}
