//! Registered Avro to JSON, where the writer had another version of the schema.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use gateway_bench_peers::{self as peers, Peer};
use gateway_runtime::codec::ValueType;
use gateway_runtime::codec::avro::Schema;
use gateway_runtime::codec::batch::Batch;
use gateway_runtime::codec::registry::WriterSchemas;
use serde_json::{Value, json};

use crate::Arguments;
use crate::avro::{AVRO_TO_JSON, JSON_TO_AVRO, is_same};
use crate::contender::{Contender, batches, race};
use crate::messages::{SHAPES, Shape};
use crate::report::{Report, Times};

const PREFIX: [u8; 5] = [0, 0, 0, 0, 1];

type Change = fn(&mut Vec<Value>);

const CHANGES: [(&str, Change); 2] = [
    ("one more field", |fields| {
        fields.insert(fields.len() / 2, json!({"name": "extra", "type": "string", "default": "more"}))
    }),
    ("fields reversed", |fields| {
        // A named type must stay defined before its use.
        let plain =
            fields.extract_if(.., |field| !field["type"].to_string().contains("name")).collect::<Vec<_>>();
        fields.extend(plain.into_iter().rev());
    }),
];

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<()> {
    for (shape, (change, apply)) in SHAPES.iter().flat_map(|shape| CHANGES.map(|change| (shape, change))) {
        let name = format!("evolved {}, {change}", shape.name);
        if arguments.picks("untidy", &name) {
            let (same, times) = (time(shape, |_| {}, arguments)?[0].0, time(shape, apply, arguments)?);
            let remark = format!("{:.1} times its own schema", times[0].0 / same);
            report.add("untidy", &name, times, remark);
        }
    }
    Ok(())
}

/// A derived struct resolves by the fields' names, as it reads with the writer's schema.
fn time(shape: &Shape, change: Change, arguments: &Arguments) -> Result<Times> {
    let mut schema: Value = serde_json::from_str(shape.schema)?;
    change(schema["fields"].as_array_mut().context("not a record")?);
    let (schema, values) = (schema.to_string(), shape.values(arguments.seed, arguments.scale));
    let input = written_with(&schema, &values)?;
    let mut contenders = vec![Contender::ours(&format!("{}-registered", shape.name))?];
    for Peer { name, mut convert } in
        peers::derived(shape.name, &schema, AVRO_TO_JSON)?.into_iter().filter(|_| !arguments.alone)
    {
        let convert = Box::new(move |framed: &[u8], out: &mut Vec<u8>| convert(&framed[PREFIX.len()..], out));
        contenders.push(Contender::peer(Peer { name, convert }));
    }
    for contender in &mut contenders {
        for (json, value) in contender.outputs(&input)?.iter().zip(&values) {
            ensure!(is_same(&serde_json::from_slice(json)?, value), "{} differs", contender.name);
        }
    }
    race(&mut contenders, &input, arguments.passes)
}

fn written_with(schema: &str, values: &[Value]) -> Result<Vec<Batch>> {
    let texts: Vec<_> = values.iter().map(|value| value.to_string().into_bytes()).collect();
    let datums =
        Contender::peer(peers::apache(schema, JSON_TO_AVRO)?).outputs(&batches(&texts, ValueType::Json))?;
    let framed: Vec<_> = datums.iter().map(|datum| [&PREFIX, datum.as_slice()].concat()).collect();
    let schemas = Arc::new(WriterSchemas::default());
    schemas.insert(1, Ok(Schema::of_text(schema).context("the writer's schema is invalid")?));
    let mut input = batches(&framed, ValueType::Avro);
    input.iter_mut().for_each(|batch| batch.writer_schemas = Some(schemas.clone()));
    Ok(input)
}
