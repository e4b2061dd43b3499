//! Defaults, which a schema writes in the specification's notation whatever a converter's options.

use serde_json::Value;

use super::{Field, Kind, NodeId, Problem, Schema};
use crate::avro::wire::{write_bytes, write_long};
use crate::{Error, Result};

/// A default may draw on the defaults of its own fields, and so be endless or immense.
const DEEPEST: usize = 200;
const MOST_WORK: usize = 1 << 20;

impl Schema {
    /// Appends the Avro bytes of a default of this type.
    pub fn encode_default(&self, node: NodeId, default: &Value, out: &mut Vec<u8>) -> Result<()> {
        DefaultEncoder { schema: self, out, work_left: MOST_WORK }.value(node, default, 0)
    }

    /// The Avro bytes of a field that JSON leaves out: its default, else null. None if it is required.
    pub fn encode_absent(&self, field: &Field) -> Option<Vec<u8>> {
        let mut out = Vec::new();
        let default = field.default.as_ref().unwrap_or(&Value::Null);
        self.encode_default(field.node, default, &mut out).ok().map(|()| out)
    }

    pub(super) fn drop_unfit_defaults(&mut self) -> Vec<Problem> {
        let mut unfit = Vec::new();
        for (id, node) in self.nodes() {
            let Kind::Record { fields, .. } = &node.kind else { continue };
            for (index, field) in fields.iter().enumerate() {
                let Some(default) = &field.default else { continue };
                if let Err(error) = self.encode_default(field.node, default, &mut Vec::new()) {
                    let message = format!("the default of `{}` does not fit its type: {error}", field.name);
                    unfit.push((id, index, Problem { place: field.place.child("default"), message }));
                }
            }
        }
        for (id, index, _) in &unfit {
            if let Kind::Record { fields, .. } = &mut self.nodes[id.0].kind {
                fields[*index].default = None;
            }
        }
        unfit.into_iter().map(|(_, _, problem)| problem).collect()
    }
}

struct DefaultEncoder<'a> {
    schema: &'a Schema,
    out: &'a mut Vec<u8>,
    /// Values and bytes of text, those of branches tried in vain included.
    work_left: usize,
}

impl DefaultEncoder<'_> {
    fn spend(&mut self, work: usize) -> Result<()> {
        self.work_left = self.work_left.saturating_sub(work);
        if self.work_left == 0 { Err(Error::new("it is too large, or holds itself")) } else { Ok(()) }
    }

    fn value(&mut self, node: NodeId, value: &Value, depth: usize) -> Result<()> {
        self.spend(if depth > DEEPEST { MOST_WORK } else { 1 + value.as_str().map_or(0, str::len) })?;
        let kind = &self.schema[node].kind;
        match (kind, value) {
            (Kind::Array(items), Value::Array(values)) => {
                self.block(values.len());
                for (index, value) in values.iter().enumerate() {
                    self.value(*items, value, depth + 1).map_err(|error| error.at_index(index))?;
                }
                self.out.push(0);
            }
            (Kind::Map(values), Value::Object(entries)) => {
                self.block(entries.len());
                for (key, value) in entries {
                    self.spend(key.len())?;
                    write_bytes(self.out, key.as_bytes());
                    self.value(*values, value, depth + 1).map_err(|error| error.in_field(key))?;
                }
                self.out.push(0);
            }
            (Kind::Record { fields, .. }, Value::Object(entries)) => {
                for field in fields {
                    let value = entries.get(&field.name).or(field.default.as_ref());
                    let value = value.ok_or_else(|| Error::new("this field is missing"));
                    value
                        .and_then(|value| self.value(field.node, value, depth + 1))
                        .map_err(|error| error.in_field(&field.name))?;
                }
            }
            (Kind::Union(branches), _) => return self.first_branch(branches, value, depth),
            _ => scalar(kind, value, self.out)
                .ok_or_else(|| Error::new(format!("expected `{}`", kind.name())))?,
        }
        Ok(())
    }

    fn block(&mut self, count: usize) {
        if count > 0 {
            write_long(self.out, count as i64);
        }
    }

    fn first_branch(&mut self, branches: &[NodeId], value: &Value, depth: usize) -> Result<()> {
        let start = self.out.len();
        for (index, &branch) in branches.iter().enumerate() {
            write_long(self.out, index as i64);
            if self.value(branch, value, depth + 1).is_ok() {
                return Ok(());
            }
            self.spend(0)?;
            self.out.truncate(start);
        }
        Err(Error::new("no branch of the union holds it"))
    }
}

fn scalar(kind: &Kind, value: &Value, out: &mut Vec<u8>) -> Option<()> {
    let code_points = || value.as_str()?.chars().map(|c| u8::try_from(c).ok()).collect::<Option<Vec<_>>>();
    let float = || match value.as_str() {
        Some(name @ ("NaN" | "Infinity" | "-Infinity")) => name.parse().ok(),
        _ => value.as_f64(),
    };
    match kind {
        Kind::Null => value.as_null()?,
        Kind::Boolean => out.push(value.as_bool()?.into()),
        Kind::Int => write_long(out, i32::try_from(value.as_i64()?).ok()?.into()),
        Kind::Long => write_long(out, value.as_i64()?),
        Kind::Float => {
            let wide = float().filter(|&wide| (wide as f32).is_finite() == wide.is_finite())?;
            out.extend((wide as f32).to_le_bytes());
        }
        Kind::Double => out.extend(float()?.to_le_bytes()),
        Kind::String => write_bytes(out, value.as_str()?.as_bytes()),
        Kind::Bytes => write_bytes(out, &code_points()?),
        Kind::Fixed { size, .. } => out.extend(code_points().filter(|bytes| bytes.len() == *size)?),
        Kind::Enum { symbols, .. } => {
            write_long(out, symbols.iter().position(|symbol| value == symbol)? as i64)
        }
        Kind::Array(_) | Kind::Map(_) | Kind::Union(_) | Kind::Record { .. } => return None,
    }
    Some(())
}
