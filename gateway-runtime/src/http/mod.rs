//! The HTTP connector.

mod sink;
mod source;
mod tls;

pub use sink::sinks;
pub use source::source;
