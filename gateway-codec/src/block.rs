//! Short strings are searched and copied sixteen bytes at a time, since a call to `memcpy` costs
//! more than they do. A block may reach past its string, but never past the input.

use wide::u8x16;

pub const BLOCK: usize = 16;

/// A run of bytes, with whatever follows it in its input.
#[derive(Debug, Clone, Copy)]
pub struct Run<'a> {
    tail: &'a [u8],
    length: usize,
}

impl<'a> Run<'a> {
    /// The first `length` bytes of `tail`, if it has that many.
    #[inline(always)]
    pub fn new(tail: &'a [u8], length: usize) -> Option<Self> {
        (length <= tail.len()).then_some(Self { tail, length })
    }

    #[inline(always)]
    pub fn of(bytes: &'a [u8]) -> Self {
        Self { tail: bytes, length: bytes.len() }
    }

    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.tail[..self.length]
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.length
    }

    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    /// The block that holds all of the run, if there is one.
    #[inline(always)]
    fn block<const SIZE: usize>(self) -> Option<&'a [u8; SIZE]> {
        self.tail.first_chunk().filter(|_| self.length <= SIZE)
    }

    #[inline(always)]
    pub fn append_to(self, out: &mut Vec<u8>) {
        if let Some(block) = self.block::<BLOCK>() {
            append_start(out, block, self.length);
        } else if let Some(block) = self.block::<{ 3 * BLOCK }>() {
            append_start(out, block, self.length);
        } else {
            out.extend_from_slice(self.bytes());
        }
    }

    /// Whether `select` marks none of the run's bytes.
    #[inline(always)]
    fn is_short_without(self, select: impl Fn(u8x16) -> u8x16) -> bool {
        let mask = |block: &[u8; BLOCK]| select(u8x16::from_array(*block)).to_bitmask();
        let first = match self.block::<{ 2 * BLOCK }>().map(|both| both.as_chunks().0) {
            Some([low, high]) => mask(low) | mask(high) << BLOCK,
            _ => match self.block() {
                Some(only) => mask(only),
                None => return false,
            },
        };
        first.trailing_zeros() as usize >= self.length
    }

    #[inline(always)]
    pub fn is_utf8(self) -> bool {
        self.is_short_without(|bytes| bytes) || is_long_utf8(self.bytes())
    }

    /// True only if JSON can hold the run between quotes as it is. False may mean that it is long.
    #[inline(always)]
    pub fn is_short_and_plain(self) -> bool {
        self.is_short_without(special_in_json)
    }
}

#[inline(never)]
fn is_long_utf8(bytes: &[u8]) -> bool {
    bytes.len() < 4 * BLOCK && bytes.is_ascii() || simdutf8::basic::from_utf8(bytes).is_ok()
}

/// Appends the first `length` bytes of `block`.
#[inline(always)]
pub fn append_start<const SIZE: usize>(out: &mut Vec<u8>, block: &[u8; SIZE], length: usize) {
    let start = out.len();
    out.extend_from_slice(block);
    out.truncate(start + length);
}

#[inline(always)]
fn special_in_json(bytes: u8x16) -> u8x16 {
    let is_control = bytes.min(u8x16::splat(0x1f)).simd_eq(bytes);
    bytes.simd_eq(u8x16::splat(b'"')) | bytes.simd_eq(u8x16::splat(b'\\')) | is_control
}

/// The first quote, backslash or control character from `at` on, or else the length of `text`.
#[inline(always)]
pub fn find_special_in_json(text: &[u8], mut at: usize) -> usize {
    let find = |block: &[u8; BLOCK]| special_in_json(u8x16::from_array(*block)).to_bitmask();
    while let Some(block) = text.get(at..).and_then(<[u8]>::first_chunk) {
        match find(block) {
            0 => at += BLOCK,
            found => return at + found.trailing_zeros() as usize,
        }
    }
    let left = text.len().saturating_sub(at);
    at + match text.last_chunk() {
        Some(block) => ((find(block) >> (BLOCK - left)).trailing_zeros() as usize).min(left),
        None => {
            text.iter().skip(at).take_while(|&&byte| byte >= b' ' && byte != b'"' && byte != b'\\').count()
        }
    }
}
