//! The converters other than Avro's, on tables of the flat shape.

use anyhow::{Context, Result, ensure};
use gateway_bench_peers as peers;
use gateway_runtime::codec::ValueType;
use serde_json::{Map, Value};

use crate::Arguments;
use crate::contender::{Contender, batches, race};
use crate::messages::SHAPES;
use crate::report::Report;

type Row = Map<String, Value>;
type Spell = fn(&[Row]) -> Result<Vec<u8>>;

const ROWS_IN_ALL: usize = 8000;
/// A service, its input's type and spelling, and whether the order of keys can matter to it.
const TABLES: [(&str, ValueType, Spell, bool); 8] = [
    ("csv-to-json", ValueType::String, csv, false),
    ("csv-rows-to-avro", ValueType::String, csv, true),
    ("json-to-csv", ValueType::Json, json, true),
    ("xml-to-json", ValueType::String, xml, false),
    ("cbor-to-string", ValueType::Json, cbor, false),
    ("string-to-cbor", ValueType::String, json, false),
    ("split", ValueType::Json, json, false),
    ("custom", ValueType::Json, json, false),
];

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<()> {
    let values = SHAPES[0].values(arguments.seed, arguments.scale);
    let rows: Vec<Row> =
        values.iter().take(ROWS_IN_ALL * arguments.scale).filter_map(Value::as_object).cloned().collect();
    let reversed: Vec<Row> = rows.iter().map(|row| row.clone().into_iter().rev().collect()).collect();
    for (service, value_type, spell, minds_order) in TABLES {
        let other_order = minds_order.then_some(("1000 rows, reversed", 1000, &reversed));
        for (size, length, rows) in
            [("1 row", 1, &rows), ("1000 rows", 1000, &rows)].into_iter().chain(other_order)
        {
            let messages = rows.chunks(length).map(spell).collect::<Result<Vec<_>>>()?;
            compare(service, size, value_type, &messages, arguments, report).context(service)?;
        }
    }
    for (service, field) in [("string-to-double", "bid"), ("string-to-long", "sequence")] {
        let messages: Vec<_> = rows.iter().map(|row| row[field].to_string().into_bytes()).collect();
        compare(service, "and back", ValueType::String, &messages, arguments, report).context(service)?;
    }
    Ok(())
}

fn compare(
    service: &str,
    variant: &str,
    value_type: ValueType,
    messages: &[Vec<u8>],
    arguments: &Arguments,
    report: &mut Report,
) -> Result<()> {
    let name = format!("{service}, {variant}");
    let suite =
        if ["csv", "xml", "cbor"].iter().any(|format| service.contains(format)) { "text" } else { "steps" };
    if !arguments.picks(suite, &name) {
        return Ok(());
    }
    let input = batches(messages, value_type);
    let mut contenders =
        [Contender::ours(service)?, Contender::peer(peers::text::of(service, SHAPES[0].schema)?)];
    ensure!(
        contenders[0].outputs(&input)?.concat() == contenders[1].outputs(&input)?.concat(),
        "the outputs differ"
    );
    let times = race(&mut contenders[..if arguments.alone { 1 } else { 2 }], &input, arguments.passes)?;
    let bytes = messages.iter().map(Vec::len).sum::<usize>() / messages.len();
    report.add(suite, &name, times, format!("{bytes} B"));
    Ok(())
}

fn json(rows: &[Row]) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(rows)?)
}

fn cbor(rows: &[Row]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    peers::write_cbor(&serde_json::to_value(rows)?, &mut bytes)?;
    Ok(bytes)
}

fn bare(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn csv(rows: &[Row]) -> Result<Vec<u8>> {
    let lines = rows.iter().map(|row| row.values().map(bare).collect::<Vec<_>>());
    let header = rows[0].keys().cloned().collect();
    Ok(std::iter::once(header)
        .chain(lines)
        .map(|cells: Vec<String>| cells.join(",") + "\n")
        .collect::<String>()
        .into_bytes())
}

fn xml(rows: &[Row]) -> Result<Vec<u8>> {
    let element = |(name, value): (&String, &Value)| format!("<{name}>{}</{name}>", bare(value));
    let ticks: String = rows
        .iter()
        .map(|row| format!("<tick>{}</tick>", row.iter().map(element).collect::<String>()))
        .collect();
    Ok(format!("<ticks>{ticks}</ticks>").into_bytes())
}
