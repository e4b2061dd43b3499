//! What a chain made of a batch: rows for the sink, and failures for the ledger.

use std::ops::Range;

use crate::ValueType;
use crate::batch::append;
use crate::chain::Fault;

#[derive(Debug, Default)]
pub struct Rows {
    /// Each row's value, then the one being written.
    values: Vec<u8>,
    /// Where the value being written starts.
    committed: usize,
    /// The texts of `${value…}` fields, and the elements of split messages.
    extras: Vec<u8>,
    fields: Vec<Range<usize>>,
    committed_fields: usize,
    elements: Vec<StoredElement>,
    rows: Vec<StoredRow>,
    failures: Vec<Failure>,
    left_out: usize,
    origin: Origin,
}

/// The message, or the element of one, that a row or a failure came from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Origin {
    message: u32,
    element: Option<u32>,
}

impl Origin {
    /// The message's index in its batch.
    pub fn message(self) -> usize {
        self.message as usize
    }
}

/// One part of a message that a one-to-many step took apart. It succeeds or fails alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Element<'a> {
    /// Its place in the array, from 0.
    pub index: usize,
    /// The converter that takes it next, which is where a replay resumes.
    pub next_converter: u32,
    pub json: &'a [u8],
    /// Whether `json` is CBOR rather than text.
    pub is_cbor: bool,
}

#[derive(Debug)]
struct StoredElement {
    index: usize,
    next_converter: u32,
    json: Range<usize>,
    is_cbor: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    pub origin: Origin,
    /// In the sink's form for `value_type`, without any registry prefix.
    pub value: Option<&'a [u8]>,
    pub value_type: ValueType,
    pub fields: Fields<'a>,
}

#[derive(Debug)]
struct StoredRow {
    origin: Origin,
    value: Range<usize>,
    is_null: bool,
    value_type: ValueType,
    fields: Range<u32>,
}

/// The texts of the `${value…}` fields that the sink's templates use. A null value has none.
#[derive(Debug, Clone, Copy, Default)]
pub struct Fields<'a> {
    texts: &'a [u8],
    ranges: &'a [Range<usize>],
}

impl<'a> Fields<'a> {
    pub fn get(self, slot: usize) -> Option<&'a [u8]> {
        Some(&self.texts[self.ranges.get(slot)?.clone()])
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub origin: Origin,
    pub fault: Fault,
}

/// How much a `Rows` held, and what it was working on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mark {
    lengths: [usize; 7],
    origin: Origin,
}

/// Writing, for chains.
impl Rows {
    #[inline]
    pub fn start_message(&mut self, index: usize) {
        self.origin = Origin { message: index as u32, element: None };
    }

    /// Later rows and failures of this message belong to `element`.
    pub fn start_element(&mut self, element: Element<'_>) {
        self.origin.element = Some(self.elements.len() as u32);
        self.elements.push(StoredElement {
            index: element.index,
            next_converter: element.next_converter,
            json: append(&mut self.extras, element.json),
            is_cbor: element.is_cbor,
        });
    }

    /// The buffer to which the next row's value is appended.
    #[inline]
    pub fn out(&mut self) -> &mut Vec<u8> {
        &mut self.values
    }

    /// What has been appended for the next row.
    #[inline]
    pub fn pending(&self) -> &[u8] {
        &self.values[self.committed..]
    }

    /// Gives the next row the text for its next field slot.
    #[inline]
    pub fn push_field(&mut self, text: &[u8]) {
        let range = append(&mut self.extras, text);
        self.fields.push(range);
    }

    /// Makes a row of the pending value and fields.
    #[inline]
    pub fn commit(&mut self, value_type: ValueType) {
        self.push_row(value_type, false);
    }

    #[inline]
    pub fn commit_null(&mut self, value_type: ValueType) {
        self.push_row(value_type, true);
    }

    #[inline]
    fn push_row(&mut self, value_type: ValueType, is_null: bool) {
        let value = self.committed..self.values.len();
        let fields = self.committed_fields as u32..self.fields.len() as u32;
        self.committed = value.end;
        self.committed_fields = self.fields.len();
        self.rows.push(StoredRow { origin: self.origin, value, is_null, value_type, fields });
    }

    /// A converter has filtered out the current message or element.
    pub fn leave_out(&mut self) {
        self.left_out += 1;
    }

    /// Drops what is pending, and records the failure of the current message or element.
    #[cold]
    pub fn fail(&mut self, fault: Fault) {
        self.values.truncate(self.committed);
        self.fields.truncate(self.committed_fields);
        self.failures.push(Failure { origin: self.origin, fault });
    }

    pub(crate) fn mark(&self) -> Mark {
        let Self { committed, extras, committed_fields, elements, rows, failures, .. } = self;
        let lengths = [
            *committed,
            extras.len(),
            *committed_fields,
            elements.len(),
            rows.len(),
            failures.len(),
            self.left_out,
        ];
        Mark { lengths, origin: self.origin }
    }

    /// Forgets all that has come since `mark`.
    pub(crate) fn rewind(&mut self, mark: Mark) {
        let [values, extras, fields, elements, rows, failures, left_out] = mark.lengths;
        self.left_out = left_out;
        (self.committed, self.committed_fields, self.origin) = (values, fields, mark.origin);
        self.values.truncate(values);
        self.extras.truncate(extras);
        self.fields.truncate(fields);
        self.elements.truncate(elements);
        self.rows.truncate(rows);
        self.failures.truncate(failures);
    }

    pub fn clear(&mut self) {
        self.rewind(Mark { lengths: [0; 7], origin: Origin::default() });
    }
}

/// Reading, for sinks and the ledger.
impl Rows {
    /// The row at `index`, which must be below [`Rows::len`].
    #[inline]
    pub fn get(&self, index: usize) -> Row<'_> {
        let row = &self.rows[index];
        let ranges = &self.fields[row.fields.start as usize..row.fields.end as usize];
        Row {
            origin: row.origin,
            value: (!row.is_null).then(|| &self.values[row.value.clone()]),
            value_type: row.value_type,
            fields: Fields { texts: &self.extras, ranges },
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn left_out(&self) -> usize {
        self.left_out
    }

    #[inline]
    pub fn value_bytes(&self, index: usize) -> usize {
        self.rows[index].value.len()
    }

    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// The element behind `origin`, unless that is a whole message.
    pub fn element(&self, origin: Origin) -> Option<Element<'_>> {
        let stored = &self.elements[origin.element? as usize];
        Some(Element {
            index: stored.index,
            next_converter: stored.next_converter,
            json: &self.extras[stored.json.clone()],
            is_cbor: stored.is_cbor,
        })
    }

    pub fn size_in_bytes(&self) -> usize {
        /// With the error that it points to.
        const FAILURE_BYTES: usize = 256;
        let lists = size_of_val(&*self.rows) + size_of_val(&*self.elements) + size_of_val(&*self.fields);
        self.values.len() + self.extras.len() + lists + self.failures.len() * FAILURE_BYTES
    }
}
