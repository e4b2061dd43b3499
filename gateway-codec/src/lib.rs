//! Bytes to bytes, with no I/O: every conversion rule lives here, once.
//!
//! Generated chains only sequence calls into this crate.

pub mod avro;
pub mod batch;
pub mod block;
pub mod chain;
pub mod content_type;
pub mod csv;
pub mod custom;
pub mod envelope;
mod error;
#[cfg(feature = "java-regex")]
pub mod java_regex;
pub mod json;
mod limits;
pub mod message;
pub mod object;
pub mod registry;
pub mod rows;
pub mod scalar;
pub mod split;
pub mod template;
mod value_type;
pub mod wire;
pub mod xml;

pub use error::{Error, Result};
pub use limits::Limits;
pub use value_type::ValueType;
