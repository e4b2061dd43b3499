//! The Avro schema parser: what it accepts prints as the same schema, and can be used.

#![no_main]

use gateway_codec::avro::{self, Options, Resolution, Schema, Strictness};
use gateway_codec::json::Text;
use gateway_fuzz::json::assert_valid;
use gateway_fuzz::output;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // JSON has no NUL, so one parts the schema from a datum.
    let mut parts = input.splitn(2, |byte| *byte == 0);
    let Ok(json) = serde_json::from_slice(parts.next().unwrap_or_default()) else { return };
    let (documents, datum) = ([json], parts.next().unwrap_or_default());
    let [strict, tolerant] =
        [Strictness::Strict, Strictness::Tolerant].map(|it| Schema::parse(&documents, it));
    assert_eq!(strict.schema.is_some(), strict.errors.is_empty());
    assert_eq!(tolerant.schema.is_some(), tolerant.errors.is_empty());
    assert!(strict.schema.is_none() || strict.schema == tolerant.schema);
    let Some(schema) = tolerant.schema else { return };

    schema.look_alike_branches();
    let options = Options { iso_logical_types: true, wrapped_unions: true, ..Options::default() };
    if let Ok(text) = output(|out, scratch| avro::to_json::<Text>(&schema, options, datum, out, scratch)) {
        assert_valid(&text);
    }
    output(|_, scratch| avro::first_length(&schema, datum, scratch).map(drop)).ok();
    output(|out, scratch| Resolution::new(&schema, &schema).apply(datum, out, scratch).map(drop)).ok();

    // Only a deployment's own schemas are printed.
    if strict.schema.is_some() {
        let printed = schema.to_json();
        let again = Schema::parse(std::slice::from_ref(&printed), Strictness::Strict).schema;
        assert!(again.is_some_and(|it| it.encodes_like(&schema) && it.to_json() == printed), "{printed}");
    }
});
