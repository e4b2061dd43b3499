//! Splits one row into cells.

use std::ops::Range;

use memchr::memchr;

use crate::block::Run;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    pub(super) delimiter: u8,
    /// Whether a space follows each delimiter, as in `a, b, c`.
    pub(super) is_spaced: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Cell {
    /// Without any quotes around it.
    pub range: Range<usize>,
    pub is_quoted: bool,
    pub has_doubled_quotes: bool,
}

/// How far a row reaches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    /// Where the next row starts.
    pub end: usize,
    /// Only delimiters and spaces, which is how a spreadsheet saves an empty row.
    pub is_blank: bool,
    pub(super) flaw: Option<&'static str>,
}

impl Dialect {
    /// The row that starts at `start`.
    pub fn extent(self, text: &[u8], start: usize) -> Extent {
        self.scan(text, start, drop)
    }

    pub(super) fn cells(self, text: &[u8], start: usize, cells: &mut Vec<Cell>) -> Extent {
        cells.clear();
        self.scan(text, start, |cell| cells.push(cell))
    }

    #[inline(always)]
    pub(super) fn scan(self, text: &[u8], start: usize, mut take: impl FnMut(Cell)) -> Extent {
        let (mut at, mut is_blank, mut flaw) = (start, true, None);
        loop {
            if text.get(at) == Some(&b'"') {
                is_blank = false;
                let Some((close, has_doubled_quotes)) = closing_quote(text, at + 1) else {
                    return Extent { end: text.len(), is_blank, flaw: Some("a quote is never closed") };
                };
                take(Cell { range: at + 1..close, is_quoted: true, has_doubled_quotes });
                at = self.cell_end(text, close + 1);
                if !is_spaces(&text[close + 1..at]) {
                    flaw = Some("text follows a closing quote; a quote within quotes is written twice");
                }
            } else {
                let end = self.cell_end(text, at);
                is_blank = is_blank && is_spaces(&text[at..end]);
                take(Cell { range: at..end, is_quoted: false, has_doubled_quotes: false });
                at = end;
            }
            let end = match text[at..] {
                [] => at,
                [b'\r', b'\n', ..] => at + 2,
                [b'\r' | b'\n', ..] => at + 1,
                _ => {
                    at += 1 + usize::from(self.is_spaced && text.get(at + 1) == Some(&b' '));
                    continue;
                }
            };
            return Extent { end, is_blank, flaw };
        }
    }

    /// The next delimiter or line break. Cells are too short for a vector search to pay.
    #[inline(always)]
    fn cell_end(self, text: &[u8], start: usize) -> usize {
        const ONES: u64 = u64::MAX / 255;
        let zero_bytes = |word: u64| word.wrapping_sub(ONES) & !word & (ONES << 7);
        let mut at = start;
        while let Some(word) = text[at..].first_chunk().map(|bytes| u64::from_le_bytes(*bytes)) {
            let matches = |byte: u8| zero_bytes(word ^ (ONES * u64::from(byte)));
            let found = matches(self.delimiter) | matches(b'\n') | matches(b'\r');
            if found != 0 {
                return at + found.trailing_zeros() as usize / 8;
            }
            at += 8;
        }
        at + text[at..]
            .iter()
            .take_while(|&&byte| byte != self.delimiter && byte != b'\n' && byte != b'\r')
            .count()
    }
}

#[inline]
fn is_spaces(text: &[u8]) -> bool {
    text.iter().all(|byte| matches!(byte, b' ' | b'\t'))
}

fn closing_quote(text: &[u8], mut at: usize) -> Option<(usize, bool)> {
    let mut has_doubled_quotes = false;
    loop {
        at += memchr(b'"', &text[at..])?;
        if text.get(at + 1) != Some(&b'"') {
            return Some((at, has_doubled_quotes));
        }
        has_doubled_quotes = true;
        at += 2;
    }
}

impl Cell {
    #[inline(always)]
    pub fn run<'a>(&self, row: &'a str, unquoted: &'a mut String) -> Run<'a> {
        match Run::new(&row.as_bytes()[self.range.start..], self.range.len()) {
            Some(run) if !self.has_doubled_quotes => run,
            _ => Run::of(self.text(row, unquoted).as_bytes()),
        }
    }

    #[inline]
    pub fn text<'a>(&self, row: &'a str, unquoted: &'a mut String) -> &'a str {
        let text = &row[self.range.clone()];
        if !self.has_doubled_quotes {
            return text;
        }
        unquoted.clear();
        // Each pair of quotes ends two pieces, of which the second is the quote alone.
        unquoted.extend(text.split_inclusive('"').step_by(2));
        unquoted
    }
}
