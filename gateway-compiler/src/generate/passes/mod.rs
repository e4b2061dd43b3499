//! Lowers an arm's steps to passes over the value. A step that only changes the type needs none.
//!
//! In a pass's code, `value` is what the pass before it left: a number, a UUID, or else bytes.

mod custom;
mod scalars;

use gateway_codec::ValueType;
use gateway_codec::avro::Options;
use gateway_codec::wire::Form;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use serde::Serialize;

pub use custom::function_path;

use super::avro::Collector;
use crate::converter::Operation;
use crate::plan::{Arm, Chain, Step};
use crate::types::{SchemaFile, Type};

pub struct Pass {
    /// The `Stage` at which a failure is reported.
    pub stage: TokenStream,
    pub effect: Effect,
    /// An expression whose type is a `codec::Result`, unless the effect is `Bind`.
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
    /// Statements that bind the next `value`, and cannot fail.
    Bind,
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

/// The passes up to a split, or to the sink.
#[derive(Default)]
pub struct Segment {
    pub passes: Vec<Pass>,
    pub members: Vec<Member>,
    /// Of the split that ends it: the converter that comes next, and the elements' encoding.
    pub split: Option<(u32, TokenStream)>,
    /// How many passes come before the value that `${value…}` reads, and the code that writes each
    /// field's text from `structured` to `out`.
    pub fields: Option<(usize, Vec<TokenStream>)>,
}

/// Something that lasts from message to message.
pub struct Member {
    pub name: Ident,
    pub kind: TokenStream,
    /// May use `limits` and `settings`.
    pub initial: TokenStream,
}

impl Member {
    pub fn add(members: &mut Vec<Self>, name: &str, kind: TokenStream, initial: TokenStream) -> Ident {
        let name = format_ident!("{name}_{}", members.len());
        members.push(Self { name: name.clone(), kind, initial });
        name
    }
}

struct Builder<'a> {
    chain: &'a Chain,
    avro: &'a mut Collector,
    finished: Vec<Segment>,
    segment: Segment,
    stage: TokenStream,
    current: Type,
    /// Of the current value, if it is JSON.
    encoding: Encoding,
    /// Whether JSON or AVRO is as it came from outside. Whichever pass reads it whole checks it.
    is_foreign: bool,
    /// Whether it is an element of foreign JSON text: checked by the split, but perhaps not compact.
    may_have_spaces: bool,
}

pub fn lower(chain: &Chain, arm: &Arm, avro: &mut Collector) -> Vec<Segment> {
    let mut builder = Builder {
        chain,
        avro,
        finished: Vec::new(),
        segment: Segment::default(),
        stage: quote!(Stage::Source),
        current: arm.input.clone(),
        encoding: Encoding::of(chain.source_form),
        is_foreign: true,
        may_have_spaces: false,
    };
    builder.read(chain.source_form);
    let structured =
        arm.last_structured().filter(|_| !chain.fields.is_empty()).map(|(steps_before, _)| steps_before);
    let mut done = 0;
    loop {
        if structured == Some(done) {
            let fields = chain.fields.iter().map(|path| builder.field_text(path)).collect();
            builder.segment.fields = Some((builder.segment.passes.len(), fields));
        }
        let Some((step, later)) = arm.steps[done..].split_first() else { break };
        builder.stage = match step.converter.map(|index| index as u32) {
            Some(index) => quote!(Stage::Converter(#index)),
            None => quote!(Stage::Sink),
        };
        done += builder.step(step, later);
        builder.current = arm.steps[done - 1].output.clone();
    }
    builder.write(chain.sink_form);
    builder.finished.push(builder.segment);
    builder.finished
}

/// An expression for a converter's options. They travel as JSON, so that users' text stays text.
fn options_of(options: &impl Serialize) -> TokenStream {
    let json = serde_json::to_string(options).expect("options are plain data");
    quote!(codec::chain::options(#json))
}

impl Builder<'_> {
    fn push(&mut self, effect: Effect, code: TokenStream) {
        self.segment.passes.push(Pass { stage: self.stage.clone(), effect, code });
        self.may_have_spaces &= effect != Effect::Write;
        self.is_foreign = false;
    }

    fn add_member(&mut self, name: &str, kind: TokenStream, initial: TokenStream) -> Ident {
        Member::add(&mut self.segment.members, name, kind, initial)
    }

    /// Returns the number of steps that it has covered, which is two where they fuse.
    fn step(&mut self, step: &Step, later: &[Step]) -> usize {
        let (wanted, encoding) = (self.wanted_encoding(step, later), self.encoding);
        match &step.operation {
            Operation::To(output) => self.convert(*output, wanted),
            Operation::JsonToAvro(file, options) => {
                let encode = self.avro.encoder(&file.schema, *options);
                self.push(Effect::Write, quote!(#encode::<#encoding>(value, out, scratch)));
            }
            Operation::AvroToJson { schema, options, output } => {
                let file = schema.as_ref().or(self.current.schema()).cloned();
                self.decode(
                    file.as_deref(),
                    *options,
                    if *output == ValueType::Json { wanted } else { Encoding::Text },
                );
            }
            Operation::CsvToJson(options) => {
                let options = options_of(options);
                let reader = self.add_member(
                    "csv",
                    quote!(csv::Reader<#wanted>),
                    quote!(csv::Reader::new(#options, limits)),
                );
                self.encoding = wanted;
                if let Some(split @ Step { operation: Operation::Split, .. }) = later.first() {
                    let is_alone = self.chain.takes_lone_rows && step.converter == Some(0);
                    let position =
                        if is_alone { quote!(input.message().position) } else { quote!(Default::default()) };
                    self.is_foreign = false;
                    self.split(split, quote!(self.#reader.rows(value, #position)));
                    return 2;
                }
                self.push(Effect::Write, quote!(self.#reader.convert(value, out)));
            }
            Operation::JsonToCsv(options) => {
                let options = options_of(options);
                let writer = self.add_member("csv", quote!(csv::Writer), quote!(csv::Writer::new(#options)));
                self.push(Effect::Write, quote!(self.#writer.convert::<#encoding>(value, out, scratch)));
            }
            Operation::XmlToJson(options) => {
                let options = options_of(options);
                let reader =
                    self.add_member("xml", quote!(xml::Reader), quote!(xml::Reader::new(#options, limits)));
                self.push(Effect::Write, quote!(self.#reader.convert::<#wanted>(value, out)));
                self.encoding = wanted;
            }
            Operation::Split => {
                self.split(step, quote!(split::json::<#encoding>(value, scratch)));
                self.may_have_spaces |= std::mem::take(&mut self.is_foreign) && encoding == Encoding::Text;
            }
            Operation::Custom(call) => self.call(call),
        }
        1
    }

    /// JSON is written straight in the encoding that its reader needs.
    fn wanted_encoding(&self, step: &Step, later: &[Step]) -> Encoding {
        let mut readers = later.iter().map(|step| &step.operation);
        match readers
            .find(|operation| !matches!(operation, Operation::To(ValueType::Json) | Operation::Split))
        {
            None => Encoding::of(self.chain.sink_form),
            // CBOR is quicker, but only text holds every number exactly. CSV and XML have none.
            Some(Operation::JsonToAvro(..) | Operation::JsonToCsv(_))
                if matches!(step.operation, Operation::CsvToJson(_) | Operation::XmlToJson(_)) =>
            {
                Encoding::Cbor
            }
            Some(_) => Encoding::Text,
        }
    }

    /// Hands each of `elements` to the next segment.
    fn split(&mut self, step: &Step, elements: TokenStream) {
        let next_converter = step.converter.map_or(0, |index| index as u32 + 1);
        let code = quote!(split::each(#elements, #next_converter, rows, |value, rows| self.next.take(input, value, rows)));
        self.segment.passes.push(Pass { stage: self.stage.clone(), effect: Effect::Check, code });
        self.segment.split = Some((next_converter, self.encoding.to_token_stream()));
        self.finished.push(std::mem::take(&mut self.segment));
    }

    fn decode(&mut self, file: Option<&SchemaFile>, options: Options, encoding: Encoding) {
        let code = match file {
            Some(file) => {
                let decode = self.avro.decoder(&file.schema, options);
                quote!(#decode::<#encoding>(value, out, scratch))
            }
            None => self.decode_as_registered(options, quote!(#encoding), quote!(value, out)),
        };
        self.push(Effect::Write, code);
        self.encoding = encoding;
    }

    /// Decodes with whichever schema the message names. `arguments` are the datum and the output.
    fn decode_as_registered(
        &mut self,
        options: Options,
        writer: TokenStream,
        arguments: TokenStream,
    ) -> TokenStream {
        let schemas =
            self.add_member("schemas", quote!(registry::Unframer), quote!(registry::Unframer::new(None)));
        let Options { wrapped_unions, base64_bytes, iso_logical_types, .. } = options;
        let options = quote! {
            codec::avro::Options { wrapped_unions: #wrapped_unions, base64_bytes: #base64_bytes, iso_logical_types: #iso_logical_types, ..Default::default() }
        };
        quote!(self.#schemas.schema(input).and_then(|schema| codec::avro::to_json::<#writer>(schema, #options, #arguments, scratch)))
    }

    /// Leaves the JSON compact, and in this encoding.
    fn transcode(&mut self, to: Encoding) {
        let from = std::mem::replace(&mut self.encoding, to);
        if self.is_foreign || from != to {
            self.push(Effect::Write, quote!(json::transcode::<#from, #to>(value, out, scratch)));
        } else if self.may_have_spaces {
            self.push(Effect::Write, quote!(split::compact(value, out, scratch)));
        }
    }

    fn check_foreign(&mut self) {
        let encoding = self.encoding;
        let code = match self.current.schema() {
            _ if !self.is_foreign => return,
            Some(file) => self.avro.validator(&file.schema),
            None if self.current.value_type() == ValueType::Avro => {
                let code = self.decode_as_registered(
                    Options::default(),
                    quote!(Discard),
                    quote!(value, &mut Vec::new()),
                );
                return self.push(Effect::Check, code);
            }
            None => quote!(json::validate::<#encoding>),
        };
        self.push(Effect::Check, quote!(#code(value, scratch)));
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
            None if self.current.value_type() == ValueType::Avro => {
                let json = self.add_member("json", quote!(Vec<u8>), quote!(Vec::new()));
                let decode = self.decode_as_registered(
                    Options::default(),
                    quote!(Text),
                    quote!(structured, &mut self.#json),
                );
                quote! {
                    ({ self.#json.clear(); #decode }).and_then(|()| json::field_text::<Text>(&self.#json, &[#(#path),*], out, scratch))
                }
            }
            None => quote!(json::field_text::<#encoding>(structured, &[#(#path),*], out, scratch)),
        }
    }
}
