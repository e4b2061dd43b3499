//! Records. Generated code reads keys for as long as they come in the schema's order, straight
//! into place; from the first that does not, the rest is gathered here and put in order.

use super::repeated_key;
use crate::block::{BLOCK, Run};
use crate::json::walk::{in_member, skip};
use crate::json::{Reader, Scratch};
use crate::{Error, Result};

#[derive(Debug)]
pub struct Record {
    pub name: &'static str,
    pub fields: &'static [Field],
    pub ignores_unknown: bool,
}

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    /// The bytes of its default, or else of null. `None` if it is required.
    pub absent: Option<&'static [u8]>,
}

const UNSEEN: usize = usize::MAX;

impl Record {
    #[inline(always)]
    pub fn open<'a, R: Reader<'a>>(&self, reader: &mut R, scratch: &mut Scratch) -> Result<R::Open> {
        scratch.enter()?;
        reader.open_object()?.ok_or_else(|| reader.unexpected("an object"))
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
        scratch.spans.resize(first_span + self.fields.len() - done, UNSEEN..0);
        while !reader.close_object(&object) {
            let before = (reader, object);
            let outcome = match index_of(reader.key(&mut object, &mut scratch.text)?.bytes()) {
                Some(index) if index < done || scratch.spans[first_span + index - done].start != UNSEEN => {
                    Err(repeated_key())
                }
                Some(index) => {
                    let from = out.len() - start;
                    let outcome = field(index, &mut reader, out, scratch);
                    outcome.map(|()| scratch.spans[first_span + index - done] = from..out.len() - start)
                }
                None if self.ignores_unknown && scratch.strict_depth != Some(scratch.depth_left) => {
                    skip(&mut reader, scratch)
                }
                None => Err(self.unknown_field()),
            };
            outcome.map_err(|error| in_member(error, before))?;
        }
        put_in_order(&self.fields[done..], start, first_span, out, scratch).map(|()| reader)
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
    ) -> Result<bool> {
        let mut ahead = *reader;
        if !ahead.quick_string().is_some_and(Run::is_empty) {
            return Ok(false);
        }
        *reader = ahead;
        out.extend_from_slice(
            self.fields[index].absent.ok_or_else(|| Error::new("this required field is empty"))?,
        );
        Ok(true)
    }
}

fn put_in_order(
    fields: &[Field],
    start: usize,
    first_span: usize,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<()> {
    let gathered = &mut scratch.bytes;
    gathered.clear();
    gathered.extend_from_slice(&out[start..]);
    gathered.extend_from_slice(&[0; 3 * BLOCK]);
    out.truncate(start);
    for (field, span) in fields.iter().zip(&scratch.spans[first_span..]) {
        let given = gathered.get(span.start..).and_then(|tail| Run::new(tail, span.len()));
        match (given, field.absent) {
            (Some(run), _) => run.append_to(out),
            (None, Some([only])) => out.push(*only),
            (None, Some(absent)) => out.extend_from_slice(absent),
            (None, None) => return Err(Error::new("this required field is missing").in_field(field.name)),
        }
    }
    scratch.spans.truncate(first_span);
    scratch.leave();
    scratch.check_output(out)
}
