//! Valid Avro schemas from a fuzzer's bytes. They draw on few names, so that two often resolve.

use gateway_codec::avro::{Schema, Strictness};
use libfuzzer_sys::arbitrary::{Result, Unstructured};
use serde_json::{Value, json};

const PRIMITIVES: [&str; 8] = ["null", "boolean", "int", "long", "float", "double", "bytes", "string"];
const NAMES: [&str; 4] = ["a", "b", "c", "d"];
const DEEPEST: usize = 4;

/// One schema, as each side has parsed it.
pub struct Both {
    pub json: Value,
    pub ours: Schema,
    pub theirs: apache_avro::Schema,
}

pub fn arbitrary(input: &mut Unstructured<'_>) -> Result<Both> {
    let json = Maker { input, defined: Vec::new() }.any(0, true)?;
    let parsed = Schema::parse(std::slice::from_ref(&json), Strictness::Strict);
    let ours = parsed.schema.unwrap_or_else(|| panic!("{json}: {:?}", parsed.errors));
    Ok(Both { ours, theirs: apache_avro::Schema::parse(json.clone()).unwrap(), json })
}

struct Maker<'a, 'b> {
    input: &'a mut Unstructured<'b>,
    defined: Vec<String>,
}

impl Maker<'_, '_> {
    fn any(&mut self, depth: usize, may_be_union: bool) -> Result<Value> {
        Ok(match self.input.choose_index(if depth < DEEPEST { 16 } else { 10 })? {
            index @ ..8 => PRIMITIVES[index].into(),
            8 => self.named("fixed", |maker, it| {
                maker.input.choose_index(40).map(|size| it["size"] = size.into())
            })?,
            9 => self.named("enum", Self::symbols)?,
            10 => json!({"type": "array", "items": self.any(depth + 1, true)?}),
            11 => json!({"type": "map", "values": self.any(depth + 1, true)?}),
            12 if may_be_union => self.union(depth)?,
            _ => self.named("record", |maker, record| maker.fields(record, depth))?,
        })
    }

    /// A definition, or a reference if the name is taken.
    fn named(&mut self, kind: &str, fill: impl FnOnce(&mut Self, &mut Value) -> Result<()>) -> Result<Value> {
        let name = format!("{kind}_{}", self.input.choose(&NAMES)?);
        if self.defined.contains(&name) {
            return Ok(name.into());
        }
        let mut definition = json!({"type": kind, "name": name});
        self.defined.push(name);
        fill(self, &mut definition).map(|()| definition)
    }

    fn some_names(&mut self, least: usize) -> Result<Vec<&'static str>> {
        let mut left = NAMES.to_vec();
        let count = self.input.int_in_range(least..=NAMES.len())?;
        (0..count).map(|_| Ok(left.remove(self.input.choose_index(left.len())?))).collect()
    }

    fn symbols(&mut self, definition: &mut Value) -> Result<()> {
        let symbols = self.some_names(1)?;
        if self.input.arbitrary()? {
            definition["default"] = symbols[0].into();
        }
        definition["symbols"] = symbols.into();
        Ok(())
    }

    fn fields(&mut self, record: &mut Value, depth: usize) -> Result<()> {
        let mut fields = Vec::new();
        for name in self.some_names(0)? {
            let mut field = json!({"name": name, "type": self.any(depth + 1, true)?});
            match field["type"].as_str() {
                Some("long" | "double") => field["default"] = 300.into(),
                Some("string") => field["default"] = "default".into(),
                _ => {}
            }
            fields.push(field);
        }
        record["fields"] = fields.into();
        Ok(())
    }

    fn union(&mut self, depth: usize) -> Result<Value> {
        let name = |it: &Value| it.get("name").or(it.get("type")).unwrap_or(it).clone();
        let mut branches = Vec::new();
        for _ in 0..self.input.int_in_range(1..=4)? {
            let defined = self.defined.len();
            let branch = self.any(depth + 1, false)?;
            match branches.iter().any(|other| name(other) == name(&branch)) {
                true => self.defined.truncate(defined),
                false => branches.push(branch),
            }
        }
        Ok(branches.into())
    }
}
