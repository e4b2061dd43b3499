//! Records. Generated code reads keys for as long as they come in the schema's order, straight
//! into place; from the first that does not, the rest is gathered here and put in order.

use super::layout::MOST_MOVED_AT_ONCE;
use super::{repeated_key, unexpected, within};
use crate::block::{BLOCK, Run};
use crate::json::walk::{in_member, skip};
use crate::json::{Literal, Reader, Scratch};
use crate::{Error, Result};

#[derive(Debug)]
pub struct Record {
    pub name: &'static str,
    pub fields: &'static [Field],
    pub ignores_unknown: bool,
    /// Where the scratch space keeps the producer's order of this record's fields.
    pub first_guess: usize,
}

#[derive(Debug)]
pub struct Field {
    pub key: Literal<'static>,
    /// The bytes of its default, or else of null. `None` if it is required.
    pub absent: Option<&'static [u8]>,
}

const UNSEEN: usize = usize::MAX;

impl Record {
    #[inline(always)]
    pub fn open<'a, R: Reader<'a>>(&self, reader: &mut R, scratch: &mut Scratch) -> Result<R::Open> {
        scratch.enter()?;
        reader.open_object()?.ok_or_else(|| unexpected(*reader, "an object", scratch))
    }

    /// Reads the rest of the object, of which the first `done` fields have been written.
    /// `field` encodes the value of the field at an index.
    #[inline(never)]
    pub fn finish<'a, R: Reader<'a>>(
        &self,
        done: usize,
        (mut reader, mut object): (R, R::Open),
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
        index_of: impl Fn(&[u8]) -> Option<usize>,
        mut field: impl FnMut(usize, &mut R, &mut Vec<u8>, &mut Scratch) -> Result<()>,
    ) -> Result<R> {
        let (start, first_span) = (out.len(), scratch.spans.len());
        scratch.spans.resize(first_span + self.fields.len() - done, UNSEEN..UNSEEN);
        if scratch.orders.len() <= self.first_guess + self.fields.len() {
            scratch.orders.resize(self.first_guess + self.fields.len() + 1, 0);
        }
        let mut next_in_schema = done;
        while !reader.close_object(&object) {
            let before = (reader, object);
            // A guess is kept as its difference from the schema's order, so that zero is a good start.
            let slot = self.first_guess + next_in_schema;
            let guess = usize::from(scratch.orders[slot]) ^ next_in_schema;
            let found = match self.fields.get(guess) {
                Some(field) if reader.quick_key(&mut object, &field.key) => Some(guess),
                _ => index_of(reader.key(&mut object, &mut scratch.text)?.bytes())
                    .inspect(|index| scratch.orders[slot] = (index ^ next_in_schema) as u16),
            };
            let outcome = match found {
                Some(index) if index < done || scratch.spans[first_span + index - done].start != UNSEEN => {
                    Err(repeated_key())
                }
                Some(index) => {
                    next_in_schema = index + 1;
                    let from = out.len() - start;
                    let outcome = field(index, &mut reader, out, scratch);
                    outcome.map(|()| scratch.spans[first_span + index - done] = from..out.len() - start)
                }
                None if self.ignores_unknown && scratch.trials.strict_depth != Some(scratch.depth_left) => {
                    skip(&mut reader, scratch)
                }
                None => Err(scratch.trials.unfit(before.0.position(), || self.unknown_field())),
            };
            outcome.map_err(|error| within(error, |error| in_member(error, before)))?;
        }
        if let Err(missing) = put_in_order(&self.fields[done..], start, first_span, out, scratch) {
            let explain = || Error::new("this required field is missing").in_field(missing.key.name);
            return Err(scratch.trials.unfit(reader.position(), explain));
        }
        scratch.spans.truncate(first_span);
        scratch.leave();
        scratch.check_output(out).map(|()| reader)
    }

    #[cold]
    fn unknown_field(&self) -> Error {
        Error::new(format!("`{}` has no such field", self.name))
    }

    /// Writes the field at `index` as absent if its value is an empty CSV cell.
    #[inline(always)]
    pub fn empty_cell<'a>(
        &self,
        index: usize,
        reader: &mut impl Reader<'a>,
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<bool> {
        if !reader.quick_empty_string() {
            return Ok(false);
        }
        let empty = || scratch.trials.unfit(reader.position(), || Error::new("this required field is empty"));
        out.extend_from_slice(self.fields[index].absent.ok_or_else(empty)?);
        Ok(true)
    }
}

/// Orders what has been written from `start` on, with what is absent. The error is a missing field.
fn put_in_order<'f>(
    fields: &'f [Field],
    start: usize,
    first_span: usize,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<(), &'f Field> {
    let spans = &mut scratch.spans[first_span..];
    if out.len() - start > MOST_MOVED_AT_ONCE {
        for (field, span) in fields.iter().zip(&mut *spans).filter(|(_, span)| span.start == UNSEEN) {
            let from = out.len() - start;
            out.extend_from_slice(field.absent.ok_or(field)?);
            *span = from..out.len() - start;
        }
        scratch.layout.defer(start..out.len(), spans.iter().map(|span| start + span.start..start + span.end));
        return Ok(());
    }
    let gathered = &mut scratch.bytes;
    gathered.clear();
    gathered.extend_from_slice(&out[start..]);
    gathered.extend_from_slice(&[0; BLOCK]);
    out.truncate(start);
    for (field, span) in fields.iter().zip(spans) {
        match gathered.get(span.start..).and_then(|tail| Run::new(tail, span.end - span.start)) {
            Some(run) => run.append_to(out),
            None => match field.absent.ok_or(field)? {
                [only] => out.push(*only),
                absent => out.extend_from_slice(absent),
            },
        }
    }
    Ok(())
}
