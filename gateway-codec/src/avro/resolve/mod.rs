//! Rewrites a datum of a writer's schema as one of the reader's, which generated code then reads.
//!
//! Most bytes stay as they are, so they are only stepped over, and copied in long runs.

mod plan;
#[cfg(test)]
mod tests;

use super::wire::{Datum, write_long};
use crate::block::Run;
use crate::json::Scratch;
use crate::{Error, Result};

#[derive(Debug)]
pub struct Resolution {
    /// The root's comes first.
    ops: Vec<Op>,
}

type OpId = usize;

#[derive(Debug)]
enum Op {
    Fixed(usize),
    Varint,
    Sized,
    WholeToFloat {
        is_double: bool,
    },
    FloatToDouble,
    /// The reader's index for each of the writer's symbols.
    Symbol(Vec<Option<usize>>),
    Items {
        is_map: bool,
        item: OpId,
    },
    /// For each of the writer's branches, the reader's if it has a union.
    Union(Vec<(Option<usize>, OpId)>),
    IntoBranch(usize, OpId),
    /// The writer's fields by name, with the reader's defaults among them.
    Record(Vec<(String, Step)>),
    /// The writer's fields, and for each of the reader's the index of one or else a default.
    Reordered(Vec<(String, Step)>, Vec<Result<usize, Vec<u8>>>),
    Fail(Error),
}

#[derive(Debug)]
enum Step {
    Keep(OpId),
    Drop(OpId),
    Insert(Vec<u8>),
}

struct Rewrite<'a> {
    ops: &'a [Op],
    datum: Datum<'a>,
    /// The input from the first byte that has been neither copied nor replaced.
    uncopied: &'a [u8],
    out: &'a mut Vec<u8>,
    scratch: &'a mut Scratch,
}

impl Resolution {
    /// Appends the datum with which `input` starts, and gives back what follows it.
    /// Whatever reads the result still has to check it.
    pub fn apply<'a>(&self, input: &'a [u8], out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<Datum<'a>> {
        scratch.start(out);
        let mut rewrite = Rewrite { ops: &self.ops, datum: Datum::new(input), uncopied: input, out, scratch };
        rewrite.value(0)?;
        rewrite.copy_up_to(rewrite.datum);
        Ok(Datum::new(&input[input.len() - rewrite.datum.rest().len()..]))
    }
}

impl<'a> Rewrite<'a> {
    /// Copies what was stepped over before `end`, and passes over what has been read since.
    #[inline(always)]
    fn copy_up_to(&mut self, end: Datum<'a>) {
        if let Some(run) = Run::new(self.uncopied, self.uncopied.len() - end.rest().len()) {
            run.append_to(self.out);
        }
        self.uncopied = self.datum.rest();
    }

    /// Puts `new` in place of the index that has been read since `start`.
    #[inline(always)]
    fn replace_index(&mut self, start: Datum<'a>, old: Option<usize>, new: Option<usize>) {
        if old != new {
            self.copy_up_to(start);
            new.into_iter().for_each(|index| write_long(self.out, index as i64));
        }
    }

    #[inline(always)]
    fn value(&mut self, op: OpId) -> Result<()> {
        match &self.ops[op] {
            Op::Fixed(size) => self.datum.fixed(*size).map(drop),
            Op::Varint => self.datum.long().map(drop),
            Op::Sized => self.datum.bytes().map(drop),
            other => self.other(other),
        }
    }

    fn other(&mut self, op: &'a Op) -> Result<()> {
        let start = self.datum;
        match op {
            Op::Fixed(_) | Op::Varint | Op::Sized => {}
            Op::WholeToFloat { is_double } => {
                let whole = self.datum.long()?;
                self.copy_up_to(start);
                if *is_double {
                    self.out.extend((whole as f64).to_le_bytes())
                } else {
                    self.out.extend((whole as f32).to_le_bytes())
                }
            }
            Op::FloatToDouble => {
                let float = f32::from_le_bytes(self.datum.array()?);
                self.copy_up_to(start);
                self.out.extend(f64::from(float).to_le_bytes());
            }
            Op::Symbol(ours) => {
                let theirs = self.datum.index(ours.len())?;
                let ours = ours[theirs].ok_or_else(|| {
                    Error::new("the writer's symbol is unknown here, and the enum has no default")
                })?;
                self.replace_index(start, Some(theirs), Some(ours));
            }
            Op::Union(branches) => {
                let theirs = self.datum.index(branches.len())?;
                self.replace_index(start, Some(theirs), branches[theirs].0);
                self.value(branches[theirs].1)?;
            }
            Op::IntoBranch(index, inner) => {
                self.replace_index(start, None, Some(*index));
                self.value(*inner)?;
            }
            Op::Items { is_map, item } => self.nested(|rewrite| rewrite.items(*is_map, *item))?,
            Op::Record(steps) => {
                self.nested(|rewrite| steps.iter().try_for_each(|step| rewrite.step(step)))?;
                self.count_if_empty(start, steps.len())?;
            }
            Op::Reordered(steps, sources) => {
                self.nested(|rewrite| rewrite.reordered(steps, sources))?;
                self.count_if_empty(start, steps.len())?;
            }
            Op::Fail(error) => return Err(error.clone()),
        }
        Ok(())
    }

    /// Neither the input nor the output bounds the work on records that take no bytes.
    #[inline(always)]
    fn count_if_empty(&mut self, start: Datum<'a>, fields: usize) -> Result<()> {
        if self.datum.rest().len() == start.rest().len() { self.scratch.count_items(fields) } else { Ok(()) }
    }

    #[inline(always)]
    fn nested(&mut self, part: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.scratch.enter()?;
        part(self)?;
        self.scratch.leave();
        self.scratch.check_output(self.out)
    }

    #[inline(always)]
    fn step(&mut self, (name, step): &(String, Step)) -> Result<()> {
        let outcome = match step {
            Step::Keep(op) => self.value(*op),
            Step::Drop(op) => {
                self.copy_up_to(self.datum);
                let kept = self.out.len();
                self.value(*op).map(|()| {
                    self.out.truncate(kept);
                    self.uncopied = self.datum.rest();
                })
            }
            Step::Insert(default) => {
                self.copy_up_to(self.datum);
                self.out.extend_from_slice(default);
                Ok(())
            }
        };
        outcome.map_err(|error| error.in_field(name))
    }

    fn items(&mut self, is_map: bool, item: OpId) -> Result<()> {
        let mut done = 0;
        loop {
            let start = self.datum;
            let count = usize::try_from(self.datum.block()?).unwrap_or(usize::MAX);
            // A block's size in bytes may no longer hold, so it is left out.
            if start.rest().first().is_some_and(|first| first & 1 == 1) {
                self.replace_index(start, None, Some(count));
            }
            if count == 0 {
                return Ok(());
            }
            self.scratch.count_items(count)?;
            for index in done..done + count {
                if is_map {
                    self.datum.bytes()?;
                }
                self.value(item).map_err(|error| error.at_index(index))?;
            }
            done += count;
        }
    }

    fn reordered(&mut self, steps: &[(String, Step)], sources: &[Result<usize, Vec<u8>>]) -> Result<()> {
        self.copy_up_to(self.datum);
        let (start, first_span) = (self.out.len(), self.scratch.spans.len());
        let written =
            |rewrite: &Self| rewrite.out.len() + rewrite.uncopied.len() - rewrite.datum.rest().len() - start;
        let mut from = 0;
        for step in steps {
            self.step(step)?;
            let to = written(self);
            self.scratch.spans.push(from..to);
            from = to;
        }
        let gathered = &mut self.scratch.bytes;
        gathered.clear();
        if self.out.len() > start {
            gathered.extend(self.out.drain(start..));
        }
        gathered.extend_from_slice(&self.uncopied[..self.uncopied.len() - self.datum.rest().len()]);
        gathered.extend_from_slice(&[0; 3 * crate::block::BLOCK]);
        self.uncopied = self.datum.rest();
        let spans = &self.scratch.spans[first_span..];
        for source in sources {
            match source {
                Ok(index) => {
                    if let Some(run) = Run::new(&gathered[spans[*index].start..], spans[*index].len()) {
                        run.append_to(self.out);
                    }
                }
                Err(default) => self.out.extend_from_slice(default),
            }
        }
        self.scratch.spans.truncate(first_span);
        Ok(())
    }
}
