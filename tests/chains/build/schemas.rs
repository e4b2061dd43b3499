//! Seeded random schemas, each with services that take its values to JSON and back, and through its struct.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

const COUNT: usize = 24;
/// Names that Rust has a use for, or that differ only in case.
const NAMES: [&str; 12] =
    ["type", "Type", "self", "userId", "user_id", "_", "_1", "fn", "mJ", "MJ", "gen", "value"];
const TYPE_NAMES: [&str; 8] = ["Option", "Result", "String", "Vec", "Box", "Self", "Some", "u8"];

pub fn write(folder: &Path) {
    let (mut yaml, mut rust) = ("services:\n".to_owned(), String::new());
    for number in 0..COUNT {
        let mut maker =
            Maker { random: Rng::with_seed(number as u64), root: format!("R{number}"), named: Vec::new() };
        let schema = maker.record(maker.root.clone(), 0);
        fs::write(folder.join(format!("{number}.avsc")), schema.to_string()).unwrap();
        let encoding = ["TEXT", "CBOR"][number % 2];
        let avro = format!("{{stdin: {{valueType: AVRO, schemaFilePath: {number}.avsc}}}}");
        let services = [
            (
                "decode",
                avro.clone(),
                "{name: $Avro_to_JSON, parameters: {unions: WRAPPED}}".into(),
                format!("encoding: {encoding}"),
            ),
            (
                "encode",
                format!("{{stdin: {{valueType: JSON, encoding: {encoding}}}}}"),
                format!(
                    "{{name: $JSON_to_Avro, parameters: {{schemaFilePath: {number}.avsc, unions: WRAPPED}}}}"
                ),
                String::new(),
            ),
            ("struct", avro, format!("same{number}"), String::new()),
        ];
        for (job, from, step, to) in services {
            writeln!(yaml, "- {{serviceName: {job} {number}, from: {from}, payloadConverters: [{step}], to: {{stdout: {{{to}}}}}}}").unwrap();
        }
        writeln!(rust, "pub fn same{number}(value: schemas::R{number}) -> schemas::R{number} {{ value }}")
            .unwrap();
    }
    fs::write(folder.join("gateway.yaml"), yaml).unwrap();
    fs::write(folder.join("converters.rs"), rust).unwrap();
}

struct Maker {
    random: Rng,
    root: String,
    /// The types that are complete, and so can be named again.
    named: Vec<String>,
}

impl Maker {
    fn names(&mut self, least: usize) -> Vec<&'static str> {
        let count = self.random.usize(least..7);
        self.random.choose_multiple(NAMES, count)
    }

    fn new_name(&mut self) -> String {
        format!("n{}.{}", self.random.u32(..), self.random.choice(TYPE_NAMES).unwrap())
    }

    fn record(&mut self, name: String, depth: u32) -> Value {
        let names = self.names(if depth == 0 { 4 } else { 0 });
        let mut fields: Vec<_> =
            names.into_iter().map(|name| json!({"name": name, "type": self.any(depth + 1, true)})).collect();
        if depth == 0 && self.random.bool() {
            fields.push(json!({"name": "next", "type": ["null", self.root]}));
        }
        json!({"type": "record", "name": name, "fields": fields})
    }

    fn any(&mut self, depth: u32, may_be_union: bool) -> Value {
        let primitives = ["null", "boolean", "int", "long", "float", "double", "bytes", "string"];
        let schema = match self.random.u8(..if depth > 3 { 5 } else { 11 }) {
            0 | 1 => json!(self.random.choice(primitives)),
            2 => json!({"type": "fixed", "name": self.new_name(), "size": self.random.usize(1..5)}),
            3 => json!({"type": "enum", "name": self.new_name(), "symbols": self.names(1)}),
            4 => json!(self.random.choice(&self.named).map_or("long", String::as_str)),
            5 => json!({"type": "array", "items": self.any(depth + 1, true)}),
            6 => json!({"type": "map", "values": self.any(depth + 1, true)}),
            7..10 if may_be_union => self.union(depth),
            _ => {
                let name = self.new_name();
                self.record(name, depth)
            }
        };
        self.named.extend(schema["name"].as_str().map(str::to_owned));
        schema
    }

    fn union(&mut self, depth: u32) -> Value {
        let name = |branch: &Value| branch.get("name").or(branch.get("type")).unwrap_or(branch).clone();
        let mut branches = vec![json!("null")];
        for _ in 0..self.random.usize(1..4) {
            let known = self.named.len();
            let branch = self.any(depth + 1, false);
            if branches.iter().any(|other| name(other) == name(&branch)) {
                self.named.truncate(known);
            } else {
                branches.push(branch);
            }
        }
        let place = self.random.usize(..branches.len());
        branches[..=place].rotate_left(1);
        branches.into()
    }
}
