//! What the compiler generates for each service, as the runtime sees it.

use crate::batch::{Batch, Resumption};
use crate::message::Message;
use crate::rows::{Element, Rows};
use crate::{Error, Result, ValueType, split};

/// A service's converters, from the source's form of a value to the sink's.
pub trait Chain: Send {
    /// Converts one message into zero or more rows.
    fn convert(&mut self, input: Input<'_>, rows: &mut Rows) -> Result<(), Fault>;

    /// Takes one element through the steps after its `$Split`.
    fn resume(&mut self, _: Input<'_>, _: Element<'_>, _: &mut Rows) -> Result<(), Fault> {
        Err(split::no_such_split())
    }

    /// Converts a whole batch: the one dynamic call that a lane makes for it.
    fn run(&mut self, batch: &Batch, rows: &mut Rows) {
        let mut resumptions = batch.resumptions().iter().peekable();
        for index in 0..batch.len() {
            rows.start_message(index);
            let (value_type, value) = batch.value(index);
            let input = Input { value_type, value, batch, index };
            let outcome = match resumptions.next_if(|(at, _)| *at == index) {
                None => self.convert(input, rows),
                Some(&(_, Resumption { index, next_converter, is_cbor })) => {
                    let element = Element { index, next_converter, is_cbor, json: value.unwrap_or_default() };
                    rows.start_element(element);
                    self.resume(input, element, rows)
                }
            };
            if let Err(fault) = outcome {
                rows.fail(fault);
            }
        }
    }
}

/// A message's value, with the rest of the message at hand for a step that asks.
#[derive(Debug, Clone, Copy)]
pub struct Input<'a> {
    pub value_type: ValueType,
    pub value: Option<&'a [u8]>,
    batch: &'a Batch,
    index: usize,
}

impl<'a> Input<'a> {
    pub fn message(&self) -> Message<'a> {
        self.batch.get(self.index)
    }

    /// The fault of a type that the chain has no arm for.
    #[cold]
    pub fn not_taken(&self) -> Fault {
        let error = Error::new(format!("this service does not take {}", self.value_type));
        Fault { stage: Stage::Source, error }
    }
}

/// The part of a service at which a message failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// The value is not what its source says it is.
    Source,
    /// An index into the service's `payloadConverters`.
    Converter(u32),
    /// The sink's own conversion, its templates, or its refusal.
    Sink,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub stage: Stage,
    pub error: Error,
}

/// Lets generated code write `step(..).at(stage)?`.
pub trait AtStage<T> {
    fn at(self, stage: Stage) -> Result<T, Fault>;
}

impl<T> AtStage<T> for Result<T> {
    #[inline]
    fn at(self, stage: Stage) -> Result<T, Fault> {
        self.map_err(|error| Fault { stage, error })
    }
}

/// A converter's options, from the JSON that the compiler wrote for them.
pub fn options<T: serde::de::DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json).expect("the compiler and the codec are of one version")
}
