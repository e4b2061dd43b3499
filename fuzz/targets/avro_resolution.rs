//! Schema resolution against `apache-avro`, on any pair of schemas.

#![no_main]

use gateway_codec::avro::schema::Kind;
use gateway_codec::avro::{self, Options, Resolution, Schema};
use gateway_codec::json::{Scratch, Text};
use gateway_fuzz::{LIMITS, apache, is_over_limit, output, schemas};
use libfuzzer_sys::arbitrary::Unstructured;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut input = Unstructured::new(input);
    let (Ok(writer), Ok(reader)) = (schemas::arbitrary(&mut input), schemas::arbitrary(&mut input)) else {
        return;
    };
    let bytes = input.take_rest();
    let decode = |schema: &Schema, datum: &[u8]| {
        output(|out, scratch| avro::to_json::<Text>(schema, Options::default(), datum, out, scratch))
    };
    let resolve = |reader: &Schema| {
        output(|out, scratch| Resolution::new(&writer.ours, reader).apply(bytes, out, scratch).map(drop))
    };
    let resolved = resolve(&reader.ours);
    let Ok(length) = avro::first_length(&writer.ours, bytes, &mut Scratch::new(LIMITS)) else { return };
    let Ok(text) = decode(&writer.ours, &bytes[..length]) else { return };
    assert_eq!(decode(&writer.ours, &resolve(&writer.ours).unwrap()).unwrap(), text);

    let Ok(resolved) = resolved else { return };
    let text = match decode(&reader.ours, &resolved) {
        Ok(text) => text,
        // Bytes that become a string are checked only now.
        Err(error) => return assert!(is_over_limit(&error) || error.reason().contains("UTF-8"), "{error}"),
    };
    // `apache-avro` picks a branch by the value, where the specification goes by the writer's type.
    if !reader.ours.nodes().any(|(_, node)| matches!(node.kind, Kind::Union(_))) {
        let written = apache::read(&writer.theirs, &mut &bytes[..]).unwrap();
        apache::assert_is(&text, &written.resolve(&reader.theirs).unwrap());
    }
});
