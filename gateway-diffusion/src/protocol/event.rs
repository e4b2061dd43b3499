//! The payload of a time series' topic frames.

use super::encoding::{Field, Malformed, Reader, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EventMeta<'a> {
    pub sequence: u64,
    /// Milliseconds since 1970.
    pub timestamp: u64,
    pub author: &'a str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TimeSeriesEvent<'a> {
    pub meta: EventMeta<'a>,
    /// The earlier event that this one edits.
    pub original: Option<EventMeta<'a>>,
    pub value: &'a [u8],
}

impl<'a> TimeSeriesEvent<'a> {
    pub fn decode(payload: &'a [u8]) -> Result<Self, Malformed> {
        let mut reader = Reader(payload);
        let original = match reader.read::<u8>()? {
            0 => None,
            1 => Some(reader.read()?),
            _ => return Err(Malformed("an event is neither an original nor an edit")),
        };
        Ok(Self { original, meta: reader.read()?, value: reader.read()? })
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        match &self.original {
            None => writer.put(&0_u8),
            Some(original) => writer.put(&1_u8).put(original),
        };
        writer.put(&self.meta).put(&self.value);
        writer.0
    }
}

impl<'a> Field<'a> for EventMeta<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        Ok(Self { sequence: reader.read()?, timestamp: reader.read()?, author: reader.read()? })
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&self.sequence).put(&self.timestamp).put(&self.author);
    }
}
