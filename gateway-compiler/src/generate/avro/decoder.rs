//! The decoder: Avro to JSON. With the writer that discards, it is also the validator.

use std::collections::BTreeSet;

use gateway_codec::avro::schema::{Kind, NodeId};
use gateway_codec::block::BLOCK;
use proc_macro2::{Ident, Literal as Token, TokenStream};
use quote::quote;

use super::{Generator, by_index, literal, named};

impl Generator<'_> {
    pub(super) fn decoder(&self) -> TokenStream {
        let root = self.decode(self.schema.root(), &quote!(W));
        let functions = self.reachable().into_iter().filter_map(|id| self.decoder_function(id));
        quote! {
            #[inline]
            pub fn decode<W: Writer>(input: &[u8], out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()> {
                decode::whole(input, out, scratch, |datum, out, scratch| #root)
            }

            #[inline]
            pub fn validate(input: &[u8], scratch: &mut Scratch) -> Result<()> {
                decode::<Discard>(input, &mut Vec::new(), scratch)
            }

            #(#functions)*
        }
    }

    /// An expression that decodes one value with `writer`.
    pub(super) fn decode(&self, id: NodeId, writer: &TokenStream) -> TokenStream {
        match self.leaf(id) {
            Some(leaf) => quote!(Leaf::decode::<#writer>(#leaf, datum, out, scratch)),
            None => call(&named("decode", id), writer),
        }
    }

    fn decoder_function(&self, id: NodeId) -> Option<TokenStream> {
        let inner = |id: &NodeId| self.decode(*id, &quote!(W));
        let kind = &self.schema[id].kind;
        let body = match kind {
            Kind::Enum { symbols, .. } => {
                let symbols = symbols.iter().map(|symbol| {
                    let (padded, length) =
                        (Token::byte_string(format!("{symbol:0$}", BLOCK).as_bytes()), symbol.len());
                    quote!((#padded, #length))
                });
                quote!(decode::symbol::<W>(&[#(#symbols),*], datum, out))
            }
            Kind::Array(item) | Kind::Map(item) => {
                let (rule, item) =
                    (if matches!(kind, Kind::Map(_)) { quote!(map) } else { quote!(array) }, inner(item));
                quote!(decode::#rule::<W>(datum, out, scratch, |datum, out, scratch| #item))
            }
            Kind::Union(branches) => union_of(branches.iter().map(|branch| {
                let (kind, value) = (&self.schema[*branch].kind, inner(branch));
                let name = kind.name();
                match self.options.wrapped_unions && *kind != Kind::Null {
                    true => quote!(decode::wrapped::<W>(#name, out, |out| #value)),
                    false => value,
                }
            })),
            Kind::Record { fields, .. } => {
                let shared = self.shared_types(fields);
                let functions =
                    shared.iter().flatten().collect::<BTreeSet<_>>().into_iter().map(|id| {
                        function(Some(quote!(#[inline(never)])), &named("shared", *id), &inner(id))
                    });
                let fields = fields.iter().enumerate().map(|(index, field)| {
                    let (is_first, name, key) = (index == 0, &field.name, literal(&field.name));
                    let shared =
                        shared.as_ref().map(|types| call(&named("shared", types[index]), &quote!(W)));
                    let value = shared.unwrap_or_else(|| inner(&field.node));
                    quote! {
                        W::literal_key(#is_first, &#key, out);
                        #value.map_err(|error| error.in_field(#name))?;
                    }
                });
                quote! {
                    #(#functions)*
                    decode::open_record::<W>(out, scratch)?;
                    #(#fields)*
                    decode::close_record::<W>(out, scratch)
                }
            }
            _ => return None,
        };
        Some(function(self.inlining(id), &named("decode", id), &body))
    }
}

/// A function that takes its own copy of the datum and says how much is left, so that it stays in registers.
fn function(inline: Option<TokenStream>, name: &Ident, body: &TokenStream) -> TokenStream {
    quote! {
        #inline
        fn #name<W: Writer>(mut datum: Datum<'_>, out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<usize> {
            let datum = &mut datum;
            ({ #body })?;
            Ok(datum.rest().len())
        }
    }
}

fn call(function: &Ident, writer: &TokenStream) -> TokenStream {
    quote!(#function::<#writer>(*datum, out, scratch).map(|left| datum.leave(left)))
}

/// Reads a union's index, and goes on with the code for that branch.
pub fn union_of(branches: impl ExactSizeIterator<Item = TokenStream>) -> TokenStream {
    let count = branches.len();
    let any_branch = by_index(branches.enumerate());
    quote! {
        let index = datum.index(#count)?;
        #any_branch
    }
}
