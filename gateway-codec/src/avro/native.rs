//! Avro to and from the structs that are generated for `converters.rs`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

pub use bigdecimal::BigDecimal;
pub use uuid::Uuid;

use super::wire::{Datum, write_bytes, write_long};
use super::{Leaf, decode};
use crate::json::{Bare, Scalar, Scratch};
use crate::{Error, Result, scalar};

/// What the module `schemas` offers besides its own types, which shadow these.
pub mod exports {
    pub use super::{BigDecimal, Uuid};
}

/// A Rust type that has one Avro encoding.
pub trait Native: Sized {
    fn read(datum: &mut Datum<'_>, scratch: &mut Scratch) -> Result<Self>;
    fn write(&self, out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()>;

    /// Appends a whole datum. As a method, it also serves a converter that returns a reference.
    fn to_datum(&self, out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()> {
        scratch.start(out);
        self.write(out, scratch)
    }
}

pub fn from_datum<T: Native>(bytes: &[u8], scratch: &mut Scratch) -> Result<T> {
    scratch.start(&[]);
    let mut datum = Datum::new(bytes);
    let value = T::read(&mut datum, scratch)?;
    datum.finish().map(|()| value)
}

/// Calls `part` one level deeper.
#[inline]
pub fn nested<T>(scratch: &mut Scratch, part: impl FnOnce(&mut Scratch) -> Result<T>) -> Result<T> {
    scratch.enter()?;
    part(scratch).inspect(|_| scratch.leave())
}

pub fn read_list<'a, T>(
    datum: &mut Datum<'a>,
    scratch: &mut Scratch,
    mut item: impl FnMut(&mut Datum<'a>, &mut Scratch) -> Result<T>,
) -> Result<Vec<T>> {
    let mut list = Vec::new();
    decode::items(datum, scratch, |index, datum, scratch| {
        item(datum, scratch).map(|it| list.push(it)).map_err(|it| it.at_index(index))
    })?;
    Ok(list)
}

pub fn read_map<'a, T>(
    datum: &mut Datum<'a>,
    scratch: &mut Scratch,
    mut value: impl FnMut(&mut Datum<'a>, &mut Scratch) -> Result<T>,
) -> Result<BTreeMap<String, T>> {
    let entry = |datum: &mut Datum<'a>, scratch: &mut Scratch| {
        Ok((String::read(datum, scratch)?, value(datum, scratch)?))
    };
    read_list(datum, scratch, entry).map(BTreeMap::from_iter)
}

/// An array's items, or a map's entries, in one block.
pub fn write_items<T>(
    items: impl ExactSizeIterator<Item = T>,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
    mut item: impl FnMut(T, &mut Vec<u8>, &mut Scratch) -> Result<()>,
) -> Result<()> {
    if items.len() > 0 {
        write_long(out, items.len() as i64);
    }
    nested(scratch, |scratch| {
        items.enumerate().try_for_each(|(index, it)| item(it, out, scratch).map_err(|it| it.at_index(index)))
    })?;
    out.push(0);
    Ok(())
}

/// A decimal, UUID or duration goes through its text, and so through the one rule for it.
pub fn read_logical<T: FromStr>(leaf: Leaf, datum: &mut Datum<'_>, scratch: &mut Scratch) -> Result<T> {
    let mut text = Vec::new();
    leaf.decode::<Bare>(datum, &mut text, scratch)?;
    scalar::utf8(&text)?.parse().map_err(|_| Error::new(format!("expected {}", leaf.name())))
}

pub fn write_logical(leaf: Leaf, value: &impl Display, out: &mut Vec<u8>) -> Result<()> {
    let text = value.to_string();
    leaf.encode(Scalar::String(&text), out).map_err(|unfit| unfit.error(leaf.name(), Scalar::String(&text)))
}

macro_rules! native {
    ($([$($generics:tt)*] $type:ty: |$datum:pat_param| $read:expr, |$value:pat_param, $out:pat_param| $write:expr;)*) => {$(
        impl<$($generics)*> Native for $type {
            #[inline]
            fn read($datum: &mut Datum<'_>, _: &mut Scratch) -> Result<Self> {
                $read
            }

            #[inline]
            fn write(&self, $out: &mut Vec<u8>, _: &mut Scratch) -> Result<()> {
                let $value = self;
                $write;
                Ok(())
            }
        }
    )*};
}

native! {
    [] bool: |datum| datum.boolean(), |value, out| out.push((*value).into());
    [] i32: |datum| datum.int(), |value, out| write_long(out, (*value).into());
    [] i64: |datum| datum.long(), |value, out| write_long(out, *value);
    [] f32: |datum| datum.array().map(f32::from_le_bytes), |value, out| out.extend(value.to_le_bytes());
    [] f64: |datum| datum.array().map(f64::from_le_bytes), |value, out| out.extend(value.to_le_bytes());
    [] String: |datum| scalar::utf8(datum.bytes()?.bytes()).map(str::to_owned), |value, out| write_bytes(out, value.as_bytes());
    [] Vec<u8>: |datum| Ok(datum.bytes()?.bytes().to_vec()), |value, out| write_bytes(out, value);
    [const SIZE: usize] [u8; SIZE]: |datum| datum.array(), |value, out| out.extend_from_slice(value);
}

impl<T: Native> Native for Box<T> {
    fn read(datum: &mut Datum<'_>, scratch: &mut Scratch) -> Result<Self> {
        T::read(datum, scratch).map(Self::new)
    }

    fn write(&self, out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()> {
        T::write(self, out, scratch)
    }
}
