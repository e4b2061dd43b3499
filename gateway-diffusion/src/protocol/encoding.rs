//! The encodings that frames are built from.

use std::collections::BTreeMap;

/// Bytes that break the protocol. It names the fault and never quotes them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub(crate) &'static str);

/// Why a topic's value cannot be had from a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum PayloadError {
    #[error(transparent)]
    Malformed(#[from] Malformed),
    #[error("the value is larger than the maximum message size")]
    TooLarge,
}

const CUT_SHORT: Malformed = Malformed("the data ends too early");

/// The bytes not yet read.
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn read<T: Field<'a>>(&mut self) -> Result<T, Malformed> {
        T::read(self)
    }

    pub fn take(&mut self, length: u64) -> Result<&'a [u8], Malformed> {
        usize::try_from(length).ok().and_then(|length| self.0.split_off(..length)).ok_or(CUT_SHORT)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        let (array, rest) = self.0.split_first_chunk().ok_or(CUT_SHORT)?;
        self.0 = rest;
        Ok(*array)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Default)]
pub(crate) struct Writer(pub Vec<u8>);

impl Writer {
    pub fn put<'a>(&mut self, field: &impl Field<'a>) -> &mut Self {
        field.write(self);
        self
    }

    /// For a field that only some services or versions have.
    pub fn put_some<'a>(&mut self, field: Option<&impl Field<'a>>) -> &mut Self {
        if let Some(field) = field {
            field.write(self);
        }
        self
    }

    pub fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }
}

pub(crate) trait Field<'a>: Sized {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed>;
    fn write(&self, writer: &mut Writer);
}

impl Field<'_> for u8 {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        reader.array().map(|[byte]| byte)
    }

    fn write(&self, writer: &mut Writer) {
        writer.0.push(*self);
    }
}

/// Seven bits a byte, the low ones first.
impl Field<'_> for u64 {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte: u8 = reader.read()?;
            if shift == 63 && byte > 1 {
                break;
            }
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Malformed("a number is longer than 64 bits"))
    }

    fn write(&self, writer: &mut Writer) {
        let mut rest = *self;
        while rest >= 0x80 {
            writer.0.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        writer.0.push(rest as u8);
    }
}

impl Field<'_> for u32 {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        reader.read::<u64>()?.try_into().map_err(|_| Malformed("a number is longer than 32 bits"))
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&u64::from(*self));
    }
}

impl<'a> Field<'a> for &'a [u8] {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        let length = reader.read()?;
        reader.take(length)
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&(self.len() as u64)).raw(self);
    }
}

impl<'a> Field<'a> for &'a str {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        text(reader.read()?)
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&self.as_bytes());
    }
}

impl Field<'_> for String {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        reader.read::<&str>().map(str::to_owned)
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&self.as_str());
    }
}

impl<'a, T: Field<'a>> Field<'a> for Vec<T> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        (0..reader.read::<u32>()?).map(|_| reader.read()).collect()
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&(self.len() as u64));
        self.iter().for_each(|item| item.write(writer));
    }
}

impl Field<'_> for BTreeMap<String, String> {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        (0..reader.read::<u32>()?).map(|_| Ok((reader.read()?, reader.read()?))).collect()
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&(self.len() as u64));
        for (key, value) in self {
            writer.put(key).put(value);
        }
    }
}

pub(crate) fn text(bytes: &[u8]) -> Result<&str, Malformed> {
    str::from_utf8(bytes).map_err(|_| Malformed("a text is not UTF-8"))
}
