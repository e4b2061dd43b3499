//! The ways in which producers write one and the same value.

use std::fmt::Write;

use anyhow::Result;
use fastrand::Rng;
use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// Compact, with keys in the schema's order.
    Tidy,
    /// Keys in alphabetical order.
    Sorted,
    /// As Python writes by default: a space after `,` and `:`, and an escape for all but ASCII.
    Spaced,
    /// Null fields left out.
    Sparse,
    /// A new order of keys in every object.
    Shuffled,
}

impl Spelling {
    pub fn write(self, mut value: Value, is_cbor: bool, random: &mut Rng) -> Result<Vec<u8>> {
        self.rearrange(&mut value, random);
        let mut bytes = Vec::new();
        if is_cbor {
            gateway_bench_peers::write_cbor(&value, &mut bytes)?;
        } else if self == Self::Spaced {
            bytes = spaced(&value.to_string())?.into_bytes();
        } else {
            serde_json::to_writer(&mut bytes, &value)?;
        }
        Ok(bytes)
    }

    fn rearrange(self, value: &mut Value, random: &mut Rng) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.rearrange(item, random)),
            Value::Object(object) => {
                let mut entries: Vec<_> = std::mem::take(object).into_iter().collect();
                match self {
                    Self::Sorted => entries.sort_by(|a, b| a.0.cmp(&b.0)),
                    Self::Sparse => entries.retain(|(_, value)| !value.is_null()),
                    Self::Shuffled => random.shuffle(&mut entries),
                    Self::Tidy | Self::Spaced => {}
                }
                entries.iter_mut().for_each(|(_, value)| self.rearrange(value, random));
                object.extend(entries);
            }
            _ => {}
        }
    }
}

fn spaced(compact: &str) -> Result<String> {
    let (mut text, mut is_quoted, mut is_escaped) = (String::new(), false, false);
    for unit in compact.encode_utf16() {
        is_quoted ^= unit == u16::from(b'"') && !is_escaped;
        is_escaped = unit == u16::from(b'\\') && !is_escaped;
        match u8::try_from(unit) {
            Ok(sign @ (b',' | b':')) if !is_quoted => write!(text, "{} ", char::from(sign))?,
            Ok(ascii @ ..0x80) => text.push(ascii.into()),
            _ => write!(text, "\\u{unit:04x}")?,
        }
    }
    Ok(text)
}
