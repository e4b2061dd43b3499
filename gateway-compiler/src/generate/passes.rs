//! Lowers an arm's steps to passes over the value. A step that only changes the type needs none.
//!
//! In a pass's code, `value` is what the pass before it left: a number, a UUID, or else bytes.

use gateway_codec::ValueType;
use gateway_codec::avro::{Options, Schema};
use gateway_codec::wire::Form;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::avro::Collector;
use super::variant;
use crate::converter::Operation;
use crate::plan::{Arm, Chain, Step};
use crate::types::Type;

pub struct Pass {
    /// The `Stage` at which a failure is reported.
    pub stage: TokenStream,
    pub effect: Effect,
    /// An expression whose type is a `codec::Result`.
    pub code: TokenStream,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Leaves `value` as it is.
    Check,
    /// Its result is the next `value`.
    Give,
    /// Appends the next `value` to `out`.
    Write,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Text,
    Cbor,
}

impl Encoding {
    fn of(form: Form) -> Self {
        if form == Form::Diffusion { Self::Cbor } else { Self::Text }
    }
}

impl ToTokens for Encoding {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Text => quote!(Text),
            Self::Cbor => quote!(Cbor),
        });
    }
}

pub struct Passes {
    pub list: Vec<Pass>,
    /// How many passes come before the value that `${value…}` reads, and the code that writes each
    /// field's text from `structured` to `out`.
    pub fields: Option<(usize, Vec<TokenStream>)>,
}

struct Builder<'a> {
    avro: &'a mut Collector,
    passes: Vec<Pass>,
    stage: TokenStream,
    current: Type,
    /// Of the current value, if it is JSON.
    encoding: Encoding,
    /// Whether JSON or AVRO is as it came from outside. Whichever pass reads it whole checks it.
    is_foreign: bool,
}

pub fn lower(chain: &Chain, arm: &Arm, avro: &mut Collector) -> Passes {
    let mut builder = Builder {
        avro,
        passes: Vec::new(),
        stage: quote!(Stage::Source),
        current: arm.input.clone(),
        encoding: Encoding::of(chain.source_form),
        is_foreign: true,
    };
    builder.read(chain.source_form);
    let structured =
        arm.last_structured().filter(|_| !chain.fields.is_empty()).map(|(steps_before, _)| steps_before);
    let mut fields = None;
    for index in 0..=arm.steps.len() {
        if structured == Some(index) {
            fields = Some((
                builder.passes.len(),
                chain.fields.iter().map(|path| builder.field_text(path)).collect(),
            ));
        }
        let Some(step) = arm.steps.get(index) else { break };
        builder.stage = match step.converter.map(|index| index as u32) {
            Some(index) => quote!(Stage::Converter(#index)),
            None => quote!(Stage::Sink),
        };
        builder.step(step, wanted_encoding(&arm.steps[index + 1..], chain.sink_form));
        builder.current = step.output.clone();
    }
    builder.write(chain.sink_form);
    Passes { list: builder.passes, fields }
}

/// JSON is written straight in the sink's encoding, unless another step reads it first.
fn wanted_encoding(later: &[Step], sink: Form) -> Encoding {
    let reaches_sink = later.iter().all(|step| matches!(step.operation, Operation::To(ValueType::Json)));
    if reaches_sink { Encoding::of(sink) } else { Encoding::Text }
}

fn rust_number(value_type: ValueType) -> Option<TokenStream> {
    match value_type {
        ValueType::Short => Some(quote!(i16)),
        ValueType::Integer => Some(quote!(i32)),
        ValueType::Long => Some(quote!(i64)),
        ValueType::Float => Some(quote!(f32)),
        ValueType::Double => Some(quote!(f64)),
        _ => None,
    }
}

impl Builder<'_> {
    fn push(&mut self, effect: Effect, code: TokenStream) {
        self.passes.push(Pass { stage: self.stage.clone(), effect, code });
        self.is_foreign = false;
    }

    fn read(&mut self, form: Form) {
        let (form, input) = (variant("Form", form), self.current.value_type());
        let code = match (input, rust_number(input)) {
            (_, Some(number)) => quote!(wire::read_number::<#number>(#form, value, scratch)),
            (ValueType::Uuid, _) => quote!(wire::read_uuid(#form, value, scratch)),
            (ValueType::String | ValueType::Xml, _) => {
                quote!(wire::read_string(#form, value, &mut self.source_scratch).map(str::as_bytes))
            }
            _ => return,
        };
        self.push(Effect::Give, code);
    }

    fn step(&mut self, step: &Step, wanted: Encoding) {
        match &step.operation {
            Operation::To(output) => self.convert(*output, wanted),
            Operation::JsonToAvro(file, options) => {
                let (encode, encoding) = (self.avro.encoder(&file.schema, *options), self.encoding);
                self.push(Effect::Write, quote!(#encode::<#encoding>(value, out, scratch)));
            }
            Operation::AvroToJson { schema, options, output } => {
                let file = schema.as_ref().or(self.current.schema()).cloned().expect("AVRO has a schema");
                self.decode(
                    &file.schema,
                    *options,
                    if *output == ValueType::Json { wanted } else { Encoding::Text },
                );
            }
        }
    }

    fn decode(&mut self, schema: &Schema, options: Options, encoding: Encoding) {
        let decode = self.avro.decoder(schema, options);
        self.push(Effect::Write, quote!(#decode::<#encoding>(value, out, scratch)));
        self.encoding = encoding;
    }

    /// The default conversion from the current type to `output`.
    fn convert(&mut self, output: ValueType, wanted: Encoding) {
        let (input, encoding) = (self.current.value_type(), self.encoding);
        let number = rust_number(output);
        match (input, output) {
            _ if input == output => {}
            (ValueType::Avro, ValueType::Bytes) => self.check_foreign(),
            (ValueType::Avro, _) => {
                let file = self.current.schema().cloned().expect("AVRO has a schema");
                self.decode(
                    &file.schema,
                    Options::default(),
                    if output == ValueType::Json { wanted } else { Encoding::Text },
                );
            }
            (ValueType::Json, ValueType::String) => self.transcode(Encoding::Text),
            (ValueType::Json, ValueType::Uuid) => {
                self.push(Effect::Give, quote!(object::json_to_uuid::<#encoding>(value, scratch)))
            }
            (ValueType::Json, _) => {
                self.push(Effect::Give, quote!(object::json_to_number::<#encoding, #number>(value, scratch)))
            }
            (ValueType::String, ValueType::Json) => (self.encoding, self.is_foreign) = (Encoding::Text, true),
            (ValueType::String, ValueType::Uuid) => {
                self.push(Effect::Give, quote!(scalar::parse_uuid(value)))
            }
            (ValueType::String, ValueType::Xml) | (ValueType::Xml, _) => {}
            (ValueType::String, _) => self.push(Effect::Give, quote!(<#number as Number>::parse(value))),
            (ValueType::Bytes, _) => self.push(Effect::Check, quote!(scalar::utf8(value))),
            (ValueType::Uuid, ValueType::String) => {
                self.push(Effect::Write, quote!(wire::write_uuid(Form::Text, value, out)))
            }
            (_, ValueType::String) => {
                self.push(Effect::Write, quote!(wire::write_number(Form::Text, value, out)))
            }
            (_, ValueType::Json) => {
                let write = match input {
                    ValueType::Uuid => quote!(object::uuid_to_json::<#wanted>),
                    _ => quote!(object::number_to_json::<#wanted, _>),
                };
                self.push(Effect::Write, quote!(#write(value, out)));
                self.encoding = wanted;
            }
            _ => self.push(Effect::Give, quote!(Number::convert::<#number>(value))),
        }
    }

    /// Leaves the JSON compact, and in this encoding.
    fn transcode(&mut self, to: Encoding) {
        let from = std::mem::replace(&mut self.encoding, to);
        if self.is_foreign || from != to {
            self.push(Effect::Write, quote!(json::transcode::<#from, #to>(value, out, scratch)));
        }
    }

    fn check_foreign(&mut self) {
        let encoding = self.encoding;
        let code = match self.current.schema() {
            _ if !self.is_foreign => return,
            Some(file) => self.avro.validator(&file.schema),
            None => quote!(json::validate::<#encoding>),
        };
        self.push(Effect::Check, quote!(#code(value, scratch)));
    }

    /// Leaves the value in the sink's form.
    fn write(&mut self, sink: Form) {
        let (form, output) = (variant("Form", sink), self.current.value_type());
        match output {
            // A broker gets JSON byte for byte; a line of text needs it compact.
            ValueType::Json if sink == Form::Text || self.encoding != Encoding::of(sink) => {
                self.transcode(Encoding::of(sink))
            }
            ValueType::Json | ValueType::Avro => self.check_foreign(),
            ValueType::String | ValueType::Xml if sink == Form::Diffusion => {
                self.push(Effect::Write, quote!(wire::write_string(#form, value, out)));
            }
            ValueType::Bytes | ValueType::String | ValueType::Xml => {}
            ValueType::Uuid => self.push(Effect::Write, quote!(wire::write_uuid(#form, value, out))),
            _ => self.push(Effect::Write, quote!(wire::write_number(#form, value, out))),
        }
    }

    fn field_text(&mut self, path: &[String]) -> TokenStream {
        let encoding = self.encoding;
        match self.current.schema() {
            Some(file) => {
                let read = self
                    .avro
                    .field_text(&file.schema, Options::default(), path)
                    .expect("the path has been checked");
                quote!(#read(structured, out, scratch))
            }
            None => quote!(json::field_text::<#encoding>(structured, &[#(#path),*], out, scratch)),
        }
    }
}
