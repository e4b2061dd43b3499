//! Avro values as `apache-avro` sees them.

use apache_avro::Schema;
use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::types::Value as Avro;
use serde_json::Value;

use crate::LIMITS;
use crate::json::of_double;

/// Takes one value from the front of `bytes`.
pub fn read(schema: &Schema, bytes: &mut &[u8]) -> Result<Avro, apache_avro::Error> {
    // Its values take far more room than their JSON.
    apache_avro::util::max_allocation_bytes(256 * LIMITS.max_message_bytes);
    apache_avro::util::max_decode_recursion_depth(3 * LIMITS.max_depth);
    GenericDatumReader::builder(schema).build()?.read_value(bytes)
}

/// Asserts that `text` is this value's JSON, with the default options. Logical types are not compared.
#[track_caller]
pub fn assert_is(text: &[u8], value: &Avro) {
    let json = serde_json::from_slice(text).unwrap();
    assert!(is(&json, value), "{json} is not {value:?}");
}

fn is(json: &Value, value: &Avro) -> bool {
    let has = |key: &String, value| json.get(key).is_some_and(|json| is(json, value));
    let members = json.as_object().map(|members| members.len());
    match value {
        Avro::Null => json.is_null(),
        Avro::Boolean(value) => json == value,
        Avro::Int(value) => json == value,
        Avro::Long(value) => json == value,
        // Two shortest texts may lie equally near, so a float is compared as a float.
        Avro::Float(value) if value.is_finite() => json.to_string().parse() == Ok(*value),
        Avro::Float(value) => *json == of_double((*value).into()),
        Avro::Double(value) => *json == of_double(*value),
        Avro::String(text) | Avro::Enum(_, text) => json == text,
        Avro::Bytes(bytes) | Avro::Fixed(_, bytes) => {
            json.as_str().is_some_and(|text| text.chars().eq(bytes.iter().copied().map(char::from)))
        }
        Avro::Union(_, value) => is(json, value),
        Avro::Array(values) => json.as_array().is_some_and(|items| {
            items.len() == values.len() && items.iter().zip(values).all(|(json, value)| is(json, value))
        }),
        Avro::Map(all) => members == Some(all.len()) && all.iter().all(|(key, value)| has(key, value)),
        Avro::Record(all) => members == Some(all.len()) && all.iter().all(|(key, value)| has(key, value)),
        _ => true,
    }
}
