//! JSON to Avro: the pieces that a generated encoder calls in its schema's order.
//!
//! Each reads one value from `reader`, and appends the bytes that Java would write.

mod record;
mod union;

pub use record::{Field, Record};
pub use union::{Branch, first_fit, scalar_branch, wrapped};

use super::leaf::{Base, Leaf, Unfit};
use super::wire::{Pending, write_long, write_run};
use crate::json::walk::in_member;
use crate::json::{Encoding, Kind, Reader, Scalar, Scratch};
use crate::{Error, Result};

/// Finds a field, a symbol or a branch by its name.
pub type IndexOf = fn(&[u8]) -> Option<usize>;

/// Encodes a whole input.
#[inline(always)]
pub fn whole<'a, E: Encoding>(
    input: &'a [u8],
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
    root: impl FnOnce(&mut E::Reader<'a>, &mut Vec<u8>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    scratch.start(out);
    let mut reader = E::Reader::new(input)?;
    root(&mut reader, out, scratch)?;
    reader.finish()
}

/// With a constant `leaf`, only its own arm is left.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn leaf<'a>(
    leaf: &Leaf,
    reader: &mut impl Reader<'a>,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<()> {
    use super::schema::Logical::{Date, LocalTimestamp, Timestamp};
    let mut ahead = *reader;
    let written = match (leaf.base, leaf.logical) {
        (Base::Boolean, _) => ahead.quick_boolean().map(|value| out.push(value.into())),
        (Base::Int, None | Some(Date)) => ahead
            .quick_integer()
            .filter(|value| i32::try_from(*value).is_ok())
            .map(|value| write_long(out, value)),
        (Base::Long, None | Some(Timestamp(_) | LocalTimestamp(_))) => {
            ahead.quick_integer().map(|value| write_long(out, value))
        }
        (Base::Float, _) => ahead.quick_float().map(|value| out.extend_from_slice(&value.to_le_bytes())),
        (Base::Double, _) => ahead.quick_double().map(|value| out.extend_from_slice(&value.to_le_bytes())),
        (Base::String, None) => ahead.quick_string().map(|text| write_run(out, text)),
        _ => None,
    };
    *reader = if written.is_some() { ahead } else { any_leaf(leaf, *reader, out, scratch)? };
    Ok(())
}

/// Takes the reader by value, so that the caller's can stay in registers.
#[inline(never)]
fn any_leaf<'a, R: Reader<'a>>(
    leaf: &Leaf,
    mut reader: R,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<R> {
    let scalar = scalar(&mut reader, leaf.name(), &mut scratch.text)?;
    leaf.encode(scalar, out).map_err(|unfit| unfit.error(leaf.name(), scalar))?;
    Ok(reader)
}

#[inline]
fn scalar<'a: 's, 's>(
    reader: &mut impl Reader<'a>,
    expected: &str,
    spare: &'s mut String,
) -> Result<Scalar<'s>> {
    if reader.kind()? == Kind::Scalar { reader.scalar(spare) } else { Err(reader.unexpected(expected)) }
}

/// `expected` names the enum and its symbols.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn symbol<'a>(
    expected: &str,
    index_of: IndexOf,
    reader: &mut impl Reader<'a>,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<()> {
    let mut ahead = *reader;
    match ahead.quick_string().and_then(|text| index_of(text.bytes())) {
        Some(found) => index(found, out),
        None => ahead = any_symbol(expected, index_of, *reader, out, scratch)?,
    }
    *reader = ahead;
    Ok(())
}

#[cold]
fn any_symbol<'a, R: Reader<'a>>(
    expected: &str,
    index_of: IndexOf,
    mut reader: R,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<R> {
    let scalar = scalar(&mut reader, expected, &mut scratch.text)?;
    index(symbol_index(index_of, scalar).map_err(|unfit| unfit.error(expected, scalar))?, out);
    Ok(reader)
}

fn symbol_index(index_of: IndexOf, scalar: Scalar<'_>) -> Result<usize, Unfit> {
    let Scalar::String(text) = scalar else { return Err(Unfit::Kind) };
    index_of(text.as_bytes()).ok_or(Unfit::Because("the string is not one of its symbols"))
}

/// Of a union's branch or an enum's symbol.
#[inline(always)]
pub fn index(index: usize, out: &mut Vec<u8>) {
    write_long(out, index as i64);
}

/// All items in one block.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn array<'a, R: Reader<'a>>(
    reader: &mut R,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
    mut item: impl FnMut(&mut R, &mut Vec<u8>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    let mut array = reader.open_array()?.ok_or_else(|| reader.unexpected("an array"))?;
    scratch.enter()?;
    let (block, mut count) = (Pending::new(out), 0);
    while reader.next_element(&mut array)? {
        item(reader, out, scratch).map_err(|error| error.at_index(count))?;
        count += 1;
    }
    close_block(block, count, out, scratch)
}

/// All entries in one block, in the input's order.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn map<'a, R: Reader<'a>>(
    reader: &mut R,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
    mut value: impl FnMut(&mut R, &mut Vec<u8>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    let mut object = reader.open_object()?.ok_or_else(|| reader.unexpected("an object"))?;
    scratch.enter()?;
    let (block, first_key) = (Pending::new(out), scratch.spans.len());
    while !reader.close_object(&object) {
        let before = (*reader, object);
        let key = reader.key(&mut object, &mut scratch.text)?;
        write_run(out, key);
        scratch.spans.push(out.len() - key.len()..out.len());
        value(reader, out, scratch).map_err(|error| in_member(error, before))?;
    }
    let count = scratch.spans.len() - first_key;
    if count > 1 {
        check_keys_differ(&mut scratch.spans[first_key..], out)?;
    }
    scratch.spans.truncate(first_key);
    close_block(block, count, out, scratch)
}

#[inline(always)]
fn close_block(block: Pending, count: usize, out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()> {
    if count > 0 {
        out.push(0);
        block.fill(count, out);
    }
    scratch.leave();
    Ok(())
}

fn check_keys_differ(keys: &mut [std::ops::Range<usize>], out: &[u8]) -> Result<()> {
    // Most maps are small, and their keys differ in length or at an end.
    let mut seen = [0_u64; 4];
    let may_repeat = keys.iter().any(|key| {
        let key = &out[key.clone()];
        let [first, last] = [key.first(), key.last()].map(|byte| usize::from(byte.copied().unwrap_or(0)));
        let mark = (key.len() * 61 + first * 19 + last) % 256;
        let was_seen = seen[mark / 64] >> (mark % 64) & 1 == 1;
        seen[mark / 64] |= 1 << (mark % 64);
        was_seen
    });
    if !may_repeat {
        return Ok(());
    }
    keys.sort_unstable_by_key(|key| (key.len(), &out[key.clone()]));
    match keys.windows(2).find(|pair| out[pair[0].clone()] == out[pair[1].clone()]) {
        Some(pair) => Err(repeated_key().in_field(&String::from_utf8_lossy(&out[pair[0].clone()]))),
        None => Ok(()),
    }
}

#[cold]
fn repeated_key() -> Error {
    Error::new("this key is repeated")
}
