//! The benchmark's conversions on other libraries, with every buffer used again where they allow it.

mod foreign;
mod shapes;
pub mod text;

use anyhow::{Result, bail};
use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::writer::datum::GenericDatumWriter;
use serde::Serialize;
use serde_avro_fast::ser::SerializerConfig;
use serde_avro_fast::{Schema, from_datum_slice, to_datum};
use serde_json::Value;

use shapes::Shape;

/// Appends one converted message.
pub type Convert = Box<dyn FnMut(&[u8], &mut Vec<u8>) -> Result<()>>;

pub struct Peer {
    pub name: &'static str,
    pub convert: Convert,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Job {
    pub is_cbor: bool,
    pub is_to_avro: bool,
}

/// Derived structs on `serde_avro_fast`, with each library for the job's encoding.
pub fn derived(shape: &str, schema: &str, job: Job) -> Result<Vec<Peer>> {
    let schema = Box::leak(Box::new(schema.parse()?));
    Ok(match shape {
        "flat" => libraries::<shapes::Flat<'_>>(schema, job),
        "nested" => libraries::<shapes::Nested<'_>>(schema, job),
        "wide" => libraries::<shapes::Wide<'_>>(schema, job),
        "trip" => libraries::<foreign::Trip<'_>>(schema, job),
        "change" => libraries::<foreign::Change<'_>>(schema, job),
        "edit" => libraries::<foreign::Edit<'_>>(schema, job),
        _ => bail!("no structs for `{shape}`"),
    })
}

fn peer(name: &'static str, convert: impl FnMut(&[u8], &mut Vec<u8>) -> Result<()> + 'static) -> Peer {
    Peer { name, convert: Box::new(convert) }
}

/// `apache-avro`, through its `Value` and `serde_json`'s.
pub fn apache(schema: &str, job: Job) -> Result<Peer> {
    let schema = &*Box::leak(Box::new(apache_avro::Schema::parse_str(schema)?));
    let writer = GenericDatumWriter::builder(schema).validate(false).build()?;
    let reader = GenericDatumReader::builder(schema).build()?;
    Ok(peer("rust-apache-avro", move |mut input, out| {
        if job.is_to_avro {
            let json: Value =
                if job.is_cbor { cbor4ii::serde::from_slice(input)? } else { serde_json::from_slice(input)? };
            writer.write_value_ref(out, &apache_avro::types::Value::try_from(json)?.resolve(schema)?)?;
            return Ok(());
        }
        let json = Value::try_from(reader.read_value(&mut input)?)?;
        if job.is_cbor { write_cbor(&json, out) } else { Ok(serde_json::to_writer(out, &json)?) }
    }))
}

/// With every double in full, as Diffusion's JavaScript client writes it and as all peers can read it.
pub fn write_cbor(value: &Value, out: &mut Vec<u8>) -> Result<()> {
    Ok(value.serialize(minicbor_serde::Serializer::new(out).serialize_unit_as_null(true))?)
}

fn write_cbor4ii(value: &impl Serialize, out: &mut Vec<u8>) -> Result<()> {
    let writer = cbor4ii::core::utils::BufWriter::new(std::mem::take(out));
    let mut serializer = cbor4ii::serde::Serializer::new(writer);
    value.serialize(&mut serializer)?;
    *out = serializer.into_inner().into_inner();
    Ok(())
}

/// A peer that reads a struct with `read`, and writes it as Avro.
fn encoder<S: Shape>(
    name: &'static str,
    schema: &'static Schema,
    mut read: impl for<'a> FnMut(&'a [u8], &'a mut Vec<u8>) -> Result<S::Borrowed<'a>> + 'static,
) -> Peer {
    let (mut config, mut copy) = (SerializerConfig::new(schema), Vec::new());
    peer(name, move |input, out| {
        to_datum(&read(input, &mut copy)?, out, &mut config)?;
        Ok(())
    })
}

/// A peer that reads a struct from Avro, and writes it with `write`.
fn decoder<S: Shape>(
    name: &'static str,
    schema: &'static Schema,
    write: impl Fn(&S::Borrowed<'_>, &mut Vec<u8>) -> Result<()> + 'static,
) -> Peer {
    peer(name, move |input, out| write(&from_datum_slice(input, schema)?, out))
}

fn libraries<S: Shape>(schema: &'static Schema, job: Job) -> Vec<Peer> {
    let mut buffers = simd_json::Buffers::default();
    match (job.is_to_avro, job.is_cbor) {
        (true, false) => vec![
            encoder::<S>("rust-serde_json", schema, |input, _| Ok(serde_json::from_slice(input)?)),
            encoder::<S>("rust-sonic-rs", schema, |input, _| Ok(sonic_rs::from_slice(input)?)),
            encoder::<S>("rust-jiter", schema, |input, _| Ok(jiter::serde::from_slice(input)?)),
            encoder::<S>("rust-simd-json", schema, move |input, copy| {
                input.clone_into(copy);
                Ok(simd_json::serde::from_slice_with_buffers(copy, &mut buffers)?)
            }),
        ],
        (true, true) => vec![
            encoder::<S>("rust-minicbor", schema, |input, _| Ok(minicbor_serde::from_slice(input)?)),
            encoder::<S>("rust-cbor4ii", schema, |input, _| Ok(cbor4ii::serde::from_slice(input)?)),
        ],
        (false, false) => vec![
            decoder::<S>("rust-serde_json", schema, |value, out| Ok(serde_json::to_writer(out, value)?)),
            decoder::<S>("rust-sonic-rs", schema, |value, out| Ok(sonic_rs::to_writer(out, value)?)),
            decoder::<S>("rust-jiter", schema, |value, out| Ok(jiter::serde::write_to_vec(out, value)?)),
            decoder::<S>("rust-simd-json", schema, |value, out| Ok(simd_json::to_writer(out, value)?)),
        ],
        (false, true) => vec![
            decoder::<S>("rust-minicbor", schema, |value, out| {
                Ok(value.serialize(&mut minicbor_serde::Serializer::new(out))?)
            }),
            decoder::<S>("rust-cbor4ii", schema, |value, out| write_cbor4ii(value, out)),
        ],
    }
}
