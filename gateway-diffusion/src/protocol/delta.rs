//! Binary deltas: a run of "copy this range of the old value" and "insert these bytes".

use foldhash::HashMap;

use super::cbor::{self, BYTES, UNSIGNED};
use super::encoding::{Malformed, PayloadError, Reader, Writer};

/// The shortest run worth looking for: a copy and the head of the next insertion take about half of it.
const BLOCK: usize = 16;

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

/// A delta from `old` to `new`, if one is found that is smaller than `new` itself. Takes linear time.
///
/// It is never a single byte, which some clients read as "no change" whatever it is.
pub fn diff(old: &[u8], new: &[u8]) -> Option<Vec<u8>> {
    let prefix = common_prefix(old, new);
    let suffix = common_suffix(&old[prefix..], &new[prefix..]);
    let mut delta = Writer::default();
    copy(0, prefix, &mut delta);
    diff_middle(&old[prefix..old.len() - suffix], prefix, &new[prefix..new.len() - suffix], &mut delta);
    copy(old.len() - suffix, suffix, &mut delta);
    (delta.0.len() < new.len()).then_some(delta.0)
}

/// Copies the runs that two changes leave between them. One change to a text is already two, since its
/// length comes first. `old` starts at `offset` in the whole value.
fn diff_middle(old: &[u8], offset: usize, mut new: &[u8], delta: &mut Writer) {
    // In reverse, so that the first of equal blocks stays, which has the longest run after it.
    let blocks: HashMap<&[u8], usize> =
        old.chunks_exact(BLOCK).enumerate().rev().map(|(index, block)| (block, index * BLOCK)).collect();
    while let Some((in_new, &in_old)) =
        new.windows(BLOCK).enumerate().find_map(|(index, window)| Some((index, blocks.get(window)?)))
    {
        let before = common_suffix(&old[..in_old], &new[..in_new]);
        let after = common_prefix(&old[in_old..], &new[in_new..]);
        insert(&new[..in_new - before], delta);
        copy(offset + in_old - before, before + after, delta);
        new = &new[in_new + after..];
    }
    insert(new, delta);
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0);
    let same = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    same + a[same..].iter().zip(&b[same..]).take_while(|(a, b)| a == b).count()
}

fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_rchunks::<BLOCK>().1.iter().rev().zip(b.as_rchunks::<BLOCK>().1.iter().rev());
    let same = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    same + a.iter().rev().skip(same).zip(b.iter().rev().skip(same)).take_while(|(a, b)| a == b).count()
}

fn insert(bytes: &[u8], delta: &mut Writer) {
    if !bytes.is_empty() {
        cbor::write_head(BYTES, bytes.len() as u64, delta);
        delta.raw(bytes);
    }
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
            let mut new = old.clone();
            for _ in 0..random.usize(..4) {
                let start = random.usize(..=new.len());
                let end = random.usize(start..=new.len().min(start + 200));
                new.splice(start..end, (0..random.usize(..40)).map(|_| random.u8(..3)));
            }
            if let Some(delta) = diff(&old, &new) {
                assert!((2..new.len()).contains(&delta.len()));
                assert_eq!(applied(&old, &delta, new.len()).unwrap(), new);
                deltas += 1;
            }
        }
        assert!(deltas > 1500);
    }

    #[test]
    fn changes_far_apart_cost_little() {
        let mut old = vec![0; 10_000];
        fastrand::Rng::with_seed(2).fill(&mut old);
        let new = [b"first", &old[3..5000], b"second", &old[5000..9990], b"third"].concat();
        assert!(diff(&old, &new).unwrap().len() < 40);
    }
}
