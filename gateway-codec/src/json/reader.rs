//! What reads JSON in either encoding.

use super::{Literal, Short};
use crate::block::Run;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Scalar,
    Array,
    Object,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scalar<'a> {
    Null,
    Boolean(bool),
    Integer(i64),
    /// Only CBOR holds a binary float.
    Double(f64),
    /// Any other number, exactly, in JSON's notation.
    Digits(&'a str),
    String(&'a str),
    /// Only CBOR holds bytes.
    Bytes(&'a [u8]),
}

impl Scalar<'_> {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean(_) => "a boolean",
            Self::Integer(_) | Self::Double(_) | Self::Digits(_) => "a number",
            Self::String(_) => "a string",
            Self::Bytes(_) => "bytes",
        }
    }
}

/// A place in the input, which is always the start of a value, a key or a container's end.
///
/// Each `quick_…` reads the commonest spelling of a value, and otherwise reads nothing, so that
/// the general method can take over.
pub trait Reader<'a>: Copy {
    /// How far an array or object has been read.
    type Open: Copy;
    /// All that it reads. With a position, it stands for the reader in calls, since both fit in registers.
    type Input: Copy;

    fn input(&self) -> Self::Input;
    fn resume(input: Self::Input, position: usize) -> Self;
    fn new(input: &'a [u8]) -> Result<Self>;
    /// Fails if anything follows the value.
    fn finish(self) -> Result<()>;
    /// The offset in the input.
    fn position(&self) -> usize;
    /// Passes a value that has been read before, and ended at this offset.
    fn skip_to(&mut self, position: usize);

    fn quick_null(&mut self) -> bool;
    fn quick_boolean(&mut self) -> Option<bool>;
    fn quick_integer(&mut self) -> Option<i64>;
    fn quick_double(&mut self) -> Option<f64>;
    fn quick_float(&mut self) -> Option<f32>;
    /// A number of few digits, with its text. CBOR has none.
    #[inline(always)]
    fn quick_digits(&mut self) -> Option<(Short, Run<'a>)> {
        None
    }
    fn quick_empty_string(&mut self) -> bool;
    /// Valid UTF-8.
    fn quick_string(&mut self) -> Option<Run<'a>>;
    /// Reads the next key if it is `key`.
    fn quick_key(&mut self, object: &mut Self::Open, key: &Literal<'_>) -> bool;

    fn kind(&mut self) -> Result<Kind>;
    /// `spare` holds text that does not stand in the input as it is.
    fn scalar<'s>(&mut self, spare: &'s mut String) -> Result<Scalar<'s>>
    where
        'a: 's;

    /// `None` if the value is not an array.
    fn open_array(&mut self) -> Result<Option<Self::Open>>;
    /// Moves to the next element, or past the array's end.
    fn next_element(&mut self, array: &mut Self::Open) -> Result<bool>;
    fn open_object(&mut self) -> Result<Option<Self::Open>>;
    /// Moves past the object's end, if that comes next.
    fn close_object(&mut self, object: &Self::Open) -> bool;
    /// Reads a key, which is valid UTF-8, of an object that has not ended.
    fn key<'s>(&mut self, object: &mut Self::Open, spare: &'s mut String) -> Result<Run<'s>>
    where
        'a: 's;

    /// The error for the next value, which is not of the kind that is `wanted`.
    #[cold]
    fn unexpected(mut self, wanted: &str) -> Error {
        let found = self.kind().and_then(|kind| match kind {
            Kind::Array => Ok("an array"),
            Kind::Object => Ok("an object"),
            Kind::Scalar => self.scalar(&mut String::new()).map(Scalar::describe),
        });
        found.map_or_else(
            |malformed| malformed,
            |found| Error::new(format!("expected {wanted}, found {found}")),
        )
    }
}
