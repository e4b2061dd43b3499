//! The CBOR reader and writer against `ciborium`, and CBOR to text and back.

#![no_main]

use gateway_codec::json::{Cbor, Text};
use gateway_fuzz::is_over_limit;
use gateway_fuzz::json::{assert_valid, of_cbor, read_cbor, recode};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let item = read_cbor(input);
    let theirs = item.as_ref().and_then(of_cbor);
    let text = match recode::<Cbor, Text>(input) {
        Ok(text) => text,
        Err(error) if is_over_limit(&error) || theirs.is_none() => return,
        Err(error) => {
            // `ciborium` takes more spellings, such as bytes in chunks, so it respells the value.
            let mut respelt = Vec::new();
            ciborium::into_writer(&item.unwrap(), &mut respelt).unwrap();
            assert_ne!(respelt, input, "{error}");
            recode::<Cbor, Text>(&respelt).inspect_err(|error| assert!(is_over_limit(error))).ok();
            return;
        }
    };
    assert_valid(&text);
    // Only we read integers of any size and limit no run of tags, and those take these bytes.
    assert!(item.is_some() || input.iter().any(|byte| (0xc0..=0xdb).contains(byte)));
    let Some(theirs) = theirs else { return };
    // Such a key has a private meaning to `serde_json`.
    if String::from_utf8_lossy(&text).contains("serde_json") {
        return;
    }
    // A repeated key may hide a number that no double holds.
    let Ok(ours) = serde_json::from_slice::<Value>(&text) else { return };
    assert_eq!(ours, theirs);
    for cbor in [recode::<Cbor, Cbor>(input), recode::<Text, Cbor>(&text)] {
        let cbor = cbor.unwrap();
        assert_eq!(read_cbor(&cbor).as_ref().and_then(of_cbor).as_ref(), Some(&theirs));
        assert_eq!(recode::<Cbor, Text>(&cbor).unwrap(), text);
    }
});
