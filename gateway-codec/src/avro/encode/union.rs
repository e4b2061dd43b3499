//! Unions: which branch a plain JSON value takes, and Avro's wrapped form.

use super::{IndexOf, index, symbol_index, unexpected, with_scalar};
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
    with_scalar(reader, expected, scratch, |scalar| best_branch(branches, scalar, out))
}

fn best_branch(branches: &[Branch], scalar: Scalar<'_>, out: &mut Vec<u8>) -> Fit {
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
    Err(why)
}

/// Reads `{"name": value}`. `expected` names the branches.
#[inline(never)]
pub fn wrapped<'a, R: Reader<'a>>(
    expected: &str,
    index_of: IndexOf,
    reader: &mut R,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
    branch: impl FnOnce(usize, &mut R, &mut Vec<u8>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    let unfit = |reader: &R, scratch: &mut Scratch| {
        let found = "an object that is not one branch's name and value";
        Err(scratch
            .trials
            .unfit(reader.position(), || Error::new(format!("expected {expected}, found {found}"))))
    };
    let mut object = reader.open_object()?.ok_or_else(|| unexpected(*reader, expected, scratch))?;
    if reader.close_object(&object) {
        return unfit(reader, scratch);
    }
    let Some(at) = index_of(reader.key(&mut object, &mut scratch.text)?.bytes()) else {
        return unfit(reader, scratch);
    };
    index(at, out);
    branch(at, reader, out, scratch)?;
    if reader.close_object(&object) { Ok(()) } else { unfit(reader, scratch) }
}
