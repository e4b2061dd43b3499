//! The JSON text reader against `serde_json`, and text to CBOR and back.

#![no_main]

use gateway_codec::json::{Cbor, Encoding, Reader, Text};
use gateway_fuzz::is_over_limit;
use gateway_fuzz::json::{assert_valid, of_cbor, read_cbor, recode};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check_floats(input);
    // Only we skip a byte-order mark.
    let theirs = serde_json::from_slice::<Value>(input.strip_prefix(b"\xef\xbb\xbf").unwrap_or(input));
    // Such a key has a private meaning to `serde_json`.
    if String::from_utf8_lossy(input).contains("serde_json") {
        return;
    }
    let text = match recode::<Text, Text>(input) {
        Ok(text) => text,
        Err(error) => return assert!(theirs.is_err() || is_over_limit(&error), "{error}"),
    };
    assert_valid(&text);
    let cbor = recode::<Text, Cbor>(input);
    let back = cbor.as_ref().ok().map(|cbor| recode::<Cbor, Text>(cbor).unwrap());
    match theirs {
        // Text keeps its digits, even those that no double holds.
        Err(error) => assert!(error.to_string().starts_with("number out of range"), "{error}"),
        Ok(theirs) => {
            assert_eq!(serde_json::from_slice::<Value>(&text).unwrap(), theirs);
            assert_eq!(serde_json::from_slice::<Value>(&back.unwrap()).unwrap(), theirs);
            // `ciborium` refuses some integers of 128 bits.
            if let Some(value) = read_cbor(&cbor.unwrap()).as_ref().and_then(of_cbor) {
                assert_eq!(value, theirs);
            }
        }
    }
});

/// Only generated encoders take these paths.
fn check_floats(input: &[u8]) {
    let Ok(start) = <Text as Encoding>::Reader::new(input) else { return };
    let digits = |end| str::from_utf8(&input[start.position()..end]).unwrap();
    let (mut wide, mut narrow) = (start, start);
    if let Some(value) = wide.quick_double() {
        assert_eq!(digits(wide.position()).parse().map(f64::to_bits), Ok(value.to_bits()));
    }
    if let Some(value) = narrow.quick_float() {
        assert_eq!(digits(narrow.position()).parse().map(f32::to_bits), Ok(value.to_bits()));
    }
}
