//! Binary deltas: a run of "copy this range of the old value" and "insert these bytes".

use super::cbor::{self, BYTES, UNSIGNED};
use super::encoding::{Malformed, PayloadError, Reader, Writer};

/// Replaces the contents of `new` with the result, of at most `limit` bytes.
pub fn apply(old: &[u8], delta: &[u8], limit: usize, new: &mut Vec<u8>) -> Result<(), PayloadError> {
    new.clear();
    let mut append = |piece: &[u8]| {
        if piece.len() > limit - new.len() {
            return Err(PayloadError::TooLarge);
        }
        new.extend_from_slice(piece);
        Ok(())
    };
    if delta == cbor::NULL {
        return append(old);
    }
    let mut reader = Reader(delta);
    while !reader.is_empty() {
        append(next_piece(&mut reader, old)?)?;
    }
    Ok(())
}

fn next_piece<'a>(reader: &mut Reader<'a>, old: &'a [u8]) -> Result<&'a [u8], Malformed> {
    const UNKNOWN: Malformed = Malformed("an item is neither a copy nor an insertion");
    match cbor::read_head(reader)? {
        (BYTES, length) => reader.take(length),
        (UNSIGNED, start) => {
            let (UNSIGNED, length) = cbor::read_head(reader)? else { return Err(UNKNOWN) };
            let mut old = Reader(old);
            let copied = old.take(start).and_then(|_| old.take(length));
            copied.map_err(|_| Malformed("a copy reaches beyond the previous value"))
        }
        _ => Err(UNKNOWN),
    }
}

/// A delta that keeps the common start and end, if that is smaller than `new` itself.
///
/// It is never a single byte, which some clients read as "no change" whatever it is.
pub fn diff(old: &[u8], new: &[u8]) -> Option<Vec<u8>> {
    let prefix = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let ends = old[prefix..].iter().rev().zip(new[prefix..].iter().rev());
    let suffix = ends.take_while(|(a, b)| a == b).count();
    if prefix + suffix == 0 {
        return None;
    }
    let mut delta = Writer::default();
    copy(0, prefix, &mut delta);
    let middle = &new[prefix..new.len() - suffix];
    if !middle.is_empty() {
        cbor::write_head(BYTES, middle.len() as u64, &mut delta);
        delta.raw(middle);
    }
    copy(old.len() - suffix, suffix, &mut delta);
    (delta.0.len() < new.len()).then_some(delta.0)
}

fn copy(start: usize, length: usize, delta: &mut Writer) {
    if length > 0 {
        cbor::write_head(UNSIGNED, start as u64, delta);
        cbor::write_head(UNSIGNED, length as u64, delta);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(old: &[u8], delta: &[u8], limit: usize) -> Result<Vec<u8>, PayloadError> {
        let mut new = b"left over".to_vec();
        apply(old, delta, limit, &mut new).map(|()| new)
    }

    #[test]
    fn copies_may_repeat_and_go_backwards() {
        assert_eq!(applied(b"abcd", b"\x02\x02\x41-\x00\x03\x00\x01", 7).unwrap(), b"cd-abca");
        assert_eq!(applied(b"abcd", b"\xf6", 4).unwrap(), b"abcd");
        assert_eq!(applied(b"abcd", b"", 4).unwrap(), b"");
    }

    #[test]
    fn bounds_and_size_are_checked() {
        let far = [&[0x1b][..], &[0xff; 8], &[0x02]].concat();
        for delta in [&b"\x02\x03"[..], b"\x00", b"\x43ab", b"\x00\x41a", b"\x61a", b"\x5f", &far] {
            assert!(matches!(applied(b"abcd", delta, 99), Err(PayloadError::Malformed(_))), "{delta:?}");
        }
        assert_eq!(applied(b"abcd", &b"\x00\x04".repeat(3), 11), Err(PayloadError::TooLarge));
    }

    #[test]
    fn a_diff_is_smaller_and_rebuilds_the_value() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut deltas = 0;
        for _ in 0..2000 {
            let old: Vec<u8> = (0..random.usize(..600)).map(|_| random.u8(..3)).collect();
            let start = random.usize(..=old.len());
            let end = random.usize(start..=old.len());
            let middle: Vec<u8> = (0..random.usize(..40)).map(|_| random.u8(..3)).collect();
            let new = [&old[..start], &middle, &old[end..]].concat();
            if let Some(delta) = diff(&old, &new) {
                assert!((2..new.len()).contains(&delta.len()));
                assert_eq!(applied(&old, &delta, new.len()).unwrap(), new);
                deltas += 1;
            }
        }
        assert!(deltas > 1500);
    }
}
