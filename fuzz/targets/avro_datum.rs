//! The run-time Avro decoder against `apache-avro`, on any schema.

#![no_main]

use gateway_codec::avro::{self, Options};
use gateway_codec::json::{Scratch, Text};
use gateway_fuzz::{LIMITS, apache, is_over_limit, output, schemas};
use libfuzzer_sys::arbitrary::Unstructured;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut input = Unstructured::new(input);
    let Ok(schema) = schemas::arbitrary(&mut input) else { return };
    let bytes = input.take_rest();
    let decode = |datum: &[u8]| {
        output(|out, scratch| avro::to_json::<Text>(&schema.ours, Options::default(), datum, out, scratch))
    };
    let mut rest = bytes;
    match avro::first_length(&schema.ours, bytes, &mut Scratch::new(LIMITS)) {
        Ok(length) => match decode(&bytes[..length]) {
            Ok(text) => {
                apache::assert_is(&text, &apache::read(&schema.theirs, &mut rest).unwrap());
                assert_eq!(rest, &bytes[length..]);
            }
            Err(error) => assert!(is_over_limit(&error), "{error}"),
        },
        // `apache-avro` drops the bits of a number beyond 64.
        Err(error) if is_over_limit(&error) || error.reason().contains("more than 64 bits") => {}
        Err(error) => assert!(apache::read(&schema.theirs, &mut rest).is_err(), "{}: {error}", schema.json),
    }
});
