//! The little of CBOR that deltas and scalars need: an item's head.

use super::encoding::{Malformed, Reader, Writer};

pub const UNSIGNED: u8 = 0;
pub const NEGATIVE: u8 = 1;
pub const BYTES: u8 = 2;
pub const TEXT: u8 = 3;
pub const SIMPLE: u8 = 7;
pub const NULL: &[u8] = &[0xf6];

/// Gives the major type and the number that follows it.
pub fn read_head(reader: &mut Reader<'_>) -> Result<(u8, u64), Malformed> {
    let first: u8 = reader.read()?;
    let number = match first & 0x1f {
        small @ 0..24 => small.into(),
        width @ 24..28 => {
            reader.take(1 << (width - 24))?.iter().fold(0, |high, &low| high << 8 | u64::from(low))
        }
        _ => return Err(Malformed("a CBOR item has no definite length")),
    };
    Ok((first >> 5, number))
}

/// Writes the shortest form.
pub fn write_head(major: u8, number: u64, writer: &mut Writer) {
    let (extra, width) = match number {
        0..24 => (number as u8, 0),
        24..0x100 => (24, 1),
        0x100..0x1_0000 => (25, 2),
        0x1_0000..0x1_0000_0000 => (26, 4),
        _ => (27, 8),
    };
    writer.put(&(major << 5 | extra)).raw(&number.to_be_bytes()[8 - width..]);
}
