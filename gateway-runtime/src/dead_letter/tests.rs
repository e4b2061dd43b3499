use gateway_codec::batch::Batch;
use gateway_codec::chain::{Fault, Stage};
use gateway_codec::message::{Headers, Message, Position};
use gateway_codec::rows::Element;
use gateway_codec::{Error, ValueType};

use super::{Casualty, Letter};
use crate::testing::plan;

/// Users have files like this one. It never changes; a new version gets a new fixture.
const VERSION_1: &str = include_str!("../../fixtures/dead-letters-1.jsonl");

fn originals() -> Batch {
    let mut headers = Vec::new();
    let given: [(&[u8], Option<&[u8]>); 5] =
        [(b"h", Some(b"1")), (b"h", Some(b"2")), (b"n", None), (b"e", Some(b"")), (b"\xff", Some(b"\0"))];
    given.into_iter().for_each(|(name, value)| Headers::pack(&mut headers, name, value));
    let mut batch = Batch::default();
    batch.push(&Message {
        topic: "orders/é",
        key: Some(b"k"),
        key_type: ValueType::String,
        headers: Headers::from_packed(&headers),
        value: Some(b"\xa1\x61a\x01"),
        value_type: ValueType::Json,
        position: Position { partition: Some(3), offset: Some(7), timestamp: Some(1000), row: None },
        writer_schemas: None,
    });
    batch.push(&Message {
        topic: "t",
        value: Some(b"whole"),
        value_type: ValueType::String,
        ..Message::default()
    });
    batch.push(&Message { topic: "t", value_type: ValueType::Long, ..Message::default() });
    batch
}

#[test]
fn version_1_reads_back_into_the_original_messages() {
    let letters: Vec<_> = VERSION_1.lines().map(|line| Letter::parse(line).unwrap()).collect();
    assert_eq!(letters[0].message(&mut Vec::new()), originals().get(0));
    assert_eq!(letters[1].message(&mut Vec::new()).value, Some(&b"{\"b\": 2}"[..]));
    assert_eq!(letters[1].element.as_ref().map(|at| (at.index, at.next_converter)), Some((4, 1)));
    assert_eq!(letters[2].message(&mut Vec::new()), originals().get(2));
}

#[test]
fn letters_are_written_as_in_the_fixture() {
    let error = Error::new("expected an int").in_field("quantity").at_index(1).in_field("items");
    let unfit = Fault { stage: Stage::Converter(0), error };
    let refused = Fault { stage: Stage::Sink, error: Error::new("refused") };
    let element = Element { index: 4, next_converter: 1, json: b"{\"b\": 2}", is_cbor: false };
    let casualty = |message, element, fault| Casualty { message, element, fault, truncated: false };
    let casualties = [
        casualty(0, None, Some(&unfit)),
        casualty(1, Some(element), Some(&refused)),
        casualty(2, None, None),
    ];
    let lines = Letter::lines(&Letter::of_casualties(&plan(), &originals(), &casualties));
    let lines = String::from_utf8(lines).unwrap();
    let time = Letter::parse(lines.lines().next().unwrap()).unwrap().time;
    assert_eq!(lines.replace(&time, "2026-01-02T03:04:05.678Z"), VERSION_1);
}

#[test]
fn a_later_version_is_named() {
    assert!(Letter::parse(r#"{"version":2}"#).unwrap_err().to_string().contains("version 2"));
}

#[test]
#[cfg(feature = "kafka")]
fn a_record_of_version_1_is_written_and_read_as_in_the_fixture() {
    let stored = include_str!("../../fixtures/dead-letter-headers-1.txt").lines();
    let stored: Vec<_> = stored
        .filter_map(|line| line.split_once('='))
        .map(|(name, text)| (name.into(), text.into()))
        .collect();
    assert_eq!(Letter::parse(VERSION_1.lines().next().unwrap()).unwrap().to_headers(), stored);
    let (mut packed, originals) = (Vec::new(), originals());
    stored.iter().for_each(|(name, text)| Headers::pack(&mut packed, name.as_bytes(), Some(text.as_bytes())));
    let line = |service| {
        Letter::line_of_record(service, Some(b"k"), originals.get(0).value, Headers::from_packed(&packed))
    };
    assert_eq!(Letter::parse(&line("orders").unwrap()).unwrap().message(&mut Vec::new()), originals.get(0));
    assert_eq!(line("another"), None);
}
