use serde_json::{Value, json};

use super::*;
use crate::Limits;

fn convert<From: Encoding, To: Writer>(input: &[u8]) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    transcode::<From, To>(input, &mut out, &mut Scratch::new(Limits::default())).map(|()| out)
}

fn cbor_as_text(hex: &str) -> Result<String> {
    let bytes: Vec<u8> =
        (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
    convert::<Cbor, Text>(&bytes).map(|text| String::from_utf8(text).unwrap())
}

fn random_text(random: &mut fastrand::Rng) -> String {
    let alphabet = if random.bool() { "abc" } else { "a\"\\/\n\t\u{1}\u{7f}é€😀" };
    (0..random.usize(..70)).map(|_| random.choice(alphabet.chars().collect::<Vec<_>>()).unwrap()).collect()
}

fn random_value(random: &mut fastrand::Rng, depth: u32) -> Value {
    match random.u8(..if depth > 3 { 6 } else { 8 }) {
        0 => json!(random.choice([None, Some(true), Some(false)])),
        1 => json!(random.i64(..) >> random.u32(..64)),
        2 => json!(random.u64(..)),
        3 => json!(f64::from_bits(random.u64(..))),
        4 => json!((random.i64(..) >> random.u32(10..64)) as f64 / 10_f64.powi(random.i32(0..9))),
        5 => json!(random_text(random)),
        6 => (0..random.usize(..5)).map(|_| random_value(random, depth + 1)).collect(),
        _ => (0..random.usize(..5)).map(|_| (random_text(random), random_value(random, depth + 1))).collect(),
    }
}

#[test]
fn both_encodings_agree_with_other_libraries() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let value = random_value(&mut random, 0);
        let mut theirs = Vec::new();
        ciborium::into_writer(&value, &mut theirs).unwrap();
        assert_eq!(convert::<Cbor, Text>(&theirs).unwrap(), value.to_string().as_bytes());
        let pretty = format!("{value:#}");
        assert_eq!(convert::<Text, Text>(pretty.as_bytes()).unwrap(), value.to_string().as_bytes());
        let ours = convert::<Text, Cbor>(pretty.as_bytes()).unwrap();
        assert_eq!(ciborium::from_reader::<Value, _>(ours.as_slice()).unwrap(), value);
    }
}

#[test]
fn damaged_input_is_judged_as_serde_json_judges_it() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..20_000 {
        let text = random_value(&mut random, 2).to_string().into_bytes();
        let cbor = convert::<Text, Cbor>(&text).unwrap();
        let [text, cbor] = [text, cbor].map(|mut bytes| {
            let at = random.usize(..bytes.len());
            match random.u8(..3) {
                0 => bytes.truncate(at),
                1 => bytes[at] = random.u8(..),
                _ => bytes.insert(at, *random.choice(b"\",:[]{}\\ue.-0 ").unwrap()),
            }
            bytes
        });
        let is_valid = serde_json::from_slice::<Value>(&text)
            .map_or_else(|error| error.to_string().contains("out of range"), |_| true);
        assert!(
            convert::<Text, Text>(&text).is_ok() == is_valid
                || is_valid && serde_json::from_slice::<Value>(&text).is_err(),
            "{text:?}"
        );
        if let Ok(text) = convert::<Cbor, Text>(&cbor) {
            serde_json::from_slice::<serde::de::IgnoredAny>(&text).unwrap();
        }
    }
}

#[test]
fn quick_floats_are_the_nearest() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20_000 {
        let text = format!("{}.{}", random.i64(..) >> random.u32(5..64), random.u64(..) >> random.u32(5..64));
        let reader = <Text as Encoding>::Reader::new(text.as_bytes()).unwrap();
        assert_eq!(
            ({ reader }.quick_double(), { reader }.quick_float()),
            (text.parse().ok(), text.parse().ok()),
            "{text}"
        );
    }
}

#[test]
fn the_rarer_forms_of_cbor_are_read() {
    for (hex, text) in [
        ("f93e00", "1.5"),
        ("f97e00", "\"NaN\""),
        ("f7", "null"),
        ("7f61616162ff", "\"ab\""),
        ("42ff00", "\"/wA=\""),
        ("a10102", "{\"1\":2}"),
        ("c11a514b67b0", "1363896240"),
        ("d9d9f79f01ff", "[1]"),
        ("3bffffffffffffffff", "-18446744073709551616"),
        ("c249010000000000000000", "18446744073709551616"),
        ("c48221196ab3", "27315e-2"),
    ] {
        assert_eq!(cbor_as_text(hex).unwrap(), text);
    }
    for hex in [
        "",
        "ff",
        "0101",
        "61ff",
        "9b00000000ffffffff",
        "7b7fffffffffffffff",
        "a1f501",
        "bf6161ff",
        "1c",
        "c5822003",
        "f0",
    ] {
        assert!(cbor_as_text(hex).is_err(), "{hex}");
    }
}

#[test]
fn numbers_in_text_stay_as_they_are() {
    let text = b"[1.10,-0,1E400,123456789012345678901234567890]";
    assert_eq!(convert::<Text, Text>(text).unwrap(), text);
    let large = b"-123456789012345678901234567890";
    assert_eq!(convert::<Cbor, Text>(&convert::<Text, Cbor>(large).unwrap()).unwrap(), large);
    assert!(convert::<Text, Cbor>(b"1E400").is_err());
}

#[test]
fn nesting_stops_at_the_limit() {
    let nested = |levels| ["[".repeat(levels), "]".repeat(levels)].concat();
    assert!(convert::<Text, Cbor>(nested(256).as_bytes()).is_ok());
    assert!(convert::<Text, Cbor>(nested(257).as_bytes()).unwrap_err().reason().contains("maxDepth"));
    assert!(convert::<Cbor, Text>(&[0x81; 100_000]).unwrap_err().reason().contains("maxDepth"));
}

#[test]
fn a_field_gives_its_text_or_says_why_not() {
    let field = |path: &[&str]| {
        let (json, mut out) = (r#"{"x": [{}], "a": {"b": "\u00e9", "n": 1.50, "z": null}}"#, Vec::new());
        field_text::<Text>(json.as_bytes(), path, &mut out, &mut Scratch::new(Limits::default()))
            .map(|()| out)
    };
    assert_eq!(field(&["a", "b"]).unwrap(), "é".as_bytes());
    assert_eq!(field(&["a", "n"]).unwrap(), b"1.50");
    for path in [&["a", "z"][..], &["a", "y"], &["a"], &["a", "b", "c"]] {
        assert_eq!(field(path).unwrap_err().path(), path.join("."));
    }
}

#[test]
fn a_number_halfway_between_two_floats_takes_the_even_one() {
    for text in [
        "9007199254740993",
        "9007199254740995",
        "9007199254740993.001",
        "16777217",
        "16777217.0000000001",
        "0.00000000000",
    ] {
        let reader = <Text as Encoding>::Reader::new(text.as_bytes()).unwrap();
        assert_eq!(
            ({ reader }.quick_double(), { reader }.quick_float()),
            (text.parse().ok(), text.parse().ok())
        );
    }
}

#[test]
fn a_float_keeps_its_shortest_digits_in_both_encodings() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..50_000 {
        let short = (random.i32(..) >> random.u32(..32)) as f32 / 10_f32.powi(random.i32(0..7));
        for value in [short, short.next_up()] {
            let (mut text, mut cbor) = (Vec::new(), Vec::new());
            Text::float(value, &mut text);
            Cbor::float(value, &mut cbor);
            let shortest = serde_json::to_string(&value).unwrap();
            assert_eq!(text, shortest.as_bytes());
            assert_eq!(cbor[1..], shortest.parse::<f64>().unwrap().to_be_bytes());
        }
    }
}

#[test]
fn the_longest_integer_comes_back_from_cbor() {
    let digits = "9".repeat(decimal::MOST_DIGITS).into_bytes();
    assert_eq!(convert::<Cbor, Text>(&convert::<Text, Cbor>(&digits).unwrap()).unwrap(), digits);
    assert!(cbor_as_text(&format!("c25906a6{}", "ff".repeat(0x6a6))).is_err());
}
