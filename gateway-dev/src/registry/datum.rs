//! Avro from JSON at run time, by Apache's library, for samples and tests.

use apache_avro::Schema;
use apache_avro::types::Value;
use apache_avro::writer::datum::GenericDatumWriter;

/// The bare datum of `json` under `schema`.
pub fn datum(schema: &str, json: &[u8]) -> anyhow::Result<Vec<u8>> {
    let schema = Schema::parse_str(schema)?;
    let value = Value::try_from(serde_json::from_slice::<serde_json::Value>(json)?)?.resolve(&schema)?;
    Ok(GenericDatumWriter::builder(&schema).build()?.write_value_to_vec(value)?)
}

/// `datum` after Confluent's prefix.
pub fn framed(id: u32, datum: &[u8]) -> Vec<u8> {
    [&[0][..], &id.to_be_bytes(), datum].concat()
}
