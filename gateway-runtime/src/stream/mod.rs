//! Streams of bytes as sources and sinks: what files, HTTP and the standard streams share.

mod avro;
mod boundary;
mod feed;
mod messages;
mod stdin;
mod stdout;
mod text;
mod writer;

use gateway_codec::ValueType;
use gateway_codec::wire::Form;
use gateway_manifest::{Framing, Service};

pub use feed::{Feed, Halt};
#[cfg(feature = "http")]
pub use messages::cause as cause_of_failure;
pub use stdin::Stdin;
pub use stdout::{Stdout, print};
pub use writer::{RowWriter, envelope_of};

/// Whether values are bytes that may hold anything, so that no line break can part them.
pub fn is_raw(value_type: ValueType, form: Form) -> bool {
    form != Form::Text || matches!(value_type, ValueType::Bytes | ValueType::Avro)
}

/// Takes off a byte-order mark, and reads UTF-16 where the mark says so.
pub fn as_utf8<R: std::io::Read>(input: R) -> impl std::io::Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// Whether a service's input is text, whatever its type is called.
pub fn takes_text(plan: &Service, value_type: ValueType, form: Form) -> bool {
    !is_raw(value_type, form) || matches!(plan.framing, Framing::CsvRows(_) | Framing::Document)
}
