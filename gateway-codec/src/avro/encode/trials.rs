//! Unions of several records and maps, where only trying an object tells which branch holds it.
//!
//! A union within a trial is settled once, and later trials skip it. If any did, the outermost
//! union goes over its value once more, along the verdicts. So the work does not grow with depth.

use std::collections::HashMap;

use super::index;
use crate::json::{Reader, Scratch};
use crate::{Error, Result};

#[derive(Debug, Default)]
pub struct Trials {
    is_trying: bool,
    /// Whether a trial has skipped a value, which its output therefore lacks.
    has_skipped: bool,
    unions_met: usize,
    /// The depth at which a record may not ignore unknown fields.
    pub(super) strict_depth: Option<usize>,
    /// By place in the input and union.
    verdicts: HashMap<(usize, u32), Verdict>,
    /// A trial fails with this error, which says nothing and is used again, so it allocates nothing.
    quiet: Option<Error>,
    failed_at: usize,
}

#[derive(Debug, Clone, Copy, Default)]
struct Verdict {
    /// The branch that holds the value, or else the one that came furthest.
    branch: usize,
    is_strict: bool,
    holds: bool,
    end: usize,
}

impl Trials {
    #[inline(always)]
    pub fn reset(&mut self) {
        if self.unions_met > 0 {
            self.forget();
        }
    }

    fn forget(&mut self) {
        // Clearing takes time by capacity, which one large message must not leave large for good.
        let used = self.verdicts.len();
        self.verdicts.clear();
        self.verdicts.shrink_to(4 * used.max(1024));
        (self.is_trying, self.has_skipped, self.unions_met) = (false, false, 0);
    }

    /// The error for a valid value, at this place in the input, that does not fit its type.
    #[cold]
    pub(super) fn unfit(&mut self, position: usize, explain: impl FnOnce() -> Error) -> Error {
        if self.is_trying { self.quiet(position) } else { explain() }
    }

    fn quiet(&mut self, position: usize) -> Error {
        self.failed_at = position;
        self.quiet.take().unwrap_or_else(|| Error::new(""))
    }
}

fn is_quiet(error: &Error) -> bool {
    error.reason().is_empty()
}

/// Lets `add` extend the path, unless the error only ends a trial.
#[cold]
pub(super) fn within(error: Error, add: impl FnOnce(Error) -> Error) -> Error {
    if is_quiet(&error) { error } else { add(error) }
}

#[cold]
#[inline(never)]
pub fn in_field(error: Error, name: &str) -> Error {
    within(error, |error| error.in_field(name))
}

/// Tries an object on each of the `candidates`, by index, until one holds all of it. A record that
/// would drop unknown fields comes after every one that would not.
pub fn first_fit<'a, R: Reader<'a>>(
    union: u32,
    candidates: &[usize],
    may_ignore_fields: bool,
    reader: &mut R,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
    mut encode: impl FnMut(usize, &mut R, &mut Vec<u8>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    let (start, length, depth_left, spans) = (*reader, out.len(), scratch.depth_left, scratch.spans.len());
    let mut attempt = |verdict: Verdict, reader: &mut R, out: &mut Vec<u8>, scratch: &mut Scratch| {
        (*reader, scratch.depth_left) = (start, depth_left);
        out.truncate(length);
        scratch.layout.truncate(length);
        scratch.spans.truncate(spans);
        let strict_depth = verdict.is_strict.then_some(depth_left.wrapping_sub(1));
        let outer = std::mem::replace(&mut scratch.trials.strict_depth, strict_depth);
        index(verdict.branch, out);
        let outcome = encode(verdict.branch, reader, out, scratch);
        scratch.trials.strict_depth = outer;
        outcome
    };
    let (place, is_outermost) = ((start.position(), union), !scratch.trials.is_trying);
    scratch.trials.unions_met += 1;
    let met = scratch.trials.unions_met;
    let mut best = Verdict { branch: candidates[0], ..Verdict::default() };
    if let Some(&known) = scratch.trials.verdicts.get(&place) {
        (best, scratch.trials.has_skipped) = (known, true);
        reader.skip_to(known.end);
    } else {
        scratch.trials.is_trying = true;
        let rounds = [true, false].into_iter().filter(|is_strict| *is_strict || may_ignore_fields);
        for (branch, is_strict) in
            rounds.flat_map(|is_strict| candidates.iter().map(move |at| (*at, is_strict)))
        {
            let verdict = Verdict { branch, is_strict, ..Verdict::default() };
            let Err(error) = attempt(verdict, reader, out, scratch) else {
                best = Verdict { holds: true, end: reader.position(), ..verdict };
                break;
            };
            if !is_quiet(&error) {
                return Err(error);
            }
            scratch.trials.quiet = Some(error);
            if scratch.trials.failed_at > best.end {
                best = Verdict { end: scratch.trials.failed_at, ..verdict };
            }
        }
        scratch.trials.is_trying = !is_outermost;
        // A union with none inside it is tried again only by the branches of the one around it.
        if !is_outermost && scratch.trials.unions_met > met {
            scratch.trials.verdicts.insert(place, best);
        }
    }
    if !is_outermost {
        return if best.holds { Ok(()) } else { Err(scratch.trials.quiet(best.end)) };
    }
    let is_complete = !std::mem::take(&mut scratch.trials.has_skipped) && best.holds;
    if is_complete { Ok(()) } else { attempt(best, reader, out, scratch) }
}
