//! The passes around a call into `converters.rs`.
//!
//! The user's types are never named here: rustc infers them from the function.

use gateway_codec::ValueType;
use proc_macro2::{Ident, Literal as Token, Span, TokenStream};
use quote::{format_ident, quote};

use super::scalars::rust_number;
use super::{Builder, Effect, Encoding};
use crate::custom::{Argument, Call, Literal, Parameter, Passing, Wrapper};

impl Builder<'_> {
    pub(super) fn call(&mut self, call: &Call) {
        let mut literals = call.parameters.iter();
        let mut arguments = Vec::new();
        for argument in &call.signature.arguments {
            arguments.push(match argument {
                Argument::Value(passing) => self.value_argument(*passing),
                Argument::Metadata => {
                    self.push(
                        Effect::Bind,
                        quote! { let metadata = codec::custom::Metadata::new(input.message()); },
                    );
                    quote!(&metadata)
                }
                Argument::Parameter(_, kind, passing) => {
                    self.parameter_argument(kind, *passing, literals.next().unwrap_or(&Literal::Absent))
                }
            });
        }
        let function = function_path(&call.function);
        self.push(Effect::Give, quote!(codec::custom::guard(|| #function(#(#arguments),*))));
        for wrapper in &call.signature.wrappers {
            match wrapper {
                Wrapper::Option => self.push(
                    Effect::Bind,
                    quote! { let Some(value) = value else { return Ok(rows.leave_out()) }; },
                ),
                Wrapper::Result => self.push(Effect::Give, quote!(value.map_err(codec::custom::refusal))),
            }
        }
        self.take_result(call.output.value_type());
    }

    fn value_argument(&mut self, passing: Passing) -> TokenStream {
        let input = self.current.value_type();
        match input {
            ValueType::Json => {
                match self.encoding {
                    Encoding::Cbor => self.transcode(Encoding::Text),
                    Encoding::Text => self.check_foreign(),
                }
                let kind = if passing == Passing::Slice { quote!(Vec<_>) } else { quote!(_) };
                self.push(Effect::Give, quote!(codec::custom::from_json::<#kind>(value)));
            }
            ValueType::Avro => {
                self.push(Effect::Give, quote!(codec::avro::native::from_datum(value, scratch)))
            }
            ValueType::String | ValueType::Xml => self.push(Effect::Give, quote!(scalar::utf8(value))),
            _ => {}
        }
        let is_borrowed = matches!(input, ValueType::Bytes | ValueType::String | ValueType::Xml);
        if is_borrowed && passing != Passing::Slice {
            self.push(Effect::Bind, quote! { let value = value.into(); });
        }
        match passing {
            Passing::Owned => quote!(value),
            Passing::Slice if is_borrowed => quote!(value),
            Passing::Reference | Passing::Slice => quote!(&value),
        }
    }

    /// A parameter is built once, and lent or cloned for each call.
    fn parameter_argument(&mut self, kind: &Parameter, passing: Passing, literal: &Literal) -> TokenStream {
        // A setting is known only at start-up, so it cannot be a `&'static str`.
        let optional_text = Parameter::Optional(Box::new(Parameter::String));
        let lends_text = *kind == Parameter::Optional(Box::new(Parameter::Str));
        let kept = if lends_text { &optional_text } else { kind };
        let member = self.add_member("parameter", rust_type(kept), initial(kept, literal));
        let value = if lends_text { quote!(self.#member.as_deref()) } else { quote!(self.#member) };
        match passing {
            Passing::Owned => quote!(#value.clone()),
            Passing::Reference | Passing::Slice => quote!(&#value),
        }
    }

    fn take_result(&mut self, output: ValueType) {
        let bind = |expression: TokenStream| quote! { let value = #expression; };
        let copy = |kind: TokenStream| bind(quote!(*::std::borrow::Borrow::<#kind>::borrow(&value)));
        match (output, rust_number(output)) {
            (_, Some(number)) => self.push(Effect::Bind, copy(number)),
            (ValueType::Uuid, _) => self.push(Effect::Bind, copy(quote!(codec::custom::Uuid))),
            (ValueType::Bytes, _) => self.push(Effect::Bind, bind(quote!(AsRef::<[u8]>::as_ref(&value)))),
            (ValueType::Json, _) => {
                self.push(Effect::Write, quote!(codec::custom::to_json(&value, out)));
                self.encoding = Encoding::Text;
            }
            (ValueType::Avro, _) => {
                self.push(Effect::Write, quote!(value.to_datum(out, scratch)));
            }
            _ => self.push(Effect::Bind, bind(quote!(AsRef::<str>::as_ref(&value).as_bytes()))),
        }
    }
}

pub fn function_path(name: &str) -> TokenStream {
    let name = name
        .strip_prefix("r#")
        .map_or_else(|| format_ident!("{name}"), |keyword| Ident::new_raw(keyword, Span::call_site()));
    quote!(super::converters::#name)
}

fn rust_type(kind: &Parameter) -> TokenStream {
    match kind {
        Parameter::Str => quote!(&'static str),
        Parameter::String => quote!(String),
        Parameter::Character => quote!(char),
        Parameter::Boolean => quote!(bool),
        Parameter::Whole(name) | Parameter::Float(name) => {
            let name = format_ident!("{name}");
            quote!(#name)
        }
        Parameter::Optional(inner) | Parameter::List(inner) => {
            let (outer, inner) = (
                if matches!(kind, Parameter::List(_)) { quote!(Vec) } else { quote!(Option) },
                rust_type(inner),
            );
            quote!(#outer<#inner>)
        }
        Parameter::Map(name, key, value) => {
            let (name, key, value) = (format_ident!("{name}"), rust_type(key), rust_type(value));
            quote!(::std::collections::#name<#key, #value>)
        }
    }
}

fn initial(kind: &Parameter, literal: &Literal) -> TokenStream {
    match (kind, literal) {
        (_, Literal::Absent) => quote!(None),
        (Parameter::Optional(inner), present) => {
            let inner = initial(inner, present);
            quote!(Some(#inner))
        }
        (Parameter::List(inner), Literal::List(items)) => {
            let items = items.iter().map(|item| initial(inner, item));
            quote!(vec![#(#items),*])
        }
        (Parameter::Map(_, _, inner), Literal::Map(entries)) => {
            let entries = entries.iter().map(|(key, value)| {
                let value = initial(inner, value);
                quote!((#key.into(), #value))
            });
            quote!([#(#entries),*].into())
        }
        (_, Literal::Text(text)) => quote!(#text.into()),
        (_, Literal::Setting(index)) => quote!(settings[#index].clone()),
        (_, Literal::Character(character)) => quote!(#character),
        (_, Literal::Boolean(boolean)) => quote!(#boolean),
        (_, Literal::Whole(number)) => {
            let number = Token::i128_unsuffixed(*number);
            quote!(#number)
        }
        (_, Literal::Float(number)) => {
            let number = Token::f64_unsuffixed(*number);
            quote!(#number)
        }
        (_, Literal::List(_) | Literal::Map(_)) => unreachable!("a literal is read for its parameter's type"),
    }
}
