//! Unions: which branch a plain JSON value takes, and Avro's wrapped form.

use super::{IndexOf, index, scalar, symbol_index};
use crate::avro::leaf::{Base, Fit, Leaf, Unfit};
use crate::json::{Reader, Scalar, Scratch};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub enum Branch {
    Leaf(Leaf),
    Enum(IndexOf),
    /// An array, a map or a record.
    Container,
}

impl Branch {
    fn encode(self, scalar: Scalar<'_>, out: &mut Vec<u8>) -> Fit {
        match self {
            Self::Leaf(leaf) => leaf.encode(scalar, out),
            Self::Enum(index_of) => symbol_index(index_of, scalar).map(|found| index(found, out)),
            Self::Container => Err(Unfit::Kind),
        }
    }

    /// Lower is better: the scalar's own kind with nothing lost, then whatever can read it, where a
    /// number keeps more in a double than in a float.
    fn rank(self, scalar: Scalar<'_>) -> u8 {
        match self {
            Self::Leaf(leaf) if leaf.is_home_to(scalar) => 0,
            Self::Leaf(leaf) if leaf.base == Base::Float && !matches!(scalar, Scalar::String(_)) => 2,
            Self::Leaf(_) => 1,
            Self::Enum(_) | Self::Container => 0,
        }
    }
}

/// `expected` names the branches.
pub fn scalar_branch<'a>(
    expected: &str,
    branches: &[Branch],
    reader: &mut impl Reader<'a>,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<()> {
    let scalar = scalar(reader, expected, &mut scratch.text)?;
    let (start, mut why) = (out.len(), Unfit::Kind);
    for rank in 0..=2 {
        for (at, branch) in branches.iter().enumerate().filter(|(_, branch)| branch.rank(scalar) == rank) {
            index(at, out);
            match branch.encode(scalar, out) {
                Ok(()) => return Ok(()),
                Err(unfit) if why == Unfit::Kind => why = unfit,
                Err(_) => {}
            }
            out.truncate(start);
        }
    }
    Err(why.error(expected, scalar))
}

/// Tries an object on each of the `candidates`, by index, until one holds all of it. A record that
/// would drop unknown fields comes after every one that would not.
pub fn first_fit<'a, R: Reader<'a>>(
    candidates: &[(usize, u32)],
    may_ignore_fields: bool,
    reader: &mut R,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
    mut branch: impl FnMut(usize, &mut R, &mut Vec<u8>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    let (start, depth_left, spans, outer) =
        (out.len(), scratch.depth_left, scratch.spans.len(), scratch.strict_depth);
    if outer.is_none() {
        scratch.failed_branches.clear();
    }
    let mut furthest: Option<(usize, Error)> = None;
    for is_strict in [true, false].into_iter().filter(|is_strict| *is_strict || may_ignore_fields) {
        for &(at, node) in candidates {
            // Without this memory, unions within unions would take time exponential in their depth.
            let attempt = (reader.position(), node, is_strict);
            if outer.is_some() && scratch.failed_branches.contains(&attempt) {
                continue;
            }
            let mut ahead = *reader;
            index(at, out);
            scratch.strict_depth = Some(if is_strict { depth_left.wrapping_sub(1) } else { usize::MAX });
            let outcome = branch(at, &mut ahead, out, scratch);
            scratch.strict_depth = outer;
            let Err(error) = outcome else {
                *reader = ahead;
                return Ok(());
            };
            let progress = out.len();
            out.truncate(start);
            scratch.depth_left = depth_left;
            scratch.spans.truncate(spans);
            if outer.is_some() {
                scratch.failed_branches.insert(attempt);
            }
            if furthest.as_ref().is_none_or(|(best, _)| progress > *best) {
                furthest = Some((progress, error));
            }
        }
    }
    Err(furthest.map_or_else(|| Error::new("no branch of the union holds this object"), |(_, error)| error))
}

/// Reads `{"name": value}`. `expected` names the branches.
#[inline]
pub fn wrapped<'a, R: Reader<'a>>(
    expected: &str,
    index_of: IndexOf,
    reader: &mut R,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
    branch: impl FnOnce(usize, &mut R, &mut Vec<u8>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    let start = *reader;
    let unfit = || {
        Error::new(format!("expected {expected}, found an object that is not one branch's name and value"))
    };
    let mut object = reader.open_object()?.ok_or_else(|| start.unexpected(expected))?;
    if reader.close_object(&object) {
        return Err(unfit());
    }
    let at = index_of(reader.key(&mut object, &mut scratch.text)?.bytes()).ok_or_else(unfit)?;
    index(at, out);
    branch(at, reader, out, scratch)?;
    if reader.close_object(&object) { Ok(()) } else { Err(unfit()) }
}
