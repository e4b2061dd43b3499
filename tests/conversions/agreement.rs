//! Generated code beside `apache-avro`, `serde_json` and `ciborium`, on seeded random values.

use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::writer::datum::GenericDatumWriter;
use fastrand::Rng;
use gateway_runtime::codec::Limits;
use gateway_runtime::codec::avro::{self, Schema, Strictness};
use gateway_runtime::codec::json::{Scratch, Text};
use serde_json::{Value, json};

use crate::generate::{everything, untidy};
use crate::{Service, cbor, convert, read_cbor};

const SCHEMA: &str = include_str!("deployment/everything.avsc");

/// Spaces wherever JSON allows them, and an escape for every character that is not ASCII.
fn roomy(value: &Value) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(ascii @ ..0x80) => char::from(ascii).to_string(),
        _ => format!("\\u{unit:04X}"),
    };
    let text =
        format!("\u{feff} {}\r\n", format!("{value:#}").encode_utf16().map(escape).collect::<String>());
    text.replace(",\n", " ,\r\n").replace("\": ", "\"\t: ")
}

#[test]
fn every_spelling_gives_the_bytes_that_apache_avro_writes() {
    let schema = apache_avro::Schema::parse_str(SCHEMA).unwrap();
    let writer = GenericDatumWriter::builder(&schema).build().unwrap();
    let (mut from_text, mut from_cbor) =
        (Service::new("everything-from-text"), Service::new("everything-from-cbor"));
    let mut random = Rng::with_seed(1);
    for round in 0..300 {
        let (json, avro) = everything(&mut random, 1, 2);
        let expected = Ok(&writer.write_value_to_vec(avro).unwrap()[..]);
        for json in [untidy(&mut random, &json), json] {
            assert_eq!(from_text.run(json.to_string().as_bytes()), expected, "round {round}");
            assert_eq!(from_text.run(roomy(&json).as_bytes()), expected, "round {round}");
            assert_eq!(from_cbor.run(&cbor(&json)), expected, "round {round}");
        }
    }
}

#[test]
fn what_apache_avro_writes_is_decoded_and_comes_back() {
    let schema = apache_avro::Schema::parse_str(SCHEMA).unwrap();
    let writer = GenericDatumWriter::builder(&schema).build().unwrap();
    let reader = GenericDatumReader::builder(&schema).build().unwrap();
    let ours = Schema::parse(&[serde_json::from_str(SCHEMA).unwrap()], Strictness::Strict).schema.unwrap();
    let mut random = Rng::with_seed(2);
    for _ in 0..200 {
        let (json, avro) = everything(&mut random, 90, 1);
        let datum = writer.write_value_to_vec(avro.clone()).unwrap();
        let (text, binary) =
            (convert("everything-to-text", &datum).unwrap(), convert("everything-to-cbor", &datum).unwrap());
        assert_eq!(serde_json::from_slice::<Value>(&text).unwrap(), json);
        assert_eq!(read_cbor(&binary), json);
        assert_eq!(convert("everything-from-text", &text).unwrap(), datum);
        assert_eq!(
            reader.read_value(&mut &convert("everything-from-cbor", &binary).unwrap()[..]).unwrap(),
            avro
        );

        let mut planned = Vec::new();
        avro::to_json::<Text>(
            &ours,
            Default::default(),
            &datum,
            &mut planned,
            &mut Scratch::new(Limits::default()),
        )
        .unwrap();
        assert_eq!(planned, text);
    }
}

#[test]
fn damaged_input_fails_or_gives_valid_output_and_leaves_no_trace() {
    let mut random = Rng::with_seed(3);
    let mut services = ["from-text", "from-cbor", "to-text", "to-cbor"]
        .map(|way| Service::new(&format!("everything-{way}")));
    let mut checker = Service::new("everything-to-text");
    for _ in 0..60 {
        let json = everything(&mut random, 3, 1).0;
        let json = untidy(&mut random, &json);
        let datum = convert("everything-from-cbor", cbor(&json)).unwrap();
        let inputs = [json.to_string().into_bytes(), cbor(&json), datum.clone(), datum];
        for (way, (service, input)) in services.iter_mut().zip(inputs).enumerate() {
            let sound = service.run(&input).unwrap().to_vec();
            for _ in 0..40 {
                let (mut damaged, at) = (input.clone(), random.usize(..input.len()));
                match random.u8(..3) {
                    0 => damaged.truncate(at),
                    1 => damaged[at] = random.u8(..),
                    _ => damaged.insert(at, *random.choice(b"\",:[]{}\\ue.-0 \xff").unwrap()),
                }
                let Ok(output) = service.run(&damaged) else { continue };
                assert!(way != 0 || serde_json::from_slice::<Value>(&damaged).is_ok());
                match way {
                    0 | 1 => drop(checker.run(output).unwrap()),
                    2 => drop(serde_json::from_slice::<Value>(output).unwrap()),
                    _ => drop(read_cbor(output)),
                }
            }
            assert_eq!(service.run(&input).unwrap(), sound);
        }
    }
}

fn assert_no_allocation(service: &str, inputs: &[impl AsRef<[u8]>]) {
    let mut chain = Service::new(service);
    let mut pass = || inputs.iter().for_each(|input| assert!(chain.run(input.as_ref()).is_ok(), "{service}"));
    pass();
    assert_eq!(allocation_counter::measure(pass).count_total, 0, "{service}");
}

#[test]
fn a_warm_chain_allocates_nothing() {
    let mut random = Rng::with_seed(4);
    let values: Vec<_> = (0..40).map(|_| everything(&mut random, 20, 2).0).collect();
    let values: Vec<_> = values.into_iter().flat_map(|json| [untidy(&mut random, &json), json]).collect();
    let (texts, binaries): (Vec<_>, Vec<_>) = values.iter().map(|json| (roomy(json), cbor(json))).unzip();
    let data: Vec<_> = texts.iter().map(|text| convert("everything-from-text", text).unwrap()).collect();
    assert_no_allocation("everything-from-text", &texts);
    assert_no_allocation("everything-from-cbor", &binaries);
    assert_no_allocation("everything-to-text", &data);
    assert_no_allocation("everything-to-cbor", &data);

    let logical =
        r#"{"price": 1.5, "huge": "1e20", "big": 1.50, "date": "2024-02-29", "at": "2024-02-29T00:00:00Z"}"#;
    assert_no_allocation("logical-from-text", &[logical]);
    assert_no_allocation("logical-iso-to-text", &[convert("logical-from-text", logical).unwrap()]);
}

#[test]
fn trying_the_branches_of_a_union_allocates_nothing() {
    let shapes = [
        r#"{"number": 0.1234567891, "shape": {"width": 1, "height": 2}}"#,
        r#"{"shape": {"radius": "big"}}"#,
    ];
    assert_no_allocation("unions-from-text", &shapes);
    assert_no_allocation("tree-from-text", &[r#"{"next": {"next": {"right": 1}, "right": 2}, "left": 3}"#]);
}

#[test]
fn a_wide_record_is_read_in_any_order() {
    let schema = apache_avro::Schema::parse_str(include_str!("deployment/wide.avsc")).unwrap();
    let writer = GenericDatumWriter::builder(&schema).build().unwrap();
    let value = |index: usize| match index % 5 {
        3 => json!(index.to_string()),
        4 => json!([index]),
        1 | 2 if index.is_multiple_of(3) => Value::Null,
        _ => json!(index),
    };
    let mut fields: Vec<_> = (0..140).map(|index| (format!("f{index}"), value(index))).collect();
    let tidy: Value = fields.iter().cloned().collect();
    let avro = apache_avro::types::Value::try_from(tidy.clone()).unwrap().resolve(&schema).unwrap();
    let datum = writer.write_value_to_vec(avro).unwrap();
    assert_eq!(convert("wide-to-text", &datum).unwrap(), tidy.to_string().as_bytes());

    let (mut encoder, mut random) = (Service::new("wide-from-text"), Rng::with_seed(5));
    for from in [135, 128, 60, 0, 0] {
        // The second time, the order is remembered.
        let text = fields.iter().cloned().collect::<Value>().to_string();
        for _ in 0..2 {
            assert_eq!(encoder.run(text.as_bytes()).unwrap(), datum);
        }
        random.shuffle(&mut fields[from..]);
    }
}
