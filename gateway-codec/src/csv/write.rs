//! `$JSON_to_CSV_String`.

use std::collections::HashMap;
use std::ops::Range;

use super::WriteOptions;
use crate::block::{BLOCK, Run};
use crate::json::decimal::Decimal;
use crate::json::walk::{in_member, skip};
use crate::json::{Bare, Encoding, Kind, Literal, Reader, Scalar, Scratch, Writer as _};
use crate::{Error, Result};

#[derive(Debug)]
pub struct Writer {
    style: Style,
    columns: Option<Vec<Column>>,
    header_line: Vec<u8>,
    column_of: HashMap<Vec<u8>, usize>,
    ignores_unknown: bool,
    /// The producer's order: which column came first, and which after each.
    successors: Vec<usize>,
    /// Where each column's cell stands in its row, with its delimiter. An absent one is empty.
    places: Vec<Range<usize>>,
    unordered: Vec<u8>,
}

#[derive(Debug)]
struct Column {
    name: String,
    /// As a key in text, and in CBOR.
    spellings: (Vec<u8>, Vec<u8>),
}

impl Column {
    #[inline(always)]
    fn key(&self) -> Literal<'_> {
        Literal { name: &self.name, text: &self.spellings.0, cbor: &self.spellings.1 }
    }
}

#[derive(Debug, Clone, Copy)]
struct Style {
    delimiter: u8,
    escapes_formulas: bool,
}

impl Writer {
    pub fn new(options: WriteOptions) -> Self {
        let style = Style {
            delimiter: options.delimiter.unwrap_or(b','),
            escapes_formulas: options.escape_formulas == Some(true),
        };
        let mut header_line = Vec::new();
        if let Some(headers) = &options.headers {
            for name in headers {
                style.text(Run::of(name.as_bytes()), &mut header_line);
                header_line.push(style.delimiter);
            }
            style.end_row(0, &mut header_line);
        }
        let column_of =
            options.headers.iter().flatten().map(|name| name.clone().into_bytes()).zip(0..).collect();
        let column = |name: String| Column { spellings: Literal::spell(&name), name };
        let columns: Option<Vec<_>> = options.headers.map(|names| names.into_iter().map(column).collect());
        Self {
            style,
            successors: (0..=columns.as_ref().map_or(0, Vec::len)).collect(),
            columns,
            header_line,
            column_of,
            ignores_unknown: options.ignore_unknown_fields,
            places: Vec::new(),
            unordered: Vec::new(),
        }
    }

    pub fn header_line(&self) -> &[u8] {
        &self.header_line
    }

    /// Takes an array of rows or, with `headers`, one object.
    pub fn convert<E: Encoding>(
        &mut self,
        json: &[u8],
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        scratch.start(out);
        let mut reader = E::Reader::new(json)?;
        out.extend_from_slice(&self.header_line);
        let Some(mut rows) = reader.open_array()? else {
            self.row(&mut reader, out, scratch)?;
            return reader.finish();
        };
        let mut index = 0;
        while reader.next_element(&mut rows)? {
            self.row(&mut reader, out, scratch).map_err(|error| error.at_index(index))?;
            scratch.check_output(out)?;
            index += 1;
        }
        reader.finish()
    }

    fn row<'a, R: Reader<'a>>(
        &mut self,
        reader: &mut R,
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let start = out.len();
        match reader.kind()? {
            Kind::Array => self.array_row(reader, out, scratch)?,
            Kind::Object if self.columns.is_some() => self.object_row(reader, out, scratch)?,
            Kind::Object => {
                return Err(Error::new("an object needs the parameter `headers`, which names the columns"));
            }
            Kind::Scalar => return Err(reader.unexpected("a row")),
        }
        self.style.end_row(start, out);
        Ok(())
    }

    fn array_row<'a, R: Reader<'a>>(
        &mut self,
        reader: &mut R,
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let mut cells = reader.open_array()?.ok_or_else(|| reader.unexpected("a row"))?;
        let mut count = 0;
        while reader.next_element(&mut cells)? {
            self.style.cell(reader, out, scratch).map_err(|error| error.at_index(count))?;
            out.push(self.style.delimiter);
            count += 1;
        }
        match self.columns.as_ref().map(Vec::len) {
            Some(columns) if columns != count => {
                Err(Error::new(format!("the row has {count} cells, but `headers` names {columns}")))
            }
            _ => Ok(()),
        }
    }

    fn object_row<'a, R: Reader<'a>>(
        &mut self,
        reader: &mut R,
        out: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let mut object = reader.open_object()?.ok_or_else(|| reader.unexpected("a row"))?;
        let (columns, start) = (self.columns.as_deref().unwrap_or_default(), out.len());
        self.places.clear();
        self.places.resize(columns.len(), 0..0);
        let (mut next, mut is_in_order) = (0, true);
        while !reader.close_object(&object) {
            let (before, guess) = ((*reader, object), self.successors[next]);
            let found = match columns.get(guess) {
                Some(column) if reader.quick_key(&mut object, &column.key()) => Some(guess),
                _ => self.column_of.get(reader.key(&mut object, &mut scratch.text)?.bytes()).copied(),
            };
            let outcome = match found {
                Some(column) if !self.places[column].is_empty() => Err(Error::new("this key is repeated")),
                Some(column) => {
                    let from = out.len() - start;
                    is_in_order &= column == next;
                    self.successors[std::mem::replace(&mut next, column + 1)] = column;
                    let outcome = self.style.cell(reader, out, scratch);
                    out.push(self.style.delimiter);
                    self.places[column] = from..out.len() - start;
                    outcome
                }
                None if self.ignores_unknown => skip(reader, scratch),
                None => Err(Error::new("`headers` has no such column")),
            };
            outcome.map_err(|error| in_member(error, before))?;
        }
        if !is_in_order || next < columns.len() {
            self.put_in_order(start, out);
        }
        Ok(())
    }

    fn put_in_order(&mut self, start: usize, out: &mut Vec<u8>) {
        self.unordered.clear();
        self.unordered.extend_from_slice(&out[start..]);
        self.unordered.extend_from_slice(&[0; BLOCK]);
        out.truncate(start);
        for place in &self.places {
            match Run::new(&self.unordered[place.start..], place.len()) {
                Some(cell) if !cell.is_empty() => cell.append_to(out),
                _ => out.push(self.style.delimiter),
            }
        }
    }
}

impl Style {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cell<'a>(self, reader: &mut impl Reader<'a>, out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()> {
        if let Some(text) = reader.quick_string() {
            self.text(text, out);
            return Ok(());
        }
        let start = out.len();
        if let Some((number, text)) = reader.quick_digits() {
            Bare::short(number, text, out)?;
        } else if let Some(number) = reader.quick_integer() {
            Bare::integer(number, out);
        } else if let Some(value) = reader.quick_boolean() {
            Bare::boolean(value, out);
        } else {
            match reader.scalar(&mut scratch.text)? {
                Scalar::String(text) => {
                    self.text(Run::of(text.as_bytes()), out);
                    return Ok(());
                }
                other => Bare::scalar(other, out)?,
            }
        }
        if !matches!(self.delimiter, b',' | b';' | b'\t' | b'|') && out[start..].contains(&self.delimiter) {
            out.insert(start, b'"');
            out.push(b'"');
        }
        Ok(())
    }

    #[inline]
    fn text(self, text: Run<'_>, out: &mut Vec<u8>) {
        let bytes = text.bytes();
        let is_formula = self.escapes_formulas && is_formula(bytes);
        let needs_quotes = bytes.iter().fold(false, |found, &byte| {
            found | (byte == self.delimiter) | matches!(byte, b'"' | b'\n' | b'\r')
        });
        if needs_quotes {
            out.push(b'"');
        }
        if is_formula {
            out.push(b'\'');
        }
        if !needs_quotes {
            return text.append_to(out);
        }
        for piece in bytes.split_inclusive(|byte| *byte == b'"') {
            out.extend_from_slice(piece);
            out.extend(piece.last().filter(|last| **last == b'"'));
        }
        out.push(b'"');
    }

    /// The row from `start` on has a delimiter after each cell.
    fn end_row(self, start: usize, out: &mut Vec<u8>) {
        let row = &out[start..];
        // A reader would take it for a blank line, and drop it.
        if !row.is_empty() && row.iter().all(|byte| *byte == self.delimiter || matches!(byte, b' ' | b'\t')) {
            let first_cell = row.iter().take_while(|byte| **byte != self.delimiter).count();
            out.insert(start + first_cell, b'"');
            out.insert(start, b'"');
        }
        out.truncate(start.max(out.len().saturating_sub(1)));
        out.push(b'\n');
    }
}

/// Whether a spreadsheet would run the text. It reads `-5` as a number, which is harmless.
fn is_formula(text: &[u8]) -> bool {
    match text.trim_ascii_start() {
        [b'=' | b'@', ..] => true,
        [b'+' | b'-', _, ..] => str::from_utf8(text).ok().and_then(Decimal::parse).is_none(),
        _ => matches!(text.first(), Some(b'\t' | b'\r')),
    }
}
