//! Random values of `everything.avsc`, each as JSON and as `apache-avro` holds it.

use apache_avro::types::Value as Avro;
use fastrand::Rng;
use serde_json::{Map, Value, json};

pub type Pair = (Value, Avro);

const LONG_NAME: &str = "a_name_that_is_longer_than_any_block_in_which_names_are_compared_or_copied";
const SYMBOLS: [&str; 5] = [
    "self",
    "mJ",
    "MJ",
    "a_symbol_of_more_than_thirty_two_bytes_1",
    "a_symbol_of_more_than_thirty_two_bytes_2",
];

fn text(random: &mut Rng) -> String {
    let alphabet: Vec<_> =
        ["abc", "aaaaaaaé€😀", "a\"\\/\n\u{0}\u{7f}é😀"][random.usize(..3)].chars().collect();
    let longest = if random.u8(..50) == 0 { 3000 } else { 70 };
    (0..random.usize(..longest)).map(|_| alphabet[random.usize(..alphabet.len())]).collect()
}

fn string(random: &mut Rng) -> Pair {
    let text = text(random);
    (json!(text), Avro::String(text))
}

fn long(random: &mut Rng) -> Pair {
    let value = random.i64(..) >> random.u32(..64);
    (json!(value), Avro::Long(value))
}

/// Few digits, so that `serde_json` reads back the very same double.
fn decimal(random: &mut Rng, bits: u32) -> f64 {
    (random.i64(..) >> random.u32(64 - bits..64)) as f64 / 10_f64.powi(random.i32(0..9))
}

fn bytes(random: &mut Rng, count: usize) -> (Value, Vec<u8>) {
    let bytes: Vec<_> = (0..count).map(|_| random.u8(..)).collect();
    (json!(bytes.iter().copied().map(char::from).collect::<String>()), bytes)
}

fn array(count: usize, mut item: impl FnMut() -> Pair) -> Pair {
    let (json, avro): (Vec<_>, _) = (0..count).map(|_| item()).unzip();
    (json.into(), Avro::Array(avro))
}

fn branch(index: u32, (json, avro): Pair) -> Pair {
    (json, Avro::Union(index, Box::new(avro)))
}

fn record(fields: Vec<(&str, Pair)>) -> Pair {
    let json: Map<_, _> = fields.iter().map(|(name, (json, _))| (name.to_string(), json.clone())).collect();
    (json.into(), Avro::Record(fields.into_iter().map(|(name, (_, avro))| (name.to_owned(), avro)).collect()))
}

fn map(random: &mut Rng, most: usize) -> Pair {
    let entry = |_| (text(random), if random.bool() { branch(0, string(random)) } else { branch(1, NULL) });
    let entries: std::collections::BTreeMap<_, _> = (0..most).map(entry).collect();
    let json: Map<_, _> = entries.iter().map(|(key, (json, _))| (key.clone(), json.clone())).collect();
    (json.into(), Avro::Map(entries.into_iter().map(|(key, (_, avro))| (key, avro)).collect()))
}

const NULL: Pair = (Value::Null, Avro::Null);

/// With one entry in a map at most, `apache-avro` writes the same bytes every time.
pub fn everything(random: &mut Rng, most_entries: usize, depth: usize) -> Pair {
    let (flag, int, symbol) =
        (random.bool(), random.i32(..) >> random.u32(..32), random.usize(..SYMBOLS.len()));
    let (float, double) = (decimal(random, 20), decimal(random, 48));
    let (count, entries) = (random.usize(..80), random.usize(..=most_entries));
    let (blob, fixed) = (bytes(random, count), bytes(random, 3));
    let choice = match random.u32(..5) {
        0 => branch(0, NULL),
        1 => branch(1, (json!(flag), Avro::Boolean(flag))),
        2 => branch(2, long(random)),
        3 => branch(3, string(random)),
        _ => branch(4, array(count, || record(Vec::new()))),
    };
    let (children, has_next) = (random.usize(..=depth), random.usize(..=depth) > 0);
    let longs = if random.u8(..50) == 0 { 2000 } else { count };
    let inner = |random: &mut Rng| everything(random, most_entries, depth - 1);
    record(vec![
        ("nothing", NULL),
        ("self", (json!(flag), Avro::Boolean(flag))),
        ("type", (json!(int), Avro::Int(int))),
        ("Type", long(random)),
        ("float", (json!(float), Avro::Float(float as f32))),
        ("double", (json!(double), Avro::Double(double))),
        ("string", string(random)),
        ("bytes", (blob.0, Avro::Bytes(blob.1))),
        ("fixed", (fixed.0, Avro::Fixed(3, fixed.1))),
        ("unit", (json!(SYMBOLS[symbol]), Avro::Enum(symbol as u32, SYMBOLS[symbol].to_owned()))),
        (LONG_NAME, array(longs, || long(random))),
        ("map", map(random, entries)),
        ("empty", record(Vec::new())),
        ("choice", choice),
        ("children", array(children, || inner(random))),
        ("next", if has_next { branch(1, inner(random)) } else { branch(0, NULL) }),
    ])
}

/// Shuffles the keys of every record, and leaves out some of its nulls.
pub fn untidy(random: &mut Rng, value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| untidy(random, item)).collect(),
        Value::Object(fields) if fields.contains_key(LONG_NAME) => {
            let mut kept: Vec<_> =
                fields.iter().filter(|(_, value)| !value.is_null() || random.bool()).collect();
            let from = random.usize(..kept.len());
            random.shuffle(&mut kept[from..]);
            kept.into_iter().map(|(name, value)| (name.clone(), untidy(random, value))).collect()
        }
        other => other.clone(),
    }
}
