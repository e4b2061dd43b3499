//! Strings are searched and copied in fixed blocks, since a call to `memcpy` costs more than a short
//! one does. A block may reach past its string, but never past the input.
//!
//! A debug build would give every inlined local a place of its own in the frames of recursive
//! conversions, so the larger functions here and in the readers are inlined only in release builds.
//!
//! The crate's only `unsafe` is in [`append_with`].

use std::hint::cold_path;

use wide::u8x16;

pub const BLOCK: usize = 32;
const HALF: usize = BLOCK / 2;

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

    /// The run, and what follows it.
    #[inline(always)]
    pub(crate) fn tail(self) -> &'a [u8] {
        self.tail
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
    fn block(self) -> Option<&'a [u8; BLOCK]> {
        self.tail.first_chunk().filter(|_| self.length <= BLOCK)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn append_to(self, out: &mut Vec<u8>) {
        match self.block() {
            Some(block) => append_start(out, block, self.length),
            None => self.apart(out, Self::append_any_to),
        }
    }

    /// Calls `rest` out of line. The run goes in parts, since as a whole it would be stored on the quick path too.
    #[inline(always)]
    pub(crate) fn apart<A, T>(self, argument: A, rest: impl FnOnce(Self, A) -> T) -> T {
        #[inline(never)]
        fn call<'a, A, T>(
            tail: &'a [u8],
            length: usize,
            argument: A,
            rest: impl FnOnce(Run<'a>, A) -> T,
        ) -> T {
            rest(Run { tail, length }, argument)
        }
        call(self.tail, self.length, argument, rest)
    }

    #[inline(always)]
    fn append_any_to(self, out: &mut Vec<u8>) {
        if self.length <= HALF {
            append_start(out, padded(self.tail).as_array(), self.length);
        } else if let Some(blocks) =
            self.tail.first_chunk::<{ 3 * BLOCK }>().filter(|it| self.length <= it.len())
        {
            append_start(out, blocks, self.length);
        } else {
            out.extend_from_slice(self.bytes());
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_utf8(self) -> bool {
        self.block().is_some_and(|block| first_marked(block, |bytes| bytes) >= self.length)
            || self.apart((), |run, ()| run.is_any_utf8())
    }

    #[inline(always)]
    fn is_any_utf8(self) -> bool {
        /// Below this length the library goes byte by byte.
        const SIMD_LENGTH: usize = 4 * HALF;
        const PLACES: u8x16 = u8x16::from_array([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]);
        if self.length >= SIMD_LENGTH {
            return simdutf8::basic::from_utf8(self.bytes()).is_ok();
        }
        if self.length <= HALF && padded(self.tail).to_bitmask().trailing_zeros() as usize >= self.length {
            return true;
        }
        let (mut alone, mut all) = ([[0; HALF]; 4], u8x16::splat(0));
        for (index, part) in alone.iter_mut().enumerate() {
            let left = u8x16::splat(self.length.saturating_sub(index * HALF) as u8);
            let bytes =
                padded(self.tail.get(index * HALF..).unwrap_or_default()) & PLACES.min(left).simd_eq(PLACES);
            (*part, all) = (bytes.to_array(), all | bytes);
        }
        all.to_bitmask() == 0 || simdutf8::basic::from_utf8(alone.as_flattened()).is_ok()
    }

    /// A block that starts with the whole run, if there is one and JSON needs no escape in the run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn plain_block(self) -> Option<&'a [u8; BLOCK]> {
        self.block().filter(|block| first_marked(block, special_in_json) >= self.length)
    }

    /// Appends the run up to its first quote, backslash or control character. Gives that, and the rest.
    #[inline(always)]
    pub(crate) fn append_plain_start(mut self, out: &mut Vec<u8>) -> Option<(u8, Self)> {
        loop {
            let (plain, width) = match self.tail.first_chunk() {
                Some(block) => {
                    let plain = first_marked(block, special_in_json);
                    append_start(out, block, plain.min(self.length));
                    (plain, BLOCK)
                }
                None => {
                    let half = padded(self.tail);
                    let plain = (special_in_json(half).to_bitmask() | 1 << HALF).trailing_zeros() as usize;
                    append_start(out, half.as_array(), plain.min(self.length));
                    (plain, HALF)
                }
            };
            if plain >= self.length {
                return None;
            }
            if plain < width {
                return Some((self.tail[plain], self.after(plain + 1)));
            }
            self = self.after(width);
        }
    }

    #[inline(always)]
    fn after(self, count: usize) -> Self {
        Self { tail: &self.tail[count..], length: self.length - count }
    }
}

/// Lends `fill` the next `SIZE` bytes of `out`, zeroed, and keeps as many as it says.
#[cfg_attr(not(debug_assertions), inline(always))]
#[allow(unsafe_code)]
pub fn append_with<const SIZE: usize>(out: &mut Vec<u8>, fill: impl FnOnce(&mut [u8; SIZE]) -> usize) {
    let start = out.len();
    if out.capacity() - start < SIZE {
        grow(out, SIZE);
    }
    // SAFETY: `SIZE` bytes from `start` are allocated, and an array of bytes needs no alignment. They
    // are initialised before they are lent, and the length grows by no more than `SIZE`.
    unsafe {
        let room = out.as_mut_ptr().add(start).cast::<[u8; SIZE]>();
        room.write([0; SIZE]);
        let kept = fill(&mut *room).min(SIZE);
        out.set_len(start + kept);
    }
}

#[cold]
#[inline(never)]
fn grow(out: &mut Vec<u8>, more: usize) {
    out.reserve(more);
}

/// Appends the first `length` bytes of `block`.
#[inline(always)]
pub fn append_start<const SIZE: usize>(out: &mut Vec<u8>, block: &[u8; SIZE], length: usize) {
    // Loaded first, so that the compiler sees that the zeros are never read.
    let block = *block;
    append_with(out, |room| {
        *room = block;
        length
    });
}

/// As `extend_from_slice`, which large functions would call out of line.
#[inline(always)]
pub(crate) fn append_all<const SIZE: usize>(out: &mut Vec<u8>, bytes: [u8; SIZE]) {
    append_start(out, &bytes, SIZE);
}

/// The first eight bytes, little-endian, with zeros past the end.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn word(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => {
            cold_path();
            short_word(bytes)
        }
    }
}

#[inline(never)]
fn short_word(bytes: &[u8]) -> u64 {
    let length = bytes.len();
    if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        return u64::from(u32::from_le_bytes(*first))
            | u64::from(u32::from_le_bytes(*last)) << (8 * (length - 4));
    }
    let at = |index: usize| u64::from(bytes[index]) << (8 * index);
    if length == 0 { 0 } else { at(0) | at(length / 2) | at(length - 1) }
}

/// The first sixteen bytes, with zeros past the end.
#[inline(always)]
fn padded(bytes: &[u8]) -> u8x16 {
    if let Some(half) = bytes.first_chunk() {
        return u8x16::from_array(*half);
    }
    let high =
        bytes.last_chunk().map_or(0, |last| u64::from_le_bytes(*last) >> 8 >> (8 * (HALF - 1 - bytes.len())));
    u8x16::from_array((u128::from(word(bytes)) | u128::from(high) << 64).to_le_bytes())
}

/// The index of the first byte in which `mark` sets the top bit, else the block's length.
#[inline(always)]
fn first_marked(block: &[u8; BLOCK], mark: impl Fn(u8x16) -> u8x16) -> usize {
    let bits = |start: usize| mark(padded(&block[start..])).to_bitmask() << start;
    (bits(0) | bits(HALF)).trailing_zeros() as usize
}

#[inline(always)]
fn special_in_json(bytes: u8x16) -> u8x16 {
    let is_control = bytes.min(u8x16::splat(0x1f)).simd_eq(bytes);
    bytes.simd_eq(u8x16::splat(b'"')) | bytes.simd_eq(u8x16::splat(b'\\')) | is_control
}

/// The index of the first quote, backslash or control character, or else the length of `text`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn find_special_in_json(text: &[u8]) -> usize {
    match text.first_chunk().map(|block| first_marked(block, special_in_json)) {
        Some(found @ ..BLOCK) => found,
        _ => find_far(text),
    }
}

#[inline(never)]
fn find_far(text: &[u8]) -> usize {
    let (blocks, rest) = text.as_chunks();
    for (index, block) in blocks.iter().enumerate() {
        if let found @ ..BLOCK = first_marked(block, special_in_json) {
            return index * BLOCK + found;
        }
    }
    // The zeros past the end are control characters, so one is found.
    let bits =
        |start: usize| special_in_json(padded(rest.get(start..).unwrap_or_default())).to_bitmask() << start;
    blocks.len() * BLOCK + (bits(0) | bits(HALF)).trailing_zeros() as usize
}

/// Compares whole words, without a call, even where the length of `prefix` is not a constant.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn starts_with(bytes: &[u8], prefix: &[u8]) -> bool {
    #[inline(always)]
    fn ends_match<const SIZE: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<SIZE>() == b.first_chunk() && a.last_chunk::<SIZE>() == b.last_chunk()
    }
    let Some(start) = bytes.get(..prefix.len()) else { return false };
    match prefix.len() {
        8..=16 => ends_match::<8>(start, prefix),
        4..8 => ends_match::<4>(start, prefix),
        17..=32 => ends_match::<16>(start, prefix),
        _ => start == prefix,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_agree_with_plain_loops_at_every_length() {
        let mut random = fastrand::Rng::with_seed(1);
        let is_special = |byte: &u8| matches!(byte, ..0x20 | b'"' | b'\\');
        for _ in 0..30_000 {
            let mut tail = vec![b'a'; random.usize(..110)];
            for _ in 0..random.usize(..3) {
                let (at, piece) =
                    (random.usize(..=tail.len()), random.choice(["é", "😀", "\"", "\\", "\0", "z"]));
                tail.splice(at..at, piece.unwrap().bytes());
            }
            let run = Run::new(&tail, random.usize(..=tail.len())).unwrap();
            assert_eq!(run.is_utf8(), str::from_utf8(run.bytes()).is_ok());
            assert_eq!(find_special_in_json(&tail), tail.iter().position(is_special).unwrap_or(tail.len()));
            assert_eq!(
                word(&tail).to_le_bytes(),
                std::array::from_fn(|at| tail.get(at).copied().unwrap_or(0))
            );
            assert_eq!(starts_with(&[b'a'; 40], run.bytes()), [b'a'; 40].starts_with(run.bytes()));

            let (mut whole, mut parts) = (vec![9], vec![9]);
            run.append_to(&mut whole);
            assert_eq!(whole[1..], *run.bytes());
            let rest = run.append_plain_start(&mut parts);
            assert!(!parts[1..].iter().any(is_special) && rest.is_none_or(|(byte, _)| is_special(&byte)));
            parts.extend(rest.iter().flat_map(|(byte, rest)| [byte].into_iter().chain(rest.bytes())));
            assert_eq!(parts, whole);
        }
    }

    #[test]
    fn no_more_is_kept_than_was_lent() {
        let mut out = Vec::new();
        append_with::<4>(&mut out, |_| 100);
        assert_eq!(out, [0; 4]);
    }
}
