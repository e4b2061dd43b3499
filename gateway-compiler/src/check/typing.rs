//! Follows one of a source's types through the converters to the sink.

use gateway_codec::ValueType;

use crate::converter::{Converter, Operation, Refusal, convertible_to};
use crate::files::Spanned;
use crate::generate::avro::{PathError, check_path};
use crate::plan::{Arm, DraftService, Step};
use crate::shape::Misfit;
use crate::syntax::Key;
use crate::types::Type;

/// All that a value must pass. A converter that is `None` takes and gives anything.
#[derive(Debug, Clone)]
pub struct Route<'a> {
    pub converters: Vec<Option<&'a Converter>>,
    pub wanted: Option<&'a Key<ValueType>>,
    pub ends_in_topic: bool,
    pub fields: &'a [Spanned<Vec<String>>],
}

#[derive(Debug)]
pub struct Typing {
    pub input: Option<Type>,
    /// Present if every type on the way is known.
    pub arm: Option<Arm>,
    pub mismatches: Vec<Mismatch>,
}

#[derive(Debug)]
pub struct Mismatch {
    /// A converter's index. The sink comes after the last, and its templates after that.
    pub at: usize,
    pub found: Type,
    pub cause: Cause,
}

#[derive(Debug)]
pub enum Cause {
    Converter(Refusal),
    Sink(Option<Misfit>),
    /// `${value…}` in this slot, where no value is JSON or AVRO.
    NoFields(usize),
    /// `${value…}` in this slot, which the schema has no text for.
    Field(usize, PathError),
}

impl<'a> Route<'a> {
    pub fn of(service: &'a DraftService) -> Self {
        Self {
            converters: service.converters.iter().map(Option::as_ref).collect(),
            wanted: service.sink.as_ref().map(|sink| &sink.wanted),
            ends_in_topic: service.sink.as_ref().is_some_and(|sink| sink.is_topic),
            fields: &service.fields,
        }
    }

    /// Goes on past a mismatch, as if that step had been given what it takes.
    pub fn follow(&self, input: Option<&Type>) -> Typing {
        let mut mismatches = Vec::new();
        let mut steps = Vec::new();
        let mut current = input.cloned();
        for (at, converter) in self.converters.iter().enumerate() {
            let Some(converter) = converter else {
                current = None;
                continue;
            };
            if let Some(found) = &current
                && let Err(refusal) = converter.check(found)
            {
                mismatches.push(Mismatch { at, found: found.clone(), cause: Cause::Converter(refusal) });
                current = None;
            }
            let output = converter.operation.output(current.as_ref());
            steps.push(Step {
                converter: Some(at),
                operation: converter.operation.clone(),
                output: output.clone(),
            });
            current = Some(output);
        }
        let at = self.converters.len();
        let own_topic_type =
            current.as_ref().filter(|_| self.ends_in_topic).map(|found| topic_type(found.value_type()));
        if let Some((found, wanted)) =
            current.zip(self.wanted.and_then(Key::value).copied().or(own_topic_type))
        {
            let operation = Operation::To(wanted);
            if !self.sink_takes(wanted, found.value_type()) {
                mismatches.push(Mismatch { at, found, cause: Cause::Sink(None) });
            } else if let Err(misfit) = operation.check_shape(&found) {
                mismatches.push(Mismatch { at, found, cause: Cause::Sink(Some(misfit)) });
            } else {
                steps.push(Step { converter: None, output: operation.output(Some(&found)), operation });
            }
        }
        let is_known =
            self.converters.iter().all(Option::is_some) && self.wanted.and_then(Key::optional).is_some();
        let arm = input
            .filter(|_| is_known && mismatches.is_empty())
            .map(|input| Arm { input: input.clone(), steps });
        mismatches.extend(arm.iter().flat_map(|arm| self.missing_fields(arm, at + 1)));
        Typing { input: input.cloned(), arm, mismatches }
    }

    /// Whether the sink's type picks a default converter.
    pub fn sink_converts(&self) -> bool {
        self.converters.is_empty() || self.ends_in_topic
    }

    /// Where it does not, a chain must give that type, or its very bytes.
    fn sink_takes(&self, wanted: ValueType, found: ValueType) -> bool {
        if self.sink_converts() {
            return convertible_to(wanted).contains(&found);
        }
        found == wanted
            || wanted == ValueType::String
                && matches!(found, ValueType::Json | ValueType::Xml | ValueType::Uuid)
    }

    fn missing_fields(&self, arm: &Arm, at: usize) -> Vec<Mismatch> {
        let check = |(slot, path): (usize, &Spanned<Vec<String>>)| match arm.last_structured() {
            None => Some(Mismatch { at, found: arm.output().clone(), cause: Cause::NoFields(slot) }),
            Some((_, found)) => {
                let error = match found {
                    Type::Avro(file) => check_path(&file.schema, path),
                    Type::Plain(_, shape) => shape.has_text_at(path, 0),
                }
                .err()?;
                Some(Mismatch { at, found: found.clone(), cause: Cause::Field(slot, error) })
            }
        };
        self.fields.iter().enumerate().filter_map(check).collect()
    }
}

/// The type of Diffusion topic that holds a value.
fn topic_type(found: ValueType) -> ValueType {
    use ValueType::*;
    match found {
        Json | Avro => Json,
        String | Uuid | Xml => String,
        Short | Integer | Long => Long,
        Float | Double => Double,
        Bytes => Bytes,
    }
}
