//! Large parts of the output that are out of order are moved once, when the message is complete.
//!
//! Moving them as each record or array ends would copy the innermost once for every level above it.

use std::cmp::Reverse;
use std::ops::Range;

use crate::avro::wire::Pending;

/// Up to so many bytes are moved at once. Whatever holds a larger part is larger too, so a part that
/// waits is never moved from under its note.
pub const MOST_MOVED_AT_ONCE: usize = 4096;

#[derive(Debug, Default)]
pub struct Layout {
    parts: Vec<Part>,
    pieces: Vec<Range<usize>>,
}

#[derive(Debug)]
struct Part {
    bytes: Range<usize>,
    /// In [`Layout::pieces`]: the same bytes, in their right order.
    pieces: Range<usize>,
}

impl Layout {
    #[inline(always)]
    pub fn reset(&mut self) {
        self.parts.clear();
        self.pieces.clear();
    }

    pub fn defer(&mut self, bytes: Range<usize>, pieces: impl IntoIterator<Item = Range<usize>>) {
        let first = self.pieces.len();
        self.pieces.extend(pieces.into_iter().filter(|piece| !piece.is_empty()));
        self.parts.push(Part { bytes, pieces: first..self.pieces.len() });
    }

    /// Brings the last `others` bytes of the output to the count that they belong to.
    pub(crate) fn join_count(&mut self, count: Pending, others: usize, out: &mut [u8]) {
        let (start, items_end, end) = (count.place(), out.len() - others, out.len());
        if end - start <= MOST_MOVED_AT_ONCE {
            return count.join(others, out);
        }
        self.defer(start..end, [start..start + 1, items_end..end, start + 1..items_end]);
    }

    /// The output has been cut back to this length.
    pub fn truncate(&mut self, length: usize) {
        while let Some(part) = self.parts.pop_if(|part| part.bytes.end > length) {
            self.pieces.truncate(part.pieces.start);
        }
    }

    #[inline(always)]
    pub fn apply(&mut self, out: &mut [u8], spare: &mut Vec<u8>) {
        if !self.parts.is_empty() {
            self.move_all(out, spare);
        }
    }

    fn move_all(&mut self, out: &mut [u8], spare: &mut Vec<u8>) {
        // A part comes before those inside it, which were noted earlier.
        self.parts.sort_unstable_by_key(|part| (part.bytes.start, Reverse(part.pieces.start)));
        let start = self.parts[0].bytes.start;
        spare.clear();
        self.gather(start..out.len(), &self.parts, out, spare);
        out[start..].copy_from_slice(spare);
    }

    fn gather(&self, mut bytes: Range<usize>, mut parts: &[Part], out: &[u8], ordered: &mut Vec<u8>) {
        while let [part, later @ ..] = &parts[parts.partition_point(|part| part.bytes.start < bytes.start)..]
            && part.bytes.start < bytes.end
        {
            ordered.extend_from_slice(&out[bytes.start..part.bytes.start]);
            for piece in &self.pieces[part.pieces.clone()] {
                self.gather(piece.clone(), later, out, ordered);
            }
            (bytes.start, parts) = (part.bytes.end, later);
        }
        ordered.extend_from_slice(&out[bytes]);
    }
}
