//! The encoder: JSON to Avro.

use std::collections::{BTreeSet, HashSet};

use gateway_codec::avro::schema::{Field, Kind, Node, NodeId};
use proc_macro2::{Ident, Literal as Token, TokenStream};
use quote::quote;

use super::{Generator, by_index, literal, named};
use crate::diagnostics::list;

/// Beyond this, code that spells out every field in order no longer fits the instruction cache.
const MOST_FIELDS_IN_LINE: usize = 128;
const MOST_SYMBOLS_LISTED: usize = 12;

impl Generator<'_> {
    pub(super) fn encoder(&self) -> TokenStream {
        let root = self.encode(self.schema.root());
        let items = self.reachable().into_iter().map(|id| self.encoder_items(id));
        quote! {
            #[inline]
            pub fn encode<E: Encoding>(input: &[u8], out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()> {
                encode::whole::<E>(input, out, scratch, encode_root)
            }

            #[inline(always)]
            fn encode_root<'a, R: Reader<'a>>(reader: &mut R, out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<()> {
                #root
            }

            #(#items)*
        }
    }

    /// An expression that encodes one value.
    fn encode(&self, id: NodeId) -> TokenStream {
        if let Some(leaf) = self.leaf(id) {
            let rule = if self.options.empty_is_absent { quote!(cell) } else { quote!(leaf) };
            return quote!(encode::#rule(&#leaf, reader, out, scratch));
        }
        call(&named("encode", id))
    }

    fn encoder_items(&self, id: NodeId) -> TokenStream {
        let index_of = named("index_of", id);
        let (body, names) = match &self.schema[id].kind {
            Kind::Enum { name, symbols, .. } => {
                let listed =
                    (symbols.len() <= MOST_SYMBOLS_LISTED).then(|| format!(" ({})", symbols.join(", ")));
                let expected = format!("`{}`{}", name.full, listed.unwrap_or_default());
                let names = symbols.iter().map(String::as_str).enumerate().collect();
                (quote!(encode::symbol(#expected, #index_of, reader, out, scratch)), names)
            }
            Kind::Array(inner) | Kind::Map(inner) => {
                let rule =
                    if matches!(self.schema[id].kind, Kind::Map(_)) { quote!(map) } else { quote!(array) };
                let inner = self.encode(*inner);
                (quote!(encode::#rule(reader, out, scratch, |reader, out, scratch| #inner)), Vec::new())
            }
            Kind::Union(branches) => {
                let kinds = || branches.iter().map(|branch| &self.schema[*branch].kind).enumerate();
                let full = kinds().map(|(index, kind)| (index, kind.name()));
                let short = kinds().filter_map(|(index, kind)| Some((index, kind.named()?.short())));
                (self.encode_union(id, branches), full.chain(short).collect())
            }
            Kind::Record { name, fields } => {
                let own = fields.iter().map(|field| field.name.as_str()).enumerate();
                let aliases = fields.iter().enumerate().flat_map(|(index, field)| {
                    field.aliases.iter().map(move |alias| (index, alias.as_str()))
                });
                (self.encode_record(id, &name.full, fields), own.chain(aliases).collect())
            }
            _ => return TokenStream::new(),
        };
        let mut seen = HashSet::new();
        let arms = names
            .into_iter()
            .filter(|(_, name)| seen.insert(*name))
            .map(|(index, name)| quote!(_ if name == #name.as_bytes() => Some(#index),));
        let function = function(self.inlining(id), &named("encode", id), &body);
        quote! {
            #function

            #[inline]
            fn #index_of(name: &[u8]) -> Option<usize> {
                match () {
                    #(#arms)*
                    _ => None,
                }
            }
        }
    }

    fn encode_record(&self, id: NodeId, name: &str, fields: &[Field]) -> TokenStream {
        let table = fields.iter().map(|field| {
            let key = literal(&field.name);
            let absent = self.schema.encode_absent(field).map(|bytes| Token::byte_string(&bytes));
            let absent = absent.map_or(quote!(None), |bytes| quote!(Some(#bytes)));
            quote!(Field { key: #key, absent: #absent })
        });
        let shared = self.shared_types(fields);
        let functions = shared
            .iter()
            .flatten()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|id| function(Some(quote!(#[inline(never)])), &named("shared", *id), &self.encode(*id)));
        let values = fields.iter().enumerate().map(|(index, field)| {
            let shared = shared.as_ref().map(|types| call(&named("shared", types[index])));
            let value = shared.unwrap_or_else(|| self.encode(field.node));
            self.encode_field(index, field, value)
        });
        let values: Vec<_> = values.collect();
        let in_order = fields.iter().zip(&values).enumerate().take(MOST_FIELDS_IN_LINE).map(
            |(index, (field, value))| {
                let (name, key) = (&field.name, literal(&field.name));
                quote! {
                    if !reader.quick_key(&mut object, &#key) {
                        break 'in_order #index;
                    }
                    #value.map_err(|error| encode::in_field(error, #name))?;
                }
            },
        );
        let done = fields.len().min(MOST_FIELDS_IN_LINE);
        let finished = (done == fields.len()).then(|| {
            quote! {
                if reader.close_object(&object) {
                    scratch.leave();
                    return Ok(reader.position());
                }
            }
        });
        let (index_of, ignores_unknown) = (named("index_of", id), self.options.ignore_unknown_fields);
        let guesses =
            |node: &Node| if let Kind::Record { fields, .. } = &node.kind { fields.len() + 1 } else { 0 };
        let first_guess: usize = self.schema.nodes().take(id.index()).map(|(_, node)| guesses(node)).sum();
        let any_field = by_index(values.iter().cloned().enumerate());
        quote! {
            const RECORD: Record = Record { name: #name, fields: &[#(#table),*], ignores_unknown: #ignores_unknown, first_guess: #first_guess };
            #(#functions)*
            let mut object = RECORD.open(reader, scratch)?;
            let done = 'in_order: {
                #(#in_order)*
                #finished
                #done
            };
            *reader = RECORD.finish(done, (*reader, object), out, scratch, #index_of, |index, reader, out, scratch| #any_field)?;
            Result::<()>::Ok(())
        }
    }

    fn encode_field(&self, index: usize, field: &Field, value: TokenStream) -> TokenStream {
        let is_text = |branch: &NodeId| {
            self.schema[*branch].kind == Kind::String && self.schema[*branch].logical.is_none()
        };
        if !self.options.empty_is_absent || self.schema.branches(field.node).iter().any(is_text) {
            return value;
        }
        quote!(RECORD.empty_cell(#index, reader, out, scratch).and_then(|is_empty| if is_empty { Ok(()) } else { #value }))
    }

    fn encode_union(&self, id: NodeId, branches: &[NodeId]) -> TokenStream {
        let kind = |branch: &NodeId| &self.schema[*branch].kind;
        let those = |is_wanted: fn(&Kind) -> bool| -> Vec<(usize, NodeId)> {
            branches.iter().copied().enumerate().filter(|(_, branch)| is_wanted(kind(branch))).collect()
        };
        let take = |(index, branch): (usize, NodeId)| {
            let value = self.encode(branch);
            quote!({ encode::index(#index, out); #value })
        };
        let null = those(|kind| *kind == Kind::Null).pop().map(|(index, _)| {
            quote! {
                if reader.quick_null() {
                    encode::index(#index, out);
                    return Ok(reader.position());
                }
            }
        });
        let expected = list(branches.iter().map(|branch| kind(branch).name()), "or");
        let index_of = named("index_of", id);
        let any_branch = by_index(branches.iter().map(|branch| self.encode(*branch)).enumerate());
        let wrapped = |expected: &str| quote!(encode::lend(reader, |reader| encode::wrapped(#expected, #index_of, reader, out, scratch, |index, reader, out, scratch| #any_branch)));
        if self.options.wrapped_unions {
            let wrapped = wrapped(&format!("an object that names {expected}"));
            return quote!(#null #wrapped);
        }
        let object = match those(|kind| matches!(kind, Kind::Record { .. } | Kind::Map(_))).as_slice() {
            [] => {
                let wrapped = wrapped(&expected);
                quote!({ ::std::hint::cold_path(); #wrapped })
            }
            [only] => take(*only),
            several => {
                let (union, candidates) = (id.index() as u32, several.iter().map(|(index, _)| index));
                let any_object =
                    by_index(several.iter().map(|(index, branch)| (*index, self.encode(*branch))));
                let may_ignore = self.options.ignore_unknown_fields;
                quote!(encode::first_fit(#union, &[#(#candidates),*], #may_ignore, reader, out, scratch, |index, reader, out, scratch| #any_object))
            }
        };
        let array = those(|kind| matches!(kind, Kind::Array(_)))
            .pop()
            .map(take)
            .map(|take| quote!(Kind::Array => #take,));
        let table = branches.iter().map(|branch| {
            match (self.leaf(*branch), kind(branch), named("index_of", *branch)) {
                (Some(leaf), ..) => quote!(Branch::Leaf(#leaf)),
                (None, Kind::Enum { .. }, index_of) => quote!(Branch::Enum(#index_of)),
                (None, ..) => quote!(Branch::Container),
            }
        });
        let scalars =
            those(|kind| !matches!(kind, Kind::Null | Kind::Array(_) | Kind::Map(_) | Kind::Record { .. }));
        let any_scalar =
            quote!(encode::scalar_branch(#expected, const { &[#(#table),*] }, reader, out, scratch));
        let scalar = match scalars.as_slice() {
            [only] => take(*only),
            _ => any_scalar,
        };
        quote! {
            let kind = reader.kind()?;
            #null
            match kind {
                Kind::Object => #object,
                #array
                _ => #scalar,
            }
        }
    }
}

/// A function that takes and gives the reader's position, which so stays in a register.
fn function(inline: Option<TokenStream>, name: &Ident, body: &TokenStream) -> TokenStream {
    quote! {
        #inline
        fn #name<'a, R: Reader<'a>>(input: R::Input, at: usize, out: &mut Vec<u8>, scratch: &mut Scratch) -> Result<usize> {
            let reader = &mut R::resume(input, at);
            ({ #body })?;
            Ok(reader.position())
        }
    }
}

fn call(function: &Ident) -> TokenStream {
    quote!(#function::<R>(reader.input(), reader.position(), out, scratch).map(|at| reader.skip_to(at)))
}
