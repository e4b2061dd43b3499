//! Puts Confluent's prefix, with an id of the sink's registry, before Avro keys or values.

use std::collections::HashMap;

use super::subjects::Part;
use crate::spine::LARGEST_KEPT_BUFFER;

/// The first byte of the prefix, before the schema's id.
const MAGIC: u8 = 0;

/// A schema whose id is needed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wanted {
    pub topic: String,
    pub part: Part,
    /// Its id in the source's registry. `None` is the chain's output schema.
    pub writer: Option<u32>,
}

pub struct Framer {
    part: Part,
    ids: HashMap<String, HashMap<Option<u32>, u32>>,
    /// The topic, writer and id of the last record, which the next one most often shares.
    last: Option<(String, Option<u32>, u32)>,
    framed: Vec<u8>,
}

impl Framer {
    pub fn new(part: Part) -> Self {
        Self { part, ids: HashMap::new(), last: None, framed: Vec::new() }
    }

    pub fn learn(&mut self, wanted: Wanted, id: u32) {
        self.ids.entry(wanted.topic).or_default().insert(wanted.writer, id);
    }

    #[inline]
    pub fn frame(&mut self, topic: &str, writer: Option<u32>, datum: &[u8]) -> Result<&[u8], Wanted> {
        let id = match &self.last {
            Some((last_topic, last_writer, id)) if last_topic == topic && *last_writer == writer => *id,
            _ => {
                let known = self.ids.get(topic).and_then(|ids| ids.get(&writer));
                let id = *known.ok_or_else(|| Wanted { topic: topic.to_owned(), part: self.part, writer })?;
                let last = self.last.get_or_insert_default();
                topic.clone_into(&mut last.0);
                (last.1, last.2) = (writer, id);
                id
            }
        };
        self.framed.clear();
        self.framed.push(MAGIC);
        self.framed.extend(id.to_be_bytes());
        self.framed.extend_from_slice(datum);
        Ok(&self.framed)
    }

    /// Frees what a huge record has left behind.
    pub fn shrink(&mut self) {
        if self.framed.capacity() > LARGEST_KEPT_BUFFER {
            self.framed = Vec::new();
        }
    }
}
