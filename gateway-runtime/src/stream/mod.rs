//! Streams of bytes as sources and sinks: what files and the standard streams share.

mod avro;
mod boundary;
mod feed;
mod stdin;
mod stdout;
mod text;

use gateway_codec::ValueType;
use gateway_codec::wire::Form;
use gateway_manifest::{Framing, Service};

pub use feed::{Feed, Halt};
pub use stdin::Stdin;
pub use stdout::Stdout;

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

/// Appends a value as a stream holds it. A CSV header stands only at the stream's start.
pub fn append(
    plan: &Service,
    value_type: ValueType,
    value: Option<&[u8]>,
    is_first: bool,
    out: &mut Vec<u8>,
) {
    match (&plan.csv_header, value) {
        (Some(header), Some(rows)) if !is_first => {
            out.extend_from_slice(rows.strip_prefix(header.as_bytes()).unwrap_or(rows))
        }
        (Some(_), rows) => out.extend_from_slice(rows.unwrap_or_default()),
        _ if is_raw(value_type, plan.sink_form) => out.extend_from_slice(value.unwrap_or_default()),
        _ => {
            out.extend_from_slice(value.unwrap_or(b"null"));
            out.push(b'\n');
        }
    }
}
