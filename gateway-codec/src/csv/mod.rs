//! CSV as in RFC 4180, and as spreadsheets really save it.

mod ends;
mod layout;
mod read;
mod row;
#[cfg(test)]
mod tests;
mod write;

use serde::{Deserialize, Serialize};

pub use ends::RowEnds;
pub use layout::Layout;
pub use read::Reader;
pub use write::Writer;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadOptions {
    /// `None` reads them from the first row, and an empty list gives rows as arrays.
    pub headers: Option<Vec<String>>,
    pub delimiter: Option<u8>,
    /// Rows above the table, not counting blank ones.
    pub skip_rows: usize,
    /// The keys that a later step knows. A header that differs from one only in case becomes it.
    pub expected_names: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WriteOptions {
    pub headers: Option<Vec<String>>,
    pub ignore_unknown_fields: bool,
    pub delimiter: Option<u8>,
    pub escape_formulas: Option<bool>,
}
