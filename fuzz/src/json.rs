//! JSON in both encodings, as `serde_json` and `ciborium` see it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ciborium::Value as Item;
use gateway_codec::Result;
use gateway_codec::json::{Encoding, Writer, transcode};
use serde::de::IgnoredAny;
use serde_json::Value;

pub fn recode<From: Encoding, To: Writer>(input: &[u8]) -> Result<Vec<u8>> {
    crate::output(|out, scratch| transcode::<From, To>(input, out, scratch))
}

/// Numbers of any size pass.
#[track_caller]
pub fn assert_valid(text: &[u8]) {
    let text = str::from_utf8(text).unwrap();
    assert!(serde_json::from_str::<IgnoredAny>(text).is_ok(), "{text}");
}

/// `None` unless the bytes are exactly one item.
pub fn read_cbor(mut bytes: &[u8]) -> Option<Item> {
    ciborium::from_reader(&mut bytes).ok().filter(|_| bytes.is_empty())
}

pub fn of_double(value: f64) -> Value {
    match value {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if value.is_nan() => "NaN".into(),
        _ => value.into(),
    }
}

/// `None` for a key that JSON cannot have, and for a number that `ciborium` leaves as a tag.
pub fn of_cbor(item: &Item) -> Option<Value> {
    Some(match item {
        Item::Null => Value::Null,
        Item::Bool(value) => (*value).into(),
        Item::Integer(value) => i128::from(*value).to_string().parse().ok()?,
        Item::Float(value) => of_double(*value),
        Item::Text(text) => text.as_str().into(),
        Item::Bytes(bytes) => BASE64_STANDARD.encode(bytes).into(),
        Item::Tag(2..=5, _) => return None,
        Item::Tag(_, content) => of_cbor(content)?,
        Item::Array(items) => items.iter().map(of_cbor).collect::<Option<_>>()?,
        Item::Map(members) => {
            members.iter().map(|(key, value)| Some((of_key(key)?, of_cbor(value)?))).collect::<Option<_>>()?
        }
        _ => return None,
    })
}

fn of_key(key: &Item) -> Option<String> {
    match key {
        Item::Text(text) => Some(text.clone()),
        Item::Integer(number) => i64::try_from(*number).ok().map(|number| number.to_string()),
        _ => None,
    }
}
