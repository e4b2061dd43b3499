//! Avro's object container files: a header with the schema, then blocks of values.

use super::Schema;
use super::wire::{Datum, write_bytes, write_long};
use crate::{Error, Limits, Result};

pub const MAGIC: &[u8; 4] = b"Obj\x01";
pub type Marker = [u8; 16];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    schema: Vec<u8>,
    codec: Vec<u8>,
    pub marker: Marker,
}

/// The start of a block.
#[derive(Debug, Clone, Copy)]
pub struct Block {
    pub count: u64,
    /// Where its values start and end. The marker follows.
    pub start: usize,
    pub end: usize,
}

impl Header {
    /// For uncompressed blocks.
    pub fn new(schema: &str, marker: Marker) -> Self {
        Self { schema: schema.into(), codec: b"null".into(), marker }
    }

    /// The header and its length, if `file` starts with a whole one.
    pub fn read(file: &[u8]) -> Option<(Self, usize)> {
        let mut datum = Datum::new(file.strip_prefix(MAGIC)?);
        let mut header = Self::new("", Marker::default());
        while let count @ 1.. = datum.block().ok()? {
            for _ in 0..count {
                match (datum.bytes().ok()?.bytes(), datum.bytes().ok()?.bytes()) {
                    (b"avro.schema", schema) => header.schema = schema.into(),
                    (b"avro.codec", codec) => header.codec = codec.into(),
                    _ => {}
                }
            }
        }
        header.marker = datum.array().ok()?;
        Some((header, file.len() - datum.rest().len()))
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(MAGIC);
        write_long(out, 2);
        for part in [b"avro.schema", &self.schema[..], b"avro.codec", &self.codec] {
            write_bytes(out, part);
        }
        out.push(0);
        out.extend_from_slice(&self.marker);
    }

    pub fn schema(&self) -> Option<Schema> {
        Schema::of_text(str::from_utf8(&self.schema).ok()?)
    }

    pub fn is_compressed(&self) -> bool {
        self.codec != b"null"
    }

    /// Appends one block of `count` values.
    pub fn write_block(&self, count: usize, values: &[u8], out: &mut Vec<u8>) {
        write_long(out, count as i64);
        write_bytes(out, values);
        out.extend_from_slice(&self.marker);
    }

    /// A block's values. The limit on a message's size holds for them together.
    pub fn decompress(&self, block: &[u8], limits: Limits) -> Result<Vec<u8>> {
        let damaged = || Error::new("a block of the Avro file is damaged, or larger than `maxMessageBytes`");
        match &self.codec[..] {
            b"null" => Ok(block.to_vec()),
            b"deflate" => miniz_oxide::inflate::decompress_to_vec_with_limit(block, limits.max_message_bytes)
                .map_err(|_| damaged()),
            b"snappy" => {
                let (compressed, checksum) = block.split_last_chunk().ok_or_else(damaged)?;
                limits.check_size(snap::raw::decompress_len(compressed).map_err(|_| damaged())?)?;
                let values = snap::raw::Decoder::new().decompress_vec(compressed).ok();
                values
                    .filter(|values| crc32fast::hash(values) == u32::from_be_bytes(*checksum))
                    .ok_or_else(damaged)
            }
            _ => Err(Error::new("the Avro file's codec is none of `null`, `deflate` and `snappy`")),
        }
    }
}

impl Block {
    /// `None` unless `bytes` start with a count and a size.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let mut datum = Datum::new(bytes);
        let (count, size) = (datum.long().ok()?.try_into().ok()?, u32::try_from(datum.long().ok()?).ok()?);
        let start = bytes.len() - datum.rest().len();
        Some(Self { count, start, end: start + size as usize })
    }

    pub fn length(self) -> usize {
        self.end + size_of::<Marker>()
    }
}
