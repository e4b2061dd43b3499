//! JSON to Avro: the pieces that a generated encoder calls in its schema's order.
//!
//! Each reads one value from `reader`, and appends the bytes that Java would write.

mod layout;
mod record;
mod trials;
mod union;

pub use record::{Field, Record};
pub use trials::{first_fit, in_field};
pub use union::{Branch, scalar_branch, wrapped};

pub(crate) use layout::Layout;
pub(crate) use trials::Trials;
use trials::within;

use std::hint::cold_path;

use super::leaf::{Base, Fit, Leaf, Unfit};
use super::schema::Logical::{Date, LocalTimestamp, Timestamp};
use super::wire::{Pending, write_count, write_long, write_run};
use crate::block::{Run, append_all};
use crate::json::walk::in_member;
use crate::json::{Encoding, Kind, Reader, Scalar, Scratch, Short};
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
    scratch.trials.reset();
    scratch.layout.reset();
    let mut reader = E::Reader::new(input)?;
    root(&mut reader, out, scratch)?;
    scratch.layout.apply(out, &mut scratch.bytes);
    reader.finish()
}

/// Lends a copy to code that is not inlined, so that the reader itself can stay in registers.
#[inline(always)]
pub fn lend<'a, R: Reader<'a>>(reader: &mut R, read: impl FnOnce(&mut R) -> Result<()>) -> Result<()> {
    let mut copy = *reader;
    read(&mut copy)?;
    reader.skip_to(copy.position());
    Ok(())
}

/// With a constant `leaf`, only its own arm is left.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn leaf<'a>(
    leaf: &Leaf,
    reader: &mut impl Reader<'a>,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<()> {
    let mut ahead = *reader;
    match (leaf.base, leaf.logical) {
        (Base::Boolean, _) if let Some(value) = ahead.quick_boolean() => out.push(value.into()),
        (Base::Int, None | Some(Date))
            if let Some(value) = ahead.quick_integer()
                && i32::try_from(value).is_ok() =>
        {
            write_long(out, value)
        }
        (Base::Long, None | Some(Timestamp(_) | LocalTimestamp(_)))
            if let Some(value) = ahead.quick_integer() =>
        {
            write_long(out, value)
        }
        (Base::Float, _) if let Some(value) = ahead.quick_float() => append_all(out, value.to_le_bytes()),
        (Base::Double, _) if let Some(value) = ahead.quick_double() => append_all(out, value.to_le_bytes()),
        (Base::String, None) if let Some(text) = ahead.quick_string() => write_run(out, text),
        _ => {
            cold_path();
            ahead = any_leaf(leaf, *reader, out, scratch)?;
        }
    }
    *reader = ahead;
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
    if !quick_cell(leaf, &mut reader, out) {
        with_scalar(&mut reader, leaf.name(), scratch, |scalar| leaf.encode(scalar, out))?;
    }
    Ok(reader)
}

/// As [`leaf`], where every value comes as a string.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn cell<'a>(
    leaf: &Leaf,
    reader: &mut impl Reader<'a>,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<()> {
    if !quick_cell(leaf, reader, out) {
        *reader = any_leaf(leaf, *reader, out, scratch)?;
    }
    Ok(())
}

#[inline(always)]
fn quick_cell<'a>(leaf: &Leaf, reader: &mut impl Reader<'a>, out: &mut Vec<u8>) -> bool {
    let mut ahead = *reader;
    let Some(text) = ahead.quick_string() else { return false };
    let is_read = write_cell(leaf, text, out).is_some();
    if is_read {
        *reader = ahead;
    }
    is_read
}

/// The commonest spelling of a value that comes as a string, as CSV's cells do.
#[cfg_attr(not(debug_assertions), inline(always))]
fn write_cell(leaf: &Leaf, text: Run<'_>, out: &mut Vec<u8>) -> Option<()> {
    match (leaf.base, leaf.logical) {
        (Base::String, None) => write_run(out, text),
        (Base::Boolean, _) if matches!(text.bytes(), b"true" | b"false") => {
            out.push((text.len() == 4).into())
        }
        (Base::Int | Base::Long, None | Some(Date | Timestamp(_) | LocalTimestamp(_))) => {
            leaf.write_whole(Short::of(text)?.integer()?, out).ok()?;
        }
        (Base::Float, _) => append_all(out, Short::of(text)?.nearest_float().to_le_bytes()),
        (Base::Double, _) => append_all(out, Short::of(text)?.nearest_double().to_le_bytes()),
        _ => return None,
    }
    Some(())
}

/// Reads a scalar, and hands it to `rule`.
#[inline]
fn with_scalar<'a>(
    reader: &mut impl Reader<'a>,
    expected: &str,
    scratch: &mut Scratch,
    rule: impl FnOnce(Scalar<'_>) -> Fit,
) -> Result<()> {
    if reader.kind()? != Kind::Scalar {
        return Err(unexpected(*reader, expected, scratch));
    }
    let scalar = reader.scalar(&mut scratch.text)?;
    rule(scalar).map_err(|unfit| scratch.trials.unfit(reader.position(), || unfit.error(expected, scalar)))
}

#[cold]
fn unexpected<'a>(reader: impl Reader<'a>, expected: &str, scratch: &mut Scratch) -> Error {
    scratch.trials.unfit(reader.position(), || reader.unexpected(expected))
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
    with_scalar(&mut reader, expected, scratch, |scalar| {
        symbol_index(index_of, scalar).map(|found| index(found, out))
    })?;
    Ok(reader)
}

fn symbol_index(index_of: IndexOf, scalar: Scalar<'_>) -> Result<usize, Unfit> {
    let Scalar::String(text) = scalar else { return Err(Unfit::Kind) };
    index_of(text.as_bytes()).ok_or(Unfit::Because("the string is not one of its symbols"))
}

/// Of a union's branch or an enum's symbol.
#[inline(always)]
pub fn index(index: usize, out: &mut Vec<u8>) {
    write_count(out, index);
}

/// All items in one block.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn array<'a, R: Reader<'a>>(
    reader: &mut R,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
    mut item: impl FnMut(&mut R, &mut Vec<u8>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    let mut array = reader.open_array()?.ok_or_else(|| unexpected(*reader, "an array", scratch))?;
    scratch.enter()?;
    let (block, mut count) = (Pending::new(out), 0);
    while reader.next_element(&mut array)? {
        item(reader, out, scratch).map_err(|error| within(error, |error| error.at_index(count)))?;
        scratch.check_output(out)?;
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
    let mut object = reader.open_object()?.ok_or_else(|| unexpected(*reader, "an object", scratch))?;
    scratch.enter()?;
    let (block, first_key) = (Pending::new(out), scratch.spans.len());
    while !reader.close_object(&object) {
        let before = (*reader, object);
        let key = reader.key(&mut object, &mut scratch.text)?;
        write_run(out, key);
        scratch.spans.push(out.len() - key.len()..out.len());
        value(reader, out, scratch).map_err(|error| within(error, |error| in_member(error, before)))?;
        scratch.check_output(out)?;
    }
    let count = scratch.spans.len() - first_key;
    if count > 1
        && let Some(key) = repeated(&mut scratch.spans[first_key..], out)
    {
        return Err(repeated_key().in_field(&String::from_utf8_lossy(key)));
    }
    scratch.spans.truncate(first_key);
    close_block(block, count, out, scratch)
}

#[inline(always)]
fn close_block(block: Pending, count: usize, out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()> {
    if count > 0 {
        out.push(0);
        if let others @ 1.. = block.fill_apart(count, out) {
            scratch.layout.join_count(block, others, out);
        }
    }
    scratch.leave();
    Ok(())
}

/// A key that stands twice among these places in the output.
fn repeated<'a>(keys: &mut [std::ops::Range<usize>], out: &'a [u8]) -> Option<&'a [u8]> {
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
        return None;
    }
    keys.sort_unstable_by_key(|key| (key.len(), &out[key.clone()]));
    keys.windows(2)
        .find(|pair| out[pair[0].clone()] == out[pair[1].clone()])
        .map(|pair| &out[pair[0].clone()])
}

#[cold]
fn repeated_key() -> Error {
    Error::new("this key is repeated")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Cbor;

    #[test]
    fn the_bytes_after_a_cell_are_no_part_of_its_number() {
        for after in [&b""[..], b"3", b".5", b"e2", b"."] {
            let (input, mut out) = ([b"\x6212", after].concat(), Vec::new());
            let mut reader = <Cbor as Encoding>::Reader::new(&input).unwrap();
            cell(&Leaf::plain(Base::Double), &mut reader, &mut out, &mut Scratch::new(Default::default()))
                .unwrap();
            assert_eq!((out, reader.position()), (12_f64.to_le_bytes().into(), 3));
        }
    }
}
