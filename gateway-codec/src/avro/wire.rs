//! Avro's binary encoding, below any schema.

use crate::block::{Run, append_start, word};
use crate::{Error, Result};

const MORE_BITS: u64 = 0x8080_8080_8080_8080;
/// Counts below this take one byte.
const ONE_BYTE: usize = 0x40;

/// No branch depends on the width, up to eight bytes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn write_long(out: &mut Vec<u8>, value: i64) {
    let zigzag = ((value << 1) ^ (value >> 63)) as u64;
    // One for each seven bits, without a division.
    match ((zigzag | 1).ilog2() as usize * 9 + 73) / 64 {
        length @ ..=8 => {
            append_start(out, &(spread(zigzag) | MORE_BITS >> 8 >> (64 - 8 * length)).to_le_bytes(), length)
        }
        _ => write_longest(out, zigzag),
    }
}

#[inline(never)]
fn write_longest(out: &mut Vec<u8>, zigzag: u64) {
    out.extend_from_slice(&(spread(zigzag) | MORE_BITS).to_le_bytes());
    append_start(out, &[(zigzag >> 56) as u8, 1], 1 + (zigzag >> 63) as usize);
}

/// A length, a count or an index, which mostly takes one byte.
#[inline(always)]
pub(crate) fn write_count(out: &mut Vec<u8>, count: usize) {
    #[inline(never)]
    fn write_large(out: &mut Vec<u8>, count: usize) {
        write_long(out, count as i64);
    }
    if count < ONE_BYTE { append_start(out, &[2 * count as u8], 1) } else { write_large(out, count) }
}

/// The low 56 bits, seven to a byte.
#[inline(always)]
fn spread(bits: u64) -> u64 {
    let bits = bits & 0x0fff_ffff | (bits & 0x00ff_ffff_f000_0000) << 4;
    let bits = bits & 0x0000_3fff_0000_3fff | (bits & 0x0fff_c000_0fff_c000) << 2;
    bits & 0x007f_007f_007f_007f | (bits & 0x3f80_3f80_3f80_3f80) << 1
}

/// The reverse of `spread`.
#[inline(always)]
fn gather(bits: u64) -> u64 {
    let bits = bits & 0x007f_007f_007f_007f | (bits & 0x7f00_7f00_7f00_7f00) >> 1;
    let bits = bits & 0x0000_3fff_0000_3fff | (bits & 0x3fff_0000_3fff_0000) >> 2;
    bits & 0x0fff_ffff | (bits & 0x0fff_ffff_0000_0000) >> 4
}

#[inline(always)]
pub(crate) fn write_run(out: &mut Vec<u8>, run: Run<'_>) {
    write_count(out, run.len());
    run.append_to(out);
}

pub(crate) fn write_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    write_run(out, Run::of(bytes));
}

/// The place of a count or a length that is known only after what it counts.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pending(usize);

impl Pending {
    #[inline(always)]
    pub fn new(out: &mut Vec<u8>) -> Self {
        out.push(0);
        Self(out.len() - 1)
    }

    #[inline(always)]
    pub fn place(self) -> usize {
        self.0
    }

    /// Puts the count's first byte in its place, and appends the others. Gives their number.
    #[inline(always)]
    pub fn fill_apart(self, count: usize, out: &mut Vec<u8>) -> usize {
        if count < ONE_BYTE {
            out[self.0] = 2 * count as u8;
            return 0;
        }
        let end = out.len();
        write_count(out, count);
        out[self.0] = out.remove(end);
        out.len() - end
    }

    /// Moves the `others` that [`Pending::fill_apart`] appended to their place.
    pub fn join(self, others: usize, out: &mut [u8]) {
        out[self.0 + 1..].rotate_right(others);
    }

    pub fn fill_with_length(self, out: &mut Vec<u8>) {
        let others = self.fill_apart(out.len() - self.0 - 1, out);
        self.join(others, out);
    }
}

/// What is left to read of a value's binary form.
#[derive(Debug, Clone, Copy)]
pub struct Datum<'a>(&'a [u8]);

impl<'a> Datum<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    #[inline(always)]
    pub fn rest(self) -> &'a [u8] {
        self.0
    }

    /// Passes what a copy has read, of which `left` bytes remained.
    #[inline(always)]
    pub fn leave(&mut self, left: usize) {
        self.0 = &self.0[self.0.len() - left..];
    }

    #[inline(always)]
    pub fn finish(self) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { Err(not_avro("bytes are left over")) }
    }

    /// No branch depends on the width, up to eight bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn long(&mut self) -> Result<i64> {
        let word = word(self.0);
        let last_bit = (!word & MORE_BITS).trailing_zeros();
        let zigzag;
        (zigzag, self.0) = match self.0.get(last_bit as usize / 8 + 1..) {
            Some(rest) if last_bit < 64 => (gather(word & u64::MAX >> (63 - last_bit)), rest),
            _ => {
                std::hint::cold_path();
                by_bytes(self.0)?
            }
        };
        Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// A length, a count or an index, which mostly takes one byte.
    #[inline(always)]
    fn count(&mut self) -> Result<i64> {
        #[inline(never)]
        fn large(mut datum: Datum<'_>) -> Result<(i64, Datum<'_>)> {
            Ok((datum.long()?, datum))
        }
        let count;
        (count, *self) = match self.0 {
            [small, rest @ ..] if small & 0x81 == 0 => ((small / 2).into(), Self(rest)),
            _ => {
                std::hint::cold_path();
                large(*self)?
            }
        };
        Ok(count)
    }

    #[inline(always)]
    pub fn int(&mut self) -> Result<i32> {
        self.long()?.try_into().map_err(|_| not_avro("an `int` is out of range"))
    }

    /// Of a union's branch or an enum's symbol.
    #[inline(always)]
    pub fn index(&mut self, count: usize) -> Result<usize> {
        let index = self.count()?;
        usize::try_from(index).ok().filter(|index| *index < count).ok_or_else(|| bad_index(index, count))
    }

    #[inline(always)]
    pub fn boolean(&mut self) -> Result<bool> {
        match self.array()? {
            [byte @ 0..=1] => Ok(byte == 1),
            _ => Err(not_avro("a `boolean` is neither 0 nor 1")),
        }
    }

    #[inline(always)]
    pub fn array<const SIZE: usize>(&mut self) -> Result<[u8; SIZE]> {
        let (array, rest) = self.0.split_first_chunk().ok_or_else(ends_too_soon)?;
        self.0 = rest;
        Ok(*array)
    }

    #[inline(always)]
    pub fn fixed(&mut self, size: usize) -> Result<Run<'a>> {
        let run = Run::new(self.0, size).ok_or_else(ends_too_soon)?;
        self.0 = &self.0[size..];
        Ok(run)
    }

    #[inline(always)]
    pub fn bytes(&mut self) -> Result<Run<'a>> {
        let length = self.count()?;
        // A negative one is then too long.
        self.fixed((length as u64).try_into().unwrap_or(usize::MAX))
    }

    #[inline(always)]
    pub fn string(&mut self) -> Result<Run<'a>> {
        let run = self.bytes()?;
        if run.is_utf8() { Ok(run) } else { Err(not_avro("a `string` is not UTF-8")) }
    }

    /// The number of items in an array's or map's next block; 0 is its end.
    #[inline(always)]
    pub fn block(&mut self) -> Result<u64> {
        let count = self.count()?;
        if count < 0 {
            // The block's size in bytes, for readers that skip.
            self.count()?;
        }
        Ok(count.unsigned_abs())
    }
}

#[inline(never)]
fn by_bytes(bytes: &[u8]) -> Result<(u64, &[u8])> {
    let mut value = 0;
    for (index, &byte) in bytes.iter().enumerate() {
        if index == 9 && byte > 1 {
            return Err(not_avro("a number has more than 64 bits"));
        }
        value |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            return Ok((value, &bytes[index + 1..]));
        }
    }
    Err(ends_too_soon())
}

#[cold]
pub(crate) fn not_avro(reason: &str) -> Error {
    Error::new(format!("not Avro of this schema: {reason}"))
}

#[cold]
fn ends_too_soon() -> Error {
    not_avro("the bytes end too soon")
}

#[cold]
fn bad_index(index: i64, count: usize) -> Error {
    not_avro(&format!("there is no branch or symbol {index} among {count}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn longs_of_every_width_are_written_as_the_specification_says() {
        for value in (0..64).flat_map(|bit| [1_i64 << bit, (1_i64 << bit).wrapping_sub(1), !(1_i64 << bit)]) {
            let (mut rest, mut wanted) = (((value << 1) ^ (value >> 63)) as u64, Vec::new());
            while rest >= 0x80 {
                wanted.push(rest as u8 | 0x80);
                rest >>= 7;
            }
            wanted.push(rest as u8);
            let mut out = Vec::new();
            write_long(&mut out, value);
            assert_eq!(out, wanted);
            assert_eq!(Datum::new(&out).long(), Ok(value));
            out.extend([0xff; 8]);
            let mut padded = Datum::new(&out);
            assert_eq!((padded.long(), padded.rest().len()), (Ok(value), 8));
        }
    }
}
