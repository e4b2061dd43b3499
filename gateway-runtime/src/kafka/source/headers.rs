//! A record's headers as bytes. The `rdkafka` crate's own reader panics on a name that is not UTF-8.

use std::ffi::CStr;
use std::{ptr, slice};

use gateway_codec::message::Headers;
use rdkafka::bindings::{rd_kafka_header_get_all, rd_kafka_message_headers};
use rdkafka::message::BorrowedMessage;
use rdkafka::types::RDKafkaRespErr::RD_KAFKA_RESP_ERR_NO_ERROR as FOUND;

/// Replaces the contents of `packed`.
#[inline]
#[expect(unsafe_code, reason = "only the C interface gives a header's name as bytes")]
pub fn read<'a>(record: &BorrowedMessage<'_>, packed: &'a mut Vec<u8>) -> Headers<'a> {
    packed.clear();
    let (mut list, mut name, mut value, mut size) = (ptr::null_mut(), ptr::null(), ptr::null(), 0);
    // SAFETY: the list, its names and its values belong to `record`, which outlives this call.
    // A name ends in NUL, and a value is null or has `size` bytes.
    unsafe {
        if rd_kafka_message_headers(record.ptr(), &mut list) == FOUND {
            let mut index = 0;
            while rd_kafka_header_get_all(list, index, &mut name, &mut value, &mut size) == FOUND {
                let bytes = (!value.is_null()).then(|| slice::from_raw_parts(value.cast::<u8>(), size));
                Headers::pack(packed, CStr::from_ptr(name).to_bytes(), bytes);
                index += 1;
            }
        }
    }
    Headers::from_packed(packed)
}
