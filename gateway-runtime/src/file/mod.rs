//! Files as sources and sinks.

mod append;
mod folder;
mod progress;
mod sink;
mod source;

pub use sink::FileSink;
pub use source::FileSource;
