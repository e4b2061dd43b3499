//! Finds where rows end, in text that comes a piece at a time.

use memchr::{memchr, memchr3};

use super::row::Dialect;

#[derive(Debug)]
pub struct RowEnds {
    dialect: Dialect,
    is_in_quotes: bool,
    /// Whether a quote would open quotes again, as the second of a pair does.
    has_just_closed: bool,
    /// The two bytes before the next piece.
    before: [u8; 2],
}

impl RowEnds {
    pub(super) fn new(dialect: Dialect, above: &[u8]) -> Self {
        let last = if above.ends_with(b"\r") { b'\r' } else { b'\n' };
        Self { dialect, is_in_quotes: false, has_just_closed: false, before: [b'\n', last] }
    }

    /// Where in `piece` the current row ends, and where the next starts. The text from there on
    /// is the next piece.
    pub fn find(&mut self, piece: &[u8]) -> Option<(usize, usize)> {
        let mut at =
            usize::from(!self.is_in_quotes && self.before[1] == b'\r' && piece.first() == Some(&b'\n'));
        let before = |at: usize, back: usize| {
            at.checked_sub(back).map_or_else(|| self.before[2 + at - back], |at| piece[at])
        };
        let (mut is_in_quotes, mut closed_at) = (self.is_in_quotes, self.has_just_closed.then_some(0));
        let end = loop {
            let next = if is_in_quotes {
                memchr(b'"', &piece[at..])
            } else {
                memchr3(b'"', b'\n', b'\r', &piece[at..])
            };
            let Some(found) = next.map(|skipped| at + skipped) else { break None };
            at = found + 1;
            if piece[found] != b'"' {
                break Some((found, at + usize::from(piece[found..].starts_with(b"\r\n"))));
            }
            if is_in_quotes {
                (is_in_quotes, closed_at) = (false, Some(at));
            } else {
                let Dialect { delimiter, is_spaced } = self.dialect;
                let is_after_space = is_spaced && [before(found, 2), before(found, 1)] == [delimiter, b' '];
                is_in_quotes = closed_at == Some(found)
                    || is_after_space
                    || [delimiter, b'\n', b'\r'].contains(&before(found, 1));
            }
        };
        let used = end.map_or(piece.len(), |(_, next)| next);
        self.before = [before(used, 2), before(used, 1)];
        (self.is_in_quotes, self.has_just_closed) = (is_in_quotes, closed_at == Some(used));
        end
    }

    /// Whether the reader would skip this row.
    pub fn is_blank(&self, row: &[u8]) -> bool {
        row.iter().all(|byte| *byte == self.dialect.delimiter || byte.is_ascii_whitespace())
    }
}
