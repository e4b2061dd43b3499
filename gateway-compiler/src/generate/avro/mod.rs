//! Generates each schema's encoder, generic over the JSON reader, and decoder, generic over the writer.
//!
//! A function is named after its node's number, so no Avro name needs to be legal in Rust.

mod decoder;
mod encoder;
mod field;
mod records;

use std::collections::{BTreeSet, HashMap};

use gateway_codec::avro::schema::{Field, Kind, Logical, NodeId, Schema};
use gateway_codec::avro::{Base, Leaf, Options};
use gateway_codec::json::Literal;
use proc_macro2::{Ident, Literal as Token, TokenStream};
use quote::{format_ident, quote};

pub use field::{PathError, check_path};
pub use records::Records;

use super::variant;

/// Gathers what the chains ask for, and generates each once.
#[derive(Default)]
pub struct Collector {
    modules: Vec<Module>,
}

struct Module {
    /// The schema's full form, its options, and whether this is the encoder.
    identity: (String, Options, bool),
    items: TokenStream,
    fields: usize,
}

impl Collector {
    /// Called as `::<Encoding>(json, out, scratch)`.
    pub fn encoder(&mut self, schema: &Schema, options: Options) -> TokenStream {
        let (name, _) = self.module(schema, options, true);
        quote!(#name::encode)
    }

    /// Called as `::<Writer>(datum, out, scratch)`.
    pub fn decoder(&mut self, schema: &Schema, options: Options) -> TokenStream {
        let (name, _) = self.module(schema, options, false);
        quote!(#name::decode)
    }

    /// Called as `(datum, scratch)`.
    pub fn validator(&mut self, schema: &Schema) -> TokenStream {
        let (name, _) = self.module(schema, Options::default(), false);
        quote!(#name::validate)
    }

    /// Called as `(datum, out, scratch)`.
    pub fn field_text(
        &mut self,
        schema: &Schema,
        options: Options,
        path: &[String],
    ) -> Result<TokenStream, PathError> {
        let body = field::reader(&Generator { schema, options }, path)?;
        let (name, module) = self.module(schema, options, false);
        let function = format_ident!("field_{}", module.fields);
        module.fields += 1;
        module.items.extend(quote! {
            pub fn #function(input: &[u8], out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()> {
                let read = decode::part(input, out, scratch, |datum, out, scratch| #body);
                read.map(drop).map_err(|error| decode::in_path(error, &[#(#path),*]))
            }
        });
        Ok(quote!(#name::#function))
    }

    fn module(&mut self, schema: &Schema, options: Options, is_encoder: bool) -> (Ident, &mut Module) {
        let identity = (schema.to_string(), options, is_encoder);
        let index = self.modules.iter().position(|module| module.identity == identity).unwrap_or_else(|| {
            let generator = Generator { schema, options };
            let items = if is_encoder { generator.encoder() } else { generator.decoder() };
            self.modules.push(Module { identity, items, fields: 0 });
            self.modules.len() - 1
        });
        (format_ident!("avro_{index}"), &mut self.modules[index])
    }

    /// Modules for a scope that has `codec`.
    pub fn into_items(self) -> TokenStream {
        let modules = self.modules.into_iter().enumerate().map(|(index, Module { items, .. })| {
            let name = format_ident!("avro_{index}");
            quote! {
                mod #name {
                    use super::codec::Result;
                    use super::codec::avro::encode::{Branch, Field, Record};
                    use super::codec::avro::schema::{Logical, TimeUnit};
                    use super::codec::avro::{Base, Datum, Leaf, decode, encode};
                    use super::codec::json::{Bare, Discard, Encoding, Kind, Literal, Reader, Scratch, Writer};

                    #items
                }
            }
        });
        modules.collect()
    }
}

struct Generator<'a> {
    schema: &'a Schema,
    options: Options,
}

impl Generator<'_> {
    /// The nodes that the root leads to.
    fn reachable(&self) -> BTreeSet<NodeId> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![self.schema.root()]);
        while let Some(id) = waiting.pop() {
            match &self.schema[id].kind {
                _ if !found.insert(id) => {}
                Kind::Array(inner) | Kind::Map(inner) => waiting.push(*inner),
                Kind::Union(branches) => waiting.extend(branches),
                Kind::Record { fields, .. } => waiting.extend(fields.iter().map(|field| field.node)),
                _ => {}
            }
        }
        found
    }

    /// For each field of a wide record, the first of its fields' types that converts in the same way.
    /// These share one function, since code that spells each out would not fit the instruction cache.
    fn shared_types(&self, fields: &[Field]) -> Option<Vec<NodeId>> {
        const MOST_FIELDS_SPELT_OUT: usize = 24;
        let mut firsts = HashMap::new();
        let first = |field: &Field| {
            let rule =
                |id: NodeId| self.leaf(id).map_or_else(|| id.index().to_string(), |leaf| leaf.to_string());
            let is_union = matches!(self.schema[field.node].kind, Kind::Union(_));
            let names_and_rules = self
                .schema
                .branches(field.node)
                .into_iter()
                .map(|id| (self.schema[id].kind.name(), rule(id)));
            *firsts.entry((is_union, names_and_rules.collect::<Vec<_>>())).or_insert(field.node)
        };
        (fields.len() > MOST_FIELDS_SPELT_OUT).then(|| fields.iter().map(first).collect())
    }

    /// A record is a function of its own. A value that may be null costs no call, as its type would not.
    fn inlining(&self, id: NodeId) -> Option<TokenStream> {
        match &self.schema[id].kind {
            Kind::Record { .. } => None,
            Kind::Union(branches) if branches.len() == 2 && self.schema.is_nullable(id) => {
                Some(quote!(#[cfg_attr(not(debug_assertions), inline(always))]))
            }
            _ => Some(quote!(#[inline])),
        }
    }

    /// A constant `Leaf`, unless the node is an enum or has parts.
    fn leaf(&self, id: NodeId) -> Option<TokenStream> {
        let Leaf { base, logical, is_base64, is_iso } = Leaf::of(&self.schema[id], self.options)?;
        let base =
            if let Base::Fixed(size) = base { quote!(Base::Fixed(#size)) } else { variant("Base", base) };
        let with_unit = |name: TokenStream, unit| {
            let unit = variant("TimeUnit", unit);
            quote!(Logical::#name(#unit))
        };
        let logical = match logical {
            None if !is_base64 => return Some(quote!(const { Leaf::plain(#base) })),
            None => quote!(None),
            Some(logical) => {
                let logical = match logical {
                    Logical::Decimal { precision, scale } => {
                        quote!(Logical::Decimal { precision: #precision, scale: #scale })
                    }
                    Logical::Time(unit) => with_unit(quote!(Time), unit),
                    Logical::Timestamp(unit) => with_unit(quote!(Timestamp), unit),
                    Logical::LocalTimestamp(unit) => with_unit(quote!(LocalTimestamp), unit),
                    plain => variant("Logical", plain),
                };
                quote!(Some(#logical))
            }
        };
        Some(
            quote!(const { Leaf { base: #base, logical: #logical, is_base64: #is_base64, is_iso: #is_iso } }),
        )
    }
}

fn named(prefix: &str, id: NodeId) -> Ident {
    format_ident!("{prefix}_{}", id.index())
}

fn literal(name: &str) -> TokenStream {
    let (text, cbor) = Literal::spell(name);
    let (text, cbor) = (Token::byte_string(&text), Token::byte_string(&cbor));
    quote!(Literal { name: #name, text: #text, cbor: #cbor })
}

/// A `match` on `index`, which is known to be in range.
fn by_index(arms: impl Iterator<Item = (usize, TokenStream)>) -> TokenStream {
    let mut arms: Vec<_> = arms.collect();
    let last = arms.pop().map_or(quote!(Ok(())), |(_, code)| code);
    let arms = arms.iter().map(|(index, code)| quote!(#index => #code,));
    quote!(match index { #(#arms)* _ => #last })
}
