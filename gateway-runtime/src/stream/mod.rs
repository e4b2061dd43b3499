//! Standard input as a source, and standard output as a sink.

mod stdin;
mod stdout;

use gateway_codec::ValueType;

pub use stdin::Stdin;
pub use stdout::Stdout;

/// Whether values are bytes that may hold anything, so that no line break can part them.
fn is_raw(value_type: ValueType, cbor: bool) -> bool {
    cbor || matches!(value_type, ValueType::Bytes | ValueType::Avro)
}
