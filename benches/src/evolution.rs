//! Registered Avro to JSON, where the writer had another version of the schema.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use gateway_bench_peers as peers;
use gateway_runtime::codec::ValueType;
use gateway_runtime::codec::avro::Schema;
use gateway_runtime::codec::batch::Batch;
use gateway_runtime::codec::registry::WriterSchemas;
use serde_json::{Value, json};

use crate::contender::{Contender, batches, race};
use crate::messages::{SHAPES, Shape};
use crate::{Arguments, JSON_TO_AVRO};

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

pub fn run(arguments: &Arguments) -> Result<()> {
    println!("\n| Case | Same schema | Resolved | Resolved ÷ same |\n|---|--:|--:|--:|");
    for (shape, (change, apply)) in SHAPES.iter().flat_map(|shape| CHANGES.map(|change| (shape, change))) {
        let name = format!("evolved {}, {change}", shape.name);
        if name.contains(&arguments.filter) {
            let (expected, same) = time(shape, |_| {}, arguments)?;
            let (found, resolved) = time(shape, apply, arguments)?;
            ensure!(found == expected, "{name}: the outputs differ");
            println!("| {name} | {same:.0} | {resolved:.0} | {:.1} |", resolved / same);
        }
    }
    Ok(())
}

/// The values that come out, and the time for each.
fn time(shape: &Shape, change: Change, arguments: &Arguments) -> Result<(Vec<Value>, f64)> {
    let mut schema: Value = serde_json::from_str(shape.schema)?;
    change(schema["fields"].as_array_mut().context("not a record")?);
    let input = written_with(&schema.to_string(), shape, arguments.seed)?;
    let mut ours = [Contender::ours(&format!("{}-registered", shape.name))?];
    let values =
        ours[0].outputs(&input)?.iter().map(|json| serde_json::from_slice(json)).collect::<Result<_, _>>()?;
    Ok((values, race(&mut ours, &input, arguments.passes)?[0].0))
}

fn written_with(schema: &str, shape: &Shape, seed: u64) -> Result<Vec<Batch>> {
    let mut random = Rng::with_seed(seed);
    let texts: Vec<_> =
        (0..shape.count).map(|_| (shape.message)(&mut random).to_string().into_bytes()).collect();
    let datums =
        Contender::peer(peers::apache(schema, JSON_TO_AVRO)?).outputs(&batches(&texts, ValueType::Json))?;
    let framed: Vec<_> = datums.iter().map(|datum| [&PREFIX, datum.as_slice()].concat()).collect();
    let schemas = Arc::new(WriterSchemas::default());
    schemas.insert(1, Ok(Schema::of_text(schema).context("the writer's schema is invalid")?));
    let mut input = batches(&framed, ValueType::Avro);
    input.iter_mut().for_each(|batch| batch.writer_schemas = Some(schemas.clone()));
    Ok(input)
}
