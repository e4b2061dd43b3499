//! Messages of any source, copied end to end into buffers that are used again.

use std::ops::Range;
use std::sync::Arc;

use crate::ValueType;
use crate::message::{Headers, Message, Position};
use crate::registry::WriterSchemas;

#[derive(Debug, Default)]
pub struct Batch {
    topics: String,
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    /// The messages that are one element of an earlier one, by their index. Only a replay has any.
    resumptions: Vec<(usize, Resumption)>,
    /// For all of its messages.
    pub writer_schemas: Option<Arc<WriterSchemas>>,
}

#[derive(Debug)]
struct Entry {
    topic: Range<usize>,
    key: Option<Range<usize>>,
    key_type: ValueType,
    headers: Range<usize>,
    value: Option<Range<usize>>,
    value_type: ValueType,
    position: Position,
}

/// Where an element stood in its array, and the converter that takes it next.
#[derive(Debug, Clone, Copy)]
pub struct Resumption {
    pub index: usize,
    pub next_converter: u32,
    pub is_cbor: bool,
}

impl Batch {
    pub fn with_room(bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes), ..Self::default() }
    }

    /// An empty batch with room for as much as `other` holds.
    pub fn sized_like(other: &Self) -> Self {
        let topics = String::with_capacity(other.topics.len());
        Self {
            topics,
            // With a little to spare, since outgrowing it would double it.
            bytes: Vec::with_capacity(other.bytes.len() + other.bytes.len() / 8),
            entries: Vec::with_capacity(other.len()),
            ..Self::default()
        }
    }

    pub fn push_element(&mut self, message: &Message<'_>, resumption: Resumption) {
        self.resumptions.push((self.len(), resumption));
        self.push(message);
    }

    pub fn resumptions(&self) -> &[(usize, Resumption)] {
        &self.resumptions
    }

    #[inline]
    pub fn push(&mut self, message: &Message<'_>) {
        let topic_start = self.topics.len();
        self.topics.push_str(message.topic);
        let entry = Entry {
            topic: topic_start..self.topics.len(),
            key: message.key.map(|key| append(&mut self.bytes, key)),
            key_type: message.key_type,
            headers: append(&mut self.bytes, message.headers.packed()),
            value: message.value.map(|value| append(&mut self.bytes, value)),
            value_type: message.value_type,
            position: message.position,
        };
        self.entries.push(entry);
    }

    /// The message at `index`, which must be below [`Batch::len`].
    #[inline]
    pub fn get(&self, index: usize) -> Message<'_> {
        let entry = &self.entries[index];
        Message {
            topic: &self.topics[entry.topic.clone()],
            key: entry.key.clone().map(|key| &self.bytes[key]),
            key_type: entry.key_type,
            headers: Headers::from_packed(&self.bytes[entry.headers.clone()]),
            value: entry.value.clone().map(|value| &self.bytes[value]),
            value_type: entry.value_type,
            position: entry.position,
            writer_schemas: self.writer_schemas.as_deref(),
        }
    }

    /// The value and its type alone, which is all that most chains read.
    #[inline]
    pub fn value(&self, index: usize) -> (ValueType, Option<&[u8]>) {
        let entry = &self.entries[index];
        (entry.value_type, entry.value.clone().map(|value| &self.bytes[value]))
    }

    pub fn iter(&self) -> impl Iterator<Item = Message<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Of the keys, headers and values.
    pub fn payload_bytes(&self) -> usize {
        self.bytes.len()
    }

    /// The memory in use, bookkeeping included, so that empty messages count too.
    pub fn size_in_bytes(&self) -> usize {
        self.topics.len() + self.bytes.len() + self.entries.len() * size_of::<Entry>()
    }

    pub fn clear(&mut self) {
        self.topics.clear();
        self.bytes.clear();
        self.entries.clear();
        self.resumptions.clear();
    }
}

#[inline]
pub(crate) fn append(buffer: &mut Vec<u8>, bytes: &[u8]) -> Range<usize> {
    let start = buffer.len();
    buffer.extend_from_slice(bytes);
    start..buffer.len()
}
