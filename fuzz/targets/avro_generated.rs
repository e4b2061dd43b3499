//! Generated encoders and decoders, against each other, the run-time decoder and `apache-avro`.

#![no_main]

use std::cell::RefCell;
use std::sync::LazyLock;

use gateway_codec::avro::{self, Options, Schema};
use gateway_codec::batch::Batch;
use gateway_codec::chain::Chain;
use gateway_codec::json::{Cbor, Text};
use gateway_codec::message::Message;
use gateway_codec::rows::Rows;
use gateway_codec::{Result, ValueType};
use gateway_fuzz::json::{assert_valid, recode};
use gateway_fuzz::{LIMITS, apache, is_over_limit, output};

gateway_macros::deployment!("deployment");

const SCHEMA: &str = include_str!("../deployment/rich.avsc");
static OURS: LazyLock<Schema> = LazyLock::new(|| Schema::of_text(SCHEMA).unwrap());
/// Without the logical types, on which `apache-avro` has limits of its own.
static THEIRS: LazyLock<apache_avro::Schema> =
    LazyLock::new(|| apache_avro::Schema::parse_str(&SCHEMA.replace("logicalType", "note")).unwrap());

thread_local! {
    /// Kept, as a lane keeps them, so that one message can spoil the next.
    static CHAINS: RefCell<Vec<Box<dyn Chain>>> =
        RefCell::new(DEPLOYMENT.chains.iter().map(|new| new(LIMITS, &[])).collect());
}

#[derive(Clone, Copy)]
enum Service {
    FromText,
    FromCbor,
    ToText,
    ToCbor,
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(datum) = run(Service::FromText, input) {
        assert_valid(&recode::<Text, Text>(input).unwrap());
        check_encoded(&datum);
    }
    // Text is the easier to mutate, so it feeds the CBOR encoder too.
    for cbor in [input, &recode::<Text, Cbor>(input).unwrap_or_default()] {
        if let Ok(datum) = run(Service::FromCbor, cbor) {
            recode::<Cbor, Text>(cbor).unwrap();
            check_encoded(&datum);
        }
    }
    decode(input).ok();
});

fn run(service: Service, input: &[u8]) -> Result<Vec<u8>> {
    let takes_json = matches!(service, Service::FromText | Service::FromCbor);
    let value_type = if takes_json { ValueType::Json } else { ValueType::Bytes };
    let (mut batch, mut rows) = (Batch::default(), Rows::default());
    batch.push(&Message { value: Some(input), value_type, ..Message::default() });
    CHAINS.with_borrow_mut(|chains| chains[service as usize].run(&batch, &mut rows));
    match rows.failures() {
        [] => Ok(rows.get(0).value.unwrap().to_vec()),
        [failure, ..] => Err(failure.fault.error.clone()),
    }
}

/// The datum as text and as CBOR, on which both decoders agree.
fn decode(datum: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
    let (text, cbor) = (run(Service::ToText, datum), run(Service::ToCbor, datum));
    let planned = (
        output(|out, scratch| avro::to_json::<Text>(&OURS, Options::default(), datum, out, scratch)),
        output(|out, scratch| avro::to_json::<Cbor>(&OURS, Options::default(), datum, out, scratch)),
    );
    assert_eq!((text.as_ref().ok(), cbor.as_ref().ok()), (planned.0.as_ref().ok(), planned.1.as_ref().ok()));
    text.iter().for_each(|text| assert_valid(text));
    Ok((text?, cbor?))
}

/// What an encoder wrote is Avro, and its JSON says the same after another round.
fn check_encoded(datum: &[u8]) {
    let (text, cbor) = match decode(datum) {
        Ok(both) => both,
        // Defaults make a value larger and deeper.
        Err(error) => return assert!(is_over_limit(&error), "{error}"),
    };
    let mut rest = datum;
    apache::read(&THEIRS, &mut rest).unwrap();
    assert!(rest.is_empty());
    let again = run(Service::ToText, &run(Service::FromText, &text).unwrap()).unwrap();
    assert_eq!(str::from_utf8(&again), str::from_utf8(&text));
    // A double does not keep a big-decimal's scale, so the bytes may differ.
    run(Service::FromCbor, &cbor).unwrap();
}
