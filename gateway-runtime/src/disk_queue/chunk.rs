//! A batch of Diffusion updates as bytes. This is a stored format: see the store for its version.
//!
//! A CRC-32 of the rest comes first. Each update is then six fields, each a little-endian `u32`
//! length (all ones for none) and its bytes: path, type name, notes, value, sequence and timestamp.

use gateway_codec::ValueType;
use gateway_codec::batch::Batch;
use gateway_codec::message::{Headers, Message, Position};

const NONE: u32 = u32::MAX;

/// A message of a Diffusion source, with no value yet.
pub fn update_of(path: &str) -> Message<'_> {
    Message { topic: path, key: Some(path.as_bytes()), key_type: ValueType::String, ..Message::default() }
}

pub fn encode(batch: &Batch) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(batch.size_in_bytes());
    bytes.extend([0; 4]);
    for Message { topic, value_type, headers, value, position, .. } in batch.iter() {
        let [sequence, timestamp] = [position.offset, position.timestamp].map(|it| it.map(i64::to_le_bytes));
        let always = [topic.as_bytes(), value_type.name().as_bytes(), headers.packed()].map(Some);
        let numbers = [&sequence, &timestamp].map(|number| number.as_ref().map(|bytes| &bytes[..]));
        for field in always.into_iter().chain([value]).chain(numbers) {
            bytes.extend(field.map_or(NONE, |field| field.len() as u32).to_le_bytes());
            bytes.extend_from_slice(field.unwrap_or_default());
        }
    }
    let checksum = crc32fast::hash(&bytes[4..]);
    bytes[..4].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

/// `None` if it is damaged.
pub fn decode(bytes: &[u8]) -> Option<Batch> {
    let (_, mut rest) =
        bytes.split_first_chunk().filter(|(sum, rest)| **sum == crc32fast::hash(rest).to_le_bytes())?;
    let mut batch = Batch::with_room(bytes.len());
    while !rest.is_empty() {
        let mut field = || match u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?) {
            NONE => Some(None),
            length => rest.split_off(..length as usize).map(Some),
        };
        let (path, name, notes, value) = (field()??, field()??, field()??, field()?);
        let [offset, timestamp] = [field()?, field()?].map(|it| it?.try_into().ok().map(i64::from_le_bytes));
        batch.push(&Message {
            value_type: ValueType::ALL.into_iter().find(|known| known.name().as_bytes() == name)?,
            headers: Headers::from_packed(notes),
            value,
            position: Position { offset, timestamp, ..Position::default() },
            ..update_of(str::from_utf8(path).ok()?)
        });
    }
    Some(batch)
}
