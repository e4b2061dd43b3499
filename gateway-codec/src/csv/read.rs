//! `$CSV_to_JSON`: the whole text as an array, or row by row for `$Split`.

use std::marker::PhantomData;

use super::ReadOptions;
use super::layout::{Layout, TITLE_ADVICE};
use super::row::Cell;
use crate::block::Run;
use crate::json::Encoding;
use crate::message::Position;
use crate::split::Elements;
use crate::{Error, Limits, Result, scalar};

#[derive(Debug)]
pub struct Reader<E> {
    options: ReadOptions,
    limits: Limits,
    /// The last message's header. A file's rows all come with the same one.
    header: Option<Header>,
    cells: Vec<Cell>,
    unquoted: String,
    row_json: Vec<u8>,
    encoding: PhantomData<fn() -> E>,
}

#[derive(Debug)]
struct Header {
    layout: Layout,
    /// The text up to the first row of data, if that alone decides the layout.
    text: Option<Vec<u8>>,
    /// Each column's key as it is written before its value, padded for copying, and its length.
    keys: Option<Vec<(Vec<u8>, usize)>>,
}

/// The rows of one message.
pub struct Table<'a, E> {
    reader: &'a mut Reader<E>,
    data: &'a str,
    at: usize,
    /// The number of the next row, as a spreadsheet would show it.
    row: u64,
    index: usize,
}

impl<E: Encoding> Reader<E> {
    pub fn new(options: ReadOptions, limits: Limits) -> Self {
        let (header, cells, unquoted, row_json) = Default::default();
        Self { options, limits, header, cells, unquoted, row_json, encoding: PhantomData }
    }

    pub fn convert(&mut self, text: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let (start, limits) = (out.len(), self.limits);
        let mut table = self.rows(text, Position::default())?;
        E::open_array(out);
        while table.seek()? {
            E::before_element(table.index == 0, out);
            table.write_row(out)?;
            limits.check_size(out.len() - start)?;
        }
        E::close_array(out);
        Ok(())
    }

    /// `position` numbers a row that has been cut from a longer text.
    pub fn rows<'a>(&'a mut self, text: &'a [u8], position: Position) -> Result<Table<'a, E>> {
        let header = match self.header.take() {
            Some(last) if last.text.as_ref().is_some_and(|above| text.starts_with(above)) => last,
            _ => Header::new::<E>(text, &self.options)?,
        };
        let Layout { data_start, rows_above, .. } = self.header.insert(header).layout;
        let row = position.row.unwrap_or(rows_above + 1);
        let index = position.row.and(position.offset).map_or(0, |index| index as usize);
        let data = &text[data_start..];
        let data = scalar::utf8(data).map_err(|_| self.not_utf8(data, row))?;
        Ok(Table { reader: self, data, at: 0, row, index })
    }

    #[cold]
    fn not_utf8(&self, data: &[u8], mut row: u64) -> Error {
        let valid = data.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
        let mut at = 0;
        while let Some(end) =
            self.header.as_ref().map(|it| it.layout.dialect.extent(data, at).end).filter(|end| *end <= valid)
        {
            (at, row) = (end, row + 1);
        }
        Error::new(format!("row {row} is not UTF-8; a spreadsheet saves that as \"CSV UTF-8\""))
    }
}

impl Header {
    fn new<E: Encoding>(text: &[u8], options: &ReadOptions) -> Result<Self> {
        let layout = Layout::read(text, options)?;
        let key = |(index, name): (usize, &String)| {
            let mut key = Vec::new();
            E::key(index == 0, Run::of(name.as_bytes()), &mut key);
            let length = key.len();
            key.resize(length + 3 * crate::block::BLOCK, 0);
            (key, length)
        };
        let keys = layout.columns.as_ref().map(|columns| columns.iter().enumerate().map(key).collect());
        Ok(Self { text: layout.is_settled.then(|| text[..layout.data_start].to_vec()), layout, keys })
    }
}

impl<E: Encoding> Table<'_, E> {
    /// Reads the cells of the next row that is not blank.
    #[inline]
    fn seek(&mut self) -> Result<bool> {
        let Reader { header: Some(header), cells, .. } = self.reader else { return Ok(false) };
        while self.at < self.data.len() {
            let extent = header.layout.dialect.cells(self.data.as_bytes(), self.at, cells);
            if let Some(flaw) = extent.flaw {
                return Err(Error::new(format!("row {}: {flaw}", self.row)));
            }
            (self.at, self.row) = (extent.end, self.row + 1);
            if !extent.is_blank {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline]
    fn write_row(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let Reader { header, cells, unquoted, options, .. } = self.reader;
        self.index += 1;
        let Some(keys) = header.as_ref().and_then(|header| header.keys.as_ref()) else {
            E::open_array(out);
            for (index, cell) in cells.iter().enumerate() {
                E::before_element(index == 0, out);
                E::string(cell.run(self.data, unquoted), out);
            }
            E::close_array(out);
            return Ok(());
        };
        let is_padding = |surplus: &[Cell]| surplus.iter().all(|cell| cell.range.is_empty());
        if !cells.get(keys.len()..).is_some_and(is_padding) {
            let may_have_title =
                options.headers.is_none() && (self.index == 1 || keys.len() == 1) && cells.len() > keys.len();
            return Err(wrong_width(self.row - 1, cells.len(), keys.len(), may_have_title));
        }
        E::open_object(out);
        for ((key, length), cell) in keys.iter().zip(cells) {
            Run::new(key, *length).unwrap_or(Run::of(key)).append_to(out);
            E::string(cell.run(self.data, unquoted), out);
        }
        E::close_object(out);
        Ok(())
    }
}

#[cold]
fn wrong_width(row: u64, cells: usize, columns: usize, may_have_title: bool) -> Error {
    let advice = if may_have_title { format!("; {TITLE_ADVICE}") } else { String::new() };
    let plural = if cells == 1 { "" } else { "s" };
    Error::new(format!("row {row} has {cells} cell{plural}, but the header names {columns}{advice}"))
}

impl<E: Encoding> Elements for Table<'_, E> {
    const IS_CBOR: bool = E::IS_CBOR;

    fn limits(&self) -> Limits {
        self.reader.limits
    }

    #[inline]
    fn next(&mut self) -> Result<Option<(usize, &[u8])>> {
        if !self.seek()? {
            return Ok(None);
        }
        let (index, mut json) = (self.index, std::mem::take(&mut self.reader.row_json));
        json.clear();
        let written = self.write_row(&mut json);
        self.reader.row_json = json;
        written.map(|()| Some((index, self.reader.row_json.as_slice())))
    }
}
