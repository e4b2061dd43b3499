//! Avro to JSON: the pieces that a generated decoder, or a plan, calls in its schema's order.

use super::wire::Datum;
use crate::Result;
use crate::block::Run;
pub use crate::json::walk::{in_path, no_field_text};
use crate::json::{Scratch, Writer};

/// Decodes a whole datum.
#[inline(always)]
pub fn whole<'a>(
    input: &'a [u8],
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
    root: impl FnOnce(&mut Datum<'a>, &mut Vec<u8>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    part(input, out, scratch, root)?.finish()
}

/// Decodes as far as `root` reads.
#[inline(always)]
pub fn part<'a>(
    input: &'a [u8],
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
    root: impl FnOnce(&mut Datum<'a>, &mut Vec<u8>, &mut Scratch) -> Result<()>,
) -> Result<Datum<'a>> {
    scratch.start(out);
    let mut datum = Datum::new(input);
    root(&mut datum, out, scratch).map(|()| datum)
}

/// `symbols` holds each, padded to a block, and its length.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn symbol<W: Writer>(symbols: &[(&[u8], usize)], datum: &mut Datum<'_>, out: &mut Vec<u8>) -> Result<()> {
    let (padded, length) = symbols[datum.index(symbols.len())?];
    W::string(Run::new(padded, length).unwrap_or(Run::of(padded)), out);
    Ok(())
}

#[inline(always)]
pub fn open_record<W: Writer>(out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()> {
    W::open_object(out);
    scratch.enter()
}

#[inline(always)]
pub fn close_record<W: Writer>(out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()> {
    W::close_object(out);
    scratch.leave();
    scratch.check_output(out)
}

/// Calls `item` with the index of each item of an array or a map.
#[inline(always)]
pub fn items<'a>(
    datum: &mut Datum<'a>,
    scratch: &mut Scratch,
    mut item: impl FnMut(usize, &mut Datum<'a>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    scratch.enter()?;
    let mut done = 0;
    while let count @ 1.. = datum.block()? {
        let left = usize::try_from(count).ok().and_then(|count| scratch.items_left.checked_sub(count));
        scratch.items_left = left.ok_or_else(|| scratch.limits().too_large())?;
        for _ in 0..count {
            item(done, datum, scratch)?;
            done += 1;
        }
    }
    scratch.leave();
    Ok(())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn array<'a, W: Writer>(
    datum: &mut Datum<'a>,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
    mut item: impl FnMut(&mut Datum<'a>, &mut Vec<u8>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    W::open_array(out);
    items(datum, scratch, |index, datum, scratch| {
        W::before_element(index == 0, out);
        item(datum, out, scratch).map_err(|error| error.at_index(index))?;
        scratch.check_output(out)
    })?;
    W::close_array(out);
    Ok(())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn map<'a, W: Writer>(
    datum: &mut Datum<'a>,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
    mut value: impl FnMut(&mut Datum<'a>, &mut Vec<u8>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    W::open_object(out);
    items(datum, scratch, |index, datum, scratch| {
        let key = datum.string()?;
        W::key(index == 0, key, out);
        value(datum, out, scratch).map_err(|error| error.in_field(&String::from_utf8_lossy(key.bytes())))?;
        scratch.check_output(out)
    })?;
    W::close_object(out);
    Ok(())
}

/// Leaves `datum` at the value of the map's entry with this key.
pub fn seek_entry<'a>(
    key: &str,
    datum: &mut Datum<'a>,
    scratch: &mut Scratch,
    mut skip: impl FnMut(&mut Datum<'a>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    let mut found = None;
    items(datum, scratch, |_, datum, scratch| {
        if datum.bytes()?.bytes() == key.as_bytes() {
            found = Some(*datum);
        }
        skip(datum, scratch)
    })?;
    *datum = found.ok_or_else(no_field_text)?;
    Ok(())
}

/// Writes `{"name": value}`.
#[inline(always)]
pub fn wrapped<W: Writer>(
    name: &str,
    out: &mut Vec<u8>,
    value: impl FnOnce(&mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    W::open_object(out);
    W::key(true, Run::of(name.as_bytes()), out);
    value(out)?;
    W::close_object(out);
    Ok(())
}
