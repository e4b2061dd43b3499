//! Confluent's framing, and the writers' schemas that a source has fetched for its chain.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use crate::avro::schema::Kind;
use crate::avro::wire::write_bytes;
use crate::avro::{Resolution, Schema};
use crate::chain::Input;
use crate::json::Scratch;
use crate::{Error, Result};

/// The header in which newer serializers name a value's schema, in place of the prefix.
pub const VALUE_SCHEMA_HEADER: &str = "__value_schema_id";
pub const KEY_SCHEMA_HEADER: &str = "__key_schema_id";

/// A schema's id, and what follows it: the datum, or for a schema of just `bytes`, those bytes.
#[inline]
pub fn unframe(value: &[u8]) -> Result<(u32, &[u8])> {
    match value.split_first_chunk::<5>() {
        Some(([0, id @ ..], rest)) => Ok((u32::from_be_bytes(*id), rest)),
        _ => Err(not_framed(value)),
    }
}

#[cold]
fn not_framed(value: &[u8]) -> Error {
    let first: Vec<_> = value.iter().take(5).map(|byte| format!("{byte:02x}")).collect();
    Error::new(format!(
        "not Avro with a schema registry's prefix, which is 00 and a 4-byte id (the header `{VALUE_SCHEMA_HEADER}` is not supported)"
    ))
    .with_private_detail(format!("it starts with [{}]", first.join(" ")))
}

/// Shared by a service's source, which only adds to it, its chains and its sinks.
#[derive(Debug, Default)]
pub struct WriterSchemas(RwLock<HashMap<u32, Result<Arc<Schema>>>>);

impl WriterSchemas {
    /// An error says why no message with this id can be read, such as that the registry lacks it.
    pub fn insert(&self, id: u32, schema: Result<Schema>) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(id, schema.map(Arc::new));
    }

    /// It takes a lock, so callers keep what they have asked for.
    pub fn get(&self, id: u32) -> Result<Arc<Schema>> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&id).cloned();
        known.unwrap_or_else(|| Err(Error::new(format!("the schema with id {id} is not known"))))
    }
}

/// Messages are compared without it.
impl PartialEq for WriterSchemas {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for WriterSchemas {}

/// Reads a chain's framed values, and keeps what it has worked out for each schema id.
#[derive(Debug)]
pub struct Unframer {
    /// The schema that values are wanted in, unless each stays in its own.
    reader: Option<Schema>,
    writers: Vec<Writer>,
    by_id: HashMap<u32, usize>,
    last: usize,
    with_length: Vec<u8>,
    resolved: Vec<u8>,
}

#[derive(Debug)]
struct Writer {
    id: u32,
    schema: Arc<Schema>,
    /// Absent where the bytes are right as they are.
    resolution: Option<Resolution>,
}

impl Unframer {
    /// `reader` is a schema that the compiler has checked.
    pub fn new(reader: Option<&str>) -> Self {
        let (writers, by_id, last, with_length, resolved) = Default::default();
        Self { reader: reader.and_then(Schema::of_text), writers, by_id, last, with_length, resolved }
    }

    /// The message's value as a bare datum, which has yet to be checked.
    #[inline]
    pub fn datum<'a>(&'a mut self, input: Input<'a>, scratch: &mut Scratch) -> Result<&'a [u8]> {
        let mut datum = self.select(input)?;
        let writer = &self.writers[self.last];
        if writer.schema[writer.schema.root()].kind == Kind::Bytes {
            self.with_length.clear();
            write_bytes(&mut self.with_length, datum);
            datum = &self.with_length;
        }
        let Some(resolution) = &writer.resolution else { return Ok(datum) };
        self.resolved.clear();
        resolution.apply(datum, &mut self.resolved, scratch)?.finish()?;
        Ok(&self.resolved)
    }

    /// The schema that the message's value names.
    #[inline]
    pub fn schema(&mut self, input: Input<'_>) -> Result<&Schema> {
        self.select(input)?;
        Ok(&self.writers[self.last].schema)
    }

    /// Makes `last` the message's writer, and gives what follows the prefix.
    #[inline]
    fn select<'a>(&mut self, input: Input<'a>) -> Result<&'a [u8]> {
        let (id, rest) = unframe(input.value.unwrap_or_default())?;
        if self.writers.get(self.last).is_none_or(|writer| writer.id != id) {
            self.last = self.by_id.get(&id).copied().map_or_else(|| self.meet(id, input), Ok)?;
        }
        Ok(rest)
    }

    #[cold]
    fn meet(&mut self, id: u32, input: Input<'_>) -> Result<usize> {
        let schema = input.message().writer_schemas.unwrap_or(&WriterSchemas::default()).get(id)?;
        let resolution = self
            .reader
            .as_ref()
            .filter(|reader| !schema.encodes_like(reader))
            .map(|reader| Resolution::new(&schema, reader));
        self.writers.push(Writer { id, schema, resolution });
        self.by_id.insert(id, self.writers.len() - 1);
        Ok(self.writers.len() - 1)
    }
}
