//! `$Split`: one message for each element of an array.

use crate::chain::{AtStage, Fault, Stage};
use crate::json::walk::skip;
use crate::json::{Cbor, Encoding, Reader, Scratch, Text, transcode};
use crate::rows::{Element, Rows};
use crate::{Error, Limits, Result};

/// What one message's elements and their rows may come to, as a multiple of the size limit.
const MOST_GROWTH: usize = 16;

/// The elements of an array, one at a time.
pub trait Elements {
    const IS_CBOR: bool;

    fn limits(&self) -> Limits;

    /// An element's index, and its JSON.
    fn next(&mut self) -> Result<Option<(usize, &[u8])>>;
}

/// Gives each element to `take`, where it succeeds or fails alone. If the array itself is at
/// fault, nothing of it is left in `rows`.
#[inline]
pub fn each<E: Elements>(
    elements: Result<E>,
    next_converter: u32,
    rows: &mut Rows,
    mut take: impl FnMut(&[u8], &mut Rows) -> Result<(), Fault>,
) -> Result<()> {
    let mut elements = elements?;
    let limits = elements.limits();
    let most_bytes = rows.size_in_bytes() + limits.max_message_bytes.max(1 << 20) * MOST_GROWTH;
    let before = rows.mark();
    let outcome = (|| {
        while let Some((index, json)) = elements.next()? {
            rows.start_element(Element { index, next_converter, json, is_cbor: E::IS_CBOR });
            if let Err(fault) = take(json, rows) {
                rows.fail(fault);
            }
            if rows.size_in_bytes() > most_bytes {
                return Err(Error::new(format!(
                    "its elements come to more than {MOST_GROWTH} times `maxMessageBytes`"
                )));
            }
        }
        Ok(())
    })();
    outcome.inspect_err(|_| rows.rewind(before))
}

/// A replayed element, checked and in the encoding in which its split would now give it.
#[cold]
pub fn restore<E: Encoding>(element: Element<'_>, scratch: &mut Scratch) -> Result<Vec<u8>, Fault> {
    let (mut json, recode) =
        (Vec::new(), if element.is_cbor { transcode::<Cbor, E> } else { transcode::<Text, E> });
    recode(element.json, &mut json, scratch).at(Stage::Source).map(|()| json)
}

#[cold]
pub fn no_such_split() -> Fault {
    Fault {
        stage: Stage::Source,
        error: Error::new("this is one element of a message, and the chain no longer has its `$Split`"),
    }
}

/// Appends an element of JSON text without its spaces. Most have none, and need no second reading.
#[inline]
pub fn compact(element: &[u8], out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()> {
    if element.iter().fold(false, |has_space, byte| has_space | (*byte <= b' ')) {
        return transcode::<Text, Text>(element, out, scratch);
    }
    out.extend_from_slice(element);
    Ok(())
}

struct JsonElements<'a, E: Encoding> {
    input: &'a [u8],
    reader: E::Reader<'a>,
    array: <E::Reader<'a> as Reader<'a>>::Open,
    scratch: &'a mut Scratch,
    count: usize,
}

pub fn json<'a, E: Encoding>(input: &'a [u8], scratch: &'a mut Scratch) -> Result<impl Elements> {
    scratch.start(&[]);
    scratch.enter()?;
    let mut reader = E::Reader::new(input)?;
    let array = reader.open_array()?.ok_or_else(|| reader.unexpected("an array"))?;
    Ok(JsonElements::<E> { input, reader, array, scratch, count: 0 })
}

impl<E: Encoding> Elements for JsonElements<'_, E> {
    const IS_CBOR: bool = E::IS_CBOR;

    fn limits(&self) -> Limits {
        self.scratch.limits()
    }

    #[inline]
    fn next(&mut self) -> Result<Option<(usize, &[u8])>> {
        if !self.reader.next_element(&mut self.array)? {
            return self.reader.finish().map(|()| None);
        }
        let (index, start) = (self.count, self.reader.position());
        skip(&mut self.reader, self.scratch).map_err(|error| error.at_index(index))?;
        self.count += 1;
        Ok(Some((index, &self.input[start..self.reader.position()])))
    }
}
