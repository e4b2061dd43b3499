//! Bytes to bytes, with no I/O: every conversion rule lives here, once.
//!
//! Generated chains only sequence calls into this crate.

pub mod avro;
pub mod batch;
pub mod chain;
mod error;
mod limits;
pub mod message;
pub mod rows;
pub mod template;
mod value_type;

pub use error::{Error, Result};
pub use limits::Limits;
pub use value_type::ValueType;
