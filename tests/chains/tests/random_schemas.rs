//! Generated code against `apache-avro`, on generated schemas and values.

use apache_avro::Schema;
use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::schema::{NamesRef, ResolvedSchema};
use apache_avro::types::Value as Avro;
use apache_avro::writer::datum::GenericDatumWriter;
use fastrand::Rng;
use gateway_runtime::codec::ValueType;
use gateway_runtime::codec::json::Scratch;
use gateway_runtime::codec::wire::{Form, recode};
use serde_json::{Value, json};

use crate::runners;

include!(concat!(env!("OUT_DIR"), "/schemas.rs"));

/// A value, and its JSON with wrapped unions.
fn value(schema: &Schema, names: &NamesRef<'_>, random: &mut Rng) -> (Avro, Value) {
    let bytes = |random: &mut Rng, length| {
        let bytes: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
        (json!(bytes.iter().copied().map(char::from).collect::<String>()), bytes)
    };
    let text = |random: &mut Rng| (0..random.usize(..40)).map(|_| random.char(..)).collect::<String>();
    let (long, length) = (random.i64(..) >> random.u32(..64), random.usize(..4));
    match schema {
        Schema::Null => (Avro::Null, Value::Null),
        Schema::Boolean => (Avro::Boolean(long > 0), json!(long > 0)),
        Schema::Int => (Avro::Int(long as i32), json!(long as i32)),
        Schema::Long => (Avro::Long(long), json!(long)),
        Schema::Float => (Avro::Float((long % 99_999) as f32 / 100.0), json!((long % 99_999) as f64 / 100.0)),
        Schema::Double => (Avro::Double(long as f64 / 7.0), json!(long as f64 / 7.0)),
        Schema::String => Some(text(random)).map(|text| (Avro::String(text.clone()), json!(text))).unwrap(),
        Schema::Bytes => {
            Some(bytes(random, length * 30)).map(|(json, bytes)| (Avro::Bytes(bytes), json)).unwrap()
        }
        Schema::Fixed(fixed) => Some(bytes(random, fixed.size))
            .map(|(json, bytes)| (Avro::Fixed(fixed.size, bytes), json))
            .unwrap(),
        Schema::Enum(it) => {
            let index = random.usize(..it.symbols.len());
            (Avro::Enum(index as u32, it.symbols[index].clone()), json!(it.symbols[index]))
        }
        Schema::Array(array) => {
            let (avro, json): (_, Vec<_>) = (0..length).map(|_| value(&array.items, names, random)).unzip();
            (Avro::Array(avro), json.into())
        }
        Schema::Map(map) => {
            let entry = |index| (format!("{index}{}", text(random)), value(&map.types, names, random));
            let (avro, json) =
                (0..length).map(entry).map(|(key, (avro, json))| ((key.clone(), avro), (key, json))).unzip();
            (Avro::Map(avro), Value::Object(json))
        }
        Schema::Record(record) => {
            let fields =
                record.fields.iter().map(|field| (field.name.clone(), value(&field.schema, names, random)));
            let (avro, mut json): (_, Vec<_>) =
                fields.map(|(name, (avro, json))| ((name.clone(), avro), (name, json))).unzip();
            if long > 0 {
                random.shuffle(&mut json);
            }
            (Avro::Record(avro), json.into_iter().collect())
        }
        Schema::Union(union) => {
            let index = random.usize(..union.variants().len());
            let branch = &union.variants()[index];
            let (avro, json) = value(branch, names, random);
            let written = serde_json::to_value(branch).unwrap();
            let name = branch.name().map_or_else(
                || written.get("type").unwrap_or(&written).as_str().unwrap().to_owned(),
                ToString::to_string,
            );
            (
                Avro::Union(index as u32, Box::new(avro)),
                if *branch == Schema::Null { json } else { json!({name: json}) },
            )
        }
        Schema::Ref { name } => value(names[name], names, random),
        other => panic!("no value is made for {other:?}"),
    }
}

#[test]
fn both_directions_and_the_structs_agree_with_apache_avro() {
    let mut all = runners(&DEPLOYMENT);
    assert!(all.len() >= 3 * 20);
    for [decode, encode, through_struct] in all.as_chunks_mut().0 {
        let schema = Schema::parse_str(decode.plan.input_schema.as_ref().unwrap()).unwrap();
        let resolved = ResolvedSchema::try_from(&schema).unwrap();
        let writer = GenericDatumWriter::builder(&schema).validate(false).build().unwrap();
        let reader = GenericDatumReader::builder(&schema).build().unwrap();
        let (form, mut scratch) = (decode.plan.sink_form, Scratch::new(decode.plan.limits));
        let mut json_as = |from, to, json: &[u8]| {
            let mut out = Vec::new();
            recode(ValueType::Json, from, to, json, &mut out, &mut scratch).map(|()| out).unwrap()
        };
        let mut random = Rng::with_seed(1);
        for _ in 0..60 {
            let (avro, json) = value(&schema, resolved.get_names(), &mut random);
            let mut theirs = Vec::new();
            writer.write_value_ref(&mut theirs, &avro).unwrap();
            let decoded = json_as(form, Form::Text, &decode.result(&theirs));
            assert_eq!(serde_json::from_slice::<Value>(&decoded).unwrap(), json, "{}", decode.plan.name);
            let encoded = encode.result(&json_as(Form::Text, form, json.to_string().as_bytes()));
            for ours in [encoded, through_struct.result(&theirs)] {
                assert_eq!(
                    (ours.len(), reader.read_value(&mut ours.as_slice()).unwrap()),
                    (theirs.len(), avro.clone())
                );
            }
        }
    }
}
