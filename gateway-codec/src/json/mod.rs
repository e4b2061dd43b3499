//! JSON: one type with two encodings, text and CBOR, behind one reader trait and one writer trait.

mod cbor;
pub(crate) mod decimal;
mod reader;
mod scratch;
#[cfg(test)]
mod tests;
mod text;
pub(crate) mod walk;
mod writer;

pub use cbor::Cbor;
pub use reader::{Kind, Reader, Scalar};
pub use scratch::Scratch;
pub use text::Text;
pub(crate) use text::number::Short;
pub use walk::{field_text, transcode, validate};
pub use writer::{Bare, Discard, Literal, Writer};

use crate::Result;
use crate::block::Run;

pub trait Encoding: Writer {
    const IS_CBOR: bool;
    type Reader<'a>: Reader<'a>;
}

/// Reads an input that is one string, number, boolean or null.
#[inline]
pub fn read_scalar<'a, E: Encoding>(input: &'a [u8], scratch: &'a mut Scratch) -> Result<Scalar<'a>> {
    let mut reader = E::Reader::new(input)?;
    let scalar = reader.scalar(&mut scratch.text)?;
    reader.finish().map(|()| scalar)
}

#[inline]
pub fn write_string<W: Writer>(text: &str, out: &mut Vec<u8>) {
    W::string(Run::of(text.as_bytes()), out);
}
