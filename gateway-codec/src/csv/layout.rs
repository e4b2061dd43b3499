//! What the top of a CSV text says: its delimiter, its columns, and where the data starts.

use std::collections::HashSet;

use super::row::{Dialect, Extent};
use super::{ReadOptions, RowEnds};
use crate::{Error, Result, scalar};

const CANDIDATES: [u8; 3] = [b',', b';', b'\t'];
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
pub(super) const TITLE_ADVICE: &str = "if a title stands above the header, set `skipRows`";

#[derive(Debug, Clone)]
pub struct Layout {
    pub(super) dialect: Dialect,
    /// The first byte after the header.
    pub data_start: usize,
    /// The rows before that byte, blank ones included.
    pub rows_above: u64,
    /// The first byte after any byte-order mark and `sep=` line.
    table_start: usize,
    /// Whether the rows after `data_start` had no say in this layout.
    pub(super) is_settled: bool,
    /// `None` gives rows as arrays.
    pub(super) columns: Option<Vec<String>>,
}

/// Walks rows from the top.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
    rows: u64,
}

impl Cursor<'_> {
    /// Moves to the next row that is not blank, and says how many cells it has.
    fn seek(&mut self, dialect: Dialect) -> Option<(usize, Extent)> {
        while self.at < self.text.len() {
            let mut cells = 0;
            let extent = dialect.scan(self.text, self.at, |_| cells += 1);
            if !extent.is_blank {
                return Some((cells, extent));
            }
            (self.at, self.rows) = (extent.end, self.rows + 1);
        }
        None
    }

    fn next(&mut self, dialect: Dialect) -> Option<(usize, Extent)> {
        let (cells, extent) = self.seek(dialect)?;
        (self.at, self.rows) = (extent.end, self.rows + 1);
        Some((cells, extent))
    }
}

impl Layout {
    /// `text` must hold at least the header and the two rows after it, or all that there is.
    pub fn read(text: &[u8], options: &ReadOptions) -> Result<Self> {
        let after_mark = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let (declared, table) = match after_mark {
            [b's', b'e', b'p', b'=', delimiter, b'\r', b'\n', table @ ..]
            | [b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', table @ ..]
                if delimiter.is_ascii() && !b"\"\r\n".contains(delimiter) =>
            {
                (Some(*delimiter), table)
            }
            table => (None, table),
        };
        let table_start = text.len() - table.len();
        let top = Cursor { text, at: table_start, rows: 0 };
        let given = options.delimiter.or(declared);
        let (dialect, mut cursor) = match given {
            Some(delimiter) => first_row(top, delimiter, options),
            None => detect(top, options)?,
        };
        let columns = match &options.headers {
            Some(headers) => Some(headers.clone()).filter(|headers| !headers.is_empty()),
            None => Some(header(&mut cursor, dialect, options)?),
        };
        let above = &text[..cursor.at];
        let has_header = options.headers.is_none();
        let is_decided = given.is_some()
            || has_header
                && CANDIDATES.iter().filter(|it| above.contains(it)).count() == 1
                && columns.iter().any(|it| it.len() > 1);
        let has_whole_header = columns.iter().any(|it| !it.is_empty()) && above.ends_with(b"\n");
        let is_settled = is_decided
            && if has_header {
                has_whole_header
            } else {
                declared.is_some() && options.skip_rows == 0 && above.ends_with(b"\n")
            };
        Ok(Self { dialect, data_start: cursor.at, rows_above: cursor.rows, table_start, is_settled, columns })
    }

    /// For the rows of `text` from `data_start` on.
    pub fn row_ends(&self, text: &[u8]) -> RowEnds {
        RowEnds::new(self.dialect, &text[..self.data_start])
    }

    /// What to put before a lone row of `text`, so that it is read as it would be in its place.
    pub fn preamble(&self, text: &[u8]) -> Vec<u8> {
        let above = &text[self.table_start..self.data_start];
        let line_break = if above.ends_with(b"\r") { &b"\n"[..] } else { &[] };
        [b"sep=", &[self.dialect.delimiter][..], b"\n", above, line_break].concat()
    }
}

/// The dialect with this delimiter, and a cursor at the table's first row.
fn first_row<'a>(mut cursor: Cursor<'a>, delimiter: u8, options: &ReadOptions) -> (Dialect, Cursor<'a>) {
    let tight = Dialect { delimiter, is_spaced: false };
    for _ in 0..options.skip_rows {
        if cursor.next(tight).is_none() {
            break;
        }
    }
    cursor.seek(tight);
    // Only a header can show that spaces belong to the delimiter: in data they may be data.
    let spaced = Dialect { delimiter, is_spaced: true };
    let (mut cells, mut spaces) = (0, 0);
    spaced.scan(cursor.text, cursor.at, |cell| {
        let start = cell.range.start - usize::from(cell.is_quoted);
        spaces += usize::from(cells > 0 && cursor.text[..start].ends_with(&[delimiter, b' ']));
        cells += 1;
    });
    let is_spaced = options.headers.is_none() && cells > 1 && spaces == cells - 1;
    (if is_spaced { spaced } else { tight }, cursor)
}

/// How the first three rows look with one delimiter.
struct Trial<'a> {
    dialect: Dialect,
    cursor: Cursor<'a>,
    /// The number of cells, for each row that is well formed.
    widths: [Option<usize>; 3],
}

fn detect<'a>(top: Cursor<'a>, options: &ReadOptions) -> Result<(Dialect, Cursor<'a>)> {
    let trials = CANDIDATES.map(|delimiter| {
        let (dialect, cursor) = first_row(top, delimiter, options);
        let mut ahead = cursor;
        let widths = [(); 3].map(|()| {
            ahead.next(dialect).filter(|(_, extent)| extent.flaw.is_none()).map(|(cells, _)| cells)
        });
        Trial { dialect, cursor, widths }
    });
    let mut left: Vec<&Trial<'_>> = trials.iter().filter(|trial| trial.widths[0] > Some(1)).collect();
    if left.is_empty() {
        let has_table_below =
            |trial: &Trial<'_>| trial.widths[1] > Some(1) && trial.widths[1] == trial.widths[2];
        if options.headers.is_none() && trials.iter().any(has_table_below) {
            return Err(Error::new(format!(
                "the first row has one cell, and the next rows have more: {TITLE_ADVICE}, or else `delimiter`"
            )));
        }
        return Ok((trials[0].dialect, trials[0].cursor));
    }
    let named = options.headers.as_ref().map(Vec::len);
    prefer(&mut left, |trial| trial.widths[0] == named);
    prefer(&mut left, |trial| trial.widths[0] == trial.widths[1]);
    if options.headers.is_none() {
        let widest = left.iter().map(|trial| trial.widths[0]).max().flatten();
        prefer(&mut left, |trial| trial.widths[0] == widest);
    }
    match left.as_slice() {
        [only] => Ok((only.dialect, only.cursor)),
        _ => Err(Error::new(
            "more than one of comma, semicolon and tab could be the delimiter: set `delimiter`",
        )),
    }
}

/// Narrows the choice, unless that would leave none.
fn prefer<T>(choices: &mut Vec<T>, is_better: impl Fn(&T) -> bool) {
    if choices.iter().any(&is_better) {
        choices.retain(is_better);
    }
}

fn header(cursor: &mut Cursor<'_>, dialect: Dialect, options: &ReadOptions) -> Result<Vec<String>> {
    let (start, mut cells) = (cursor.at, Vec::new());
    let Some((_, extent)) = cursor.next(dialect) else { return Ok(Vec::new()) };
    let in_header = |reason: &str| Error::new(format!("row {}, the header: {reason}", cursor.rows));
    if let Some(flaw) = extent.flaw {
        return Err(in_header(flaw));
    }
    let row = scalar::utf8(&cursor.text[start..extent.end]).map_err(|error| in_header(error.reason()))?;
    dialect.cells(row.as_bytes(), 0, &mut cells);
    let mut unquoted = String::new();
    let mut names: Vec<String> = cells
        .iter()
        .map(|cell| {
            let name = cell.text(row, &mut unquoted);
            expected_spelling(if cell.is_quoted { name } else { name.trim() }, &options.expected_names)
                .to_owned()
        })
        .collect();
    // A spreadsheet pads every row to the widest.
    names.truncate(
        cells
            .iter()
            .rposition(|cell| cell.is_quoted || !row[cell.range.clone()].trim().is_empty())
            .map_or(0, |last| last + 1),
    );
    let mut seen = HashSet::new();
    match names.iter().find(|name| !seen.insert(name.as_str())) {
        Some(name) if name.is_empty() => Err(in_header(&format!("two columns have no name; {TITLE_ADVICE}"))),
        Some(name) => Err(in_header("two columns have this name").in_field(name)),
        None => Ok(names),
    }
}

fn expected_spelling<'a>(name: &'a str, expected: &'a [String]) -> &'a str {
    let mut alike = expected.iter().filter(|known| known.eq_ignore_ascii_case(name.trim()));
    match (alike.next(), alike.next()) {
        (Some(only), None) => only,
        _ => name,
    }
}
