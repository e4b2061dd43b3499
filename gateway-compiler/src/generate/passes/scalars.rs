//! The passes at a chain's two ends, and of the default conversions between types.

use gateway_codec::ValueType;
use gateway_codec::avro::Options;
use gateway_codec::wire::Form;
use proc_macro2::TokenStream;
use quote::quote;

use super::{Builder, Effect, Encoding};
use crate::generate::variant;

pub fn rust_number(value_type: ValueType) -> Option<TokenStream> {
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
    pub(super) fn read(&mut self, form: Form) {
        if form == Form::Kafka && self.current.value_type() == ValueType::Avro {
            let reader = self
                .current
                .schema()
                .map(|file| file.schema.to_string())
                .map_or(quote!(None), |json| quote!(Some(#json)));
            let unframer = self.add_member(
                "unframer",
                quote!(registry::Unframer),
                quote!(registry::Unframer::new(#reader)),
            );
            self.push(Effect::Give, quote!(self.#unframer.datum(input, scratch)));
            self.is_foreign = true;
            return;
        }
        let (form, input) = (variant("Form", form), self.current.value_type());
        let code = match (input, rust_number(input)) {
            (_, Some(number)) => quote!(wire::read_number::<#number>(#form, value, scratch)),
            (ValueType::Uuid, _) => quote!(wire::read_uuid(#form, value, scratch)),
            (ValueType::String | ValueType::Xml, _) => {
                // The text may lie in this scratch space while later passes use the other.
                let own = self.add_member("scratch", quote!(Scratch), quote!(Scratch::new(limits)));
                quote!(wire::read_string(#form, value, &mut self.#own).map(str::as_bytes))
            }
            _ => return,
        };
        self.push(Effect::Give, code);
    }

    /// The default conversion from the current type to `output`.
    pub(super) fn convert(&mut self, output: ValueType, wanted: Encoding) {
        let (input, encoding) = (self.current.value_type(), self.encoding);
        let number = rust_number(output);
        match (input, output) {
            _ if input == output => {}
            (ValueType::Avro, ValueType::Bytes) => self.check_foreign(),
            (ValueType::Avro, _) => {
                let file = self.current.schema().cloned();
                self.decode(
                    file.as_deref(),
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

    /// Leaves the value in the sink's form.
    pub(super) fn write(&mut self, sink: Form) {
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
}
