//! The Rust type of each Avro type, and the code that reads and writes it.

use std::collections::{HashMap, HashSet};

use gateway_codec::avro::schema::{Field, Kind, Logical, NodeId, Schema};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::super::{Generator, by_index};
use super::names::{Names, identifier};
use super::optional;

pub struct Types<'a> {
    pub generator: Generator<'a>,
    pub names: &'a HashMap<NodeId, String>,
}

/// A type, an expression that reads it, and one that writes `value`, a reference to it.
struct Binding {
    kind: TokenStream,
    read: TokenStream,
    write: TokenStream,
}

impl Types<'_> {
    fn schema(&self) -> &Schema {
        self.generator.schema
    }

    pub fn item(&self, name: &str, id: NodeId) -> TokenStream {
        let name = identifier(name);
        let Binding { kind: definition, read, write } = match &self.schema()[id].kind {
            Kind::Record { fields, .. } => self.record(&name, fields),
            Kind::Enum { symbols, .. } => enumeration(&name, symbols),
            _ => self.union(&name, &self.schema().branches(id)),
        };
        quote! {
            #definition

            impl codec::avro::native::Native for #name {
                fn read(datum: &mut codec::avro::Datum<'_>, scratch: &mut codec::json::Scratch) -> codec::Result<Self> {
                    use codec::avro::{Base, Leaf, native, schema::Logical};
                    #read
                }

                fn write(&self, out: &mut ::std::vec::Vec<u8>, scratch: &mut codec::json::Scratch) -> codec::Result<()> {
                    use codec::avro::{Base, Leaf, encode, native, schema::Logical};
                    #write
                }
            }
        }
    }

    fn record(&self, name: &Ident, fields: &[Field]) -> Binding {
        let mut taken = Names::default();
        let (mut members, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::new());
        for field in fields {
            let (member, avro_name) = (identifier(&taken.of_field(&field.name)), &field.name);
            let Binding { kind, read, write } = self.bind(field.node, true);
            members.push(quote!(pub #member: #kind));
            reads.push(quote!(#member: #read.map_err(|error: codec::Error| error.in_field(#avro_name))?));
            writes.push(quote! {
                let value = &self.#member;
                #write.map_err(|error: codec::Error| error.in_field(#avro_name))?;
            });
        }
        Binding {
            kind: quote!(#[derive(Debug, Clone, PartialEq)] pub struct #name { #(#members,)* }),
            read: quote!(native::nested(scratch, |scratch| Ok(Self { #(#reads,)* }))),
            write: quote!(native::nested(scratch, |scratch| { #(#writes)* Ok(()) })),
        }
    }

    fn union(&self, name: &Ident, branches: &[NodeId]) -> Binding {
        let mut taken = Names::default();
        let (mut variants, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::new());
        for (index, branch) in branches.iter().enumerate() {
            let avro = &self.schema()[*branch].kind;
            let variant = identifier(&taken.of_type(avro.named().map_or(avro.name(), |name| name.short())));
            let Binding { kind, read, write } = self.bind(*branch, true);
            if *avro == Kind::Null {
                variants.push(quote!(#variant));
                reads.push(quote!(Ok(Self::#variant)));
                writes.push(quote!(Self::#variant => Ok(encode::index(#index, out))));
            } else {
                variants.push(quote!(#variant(#kind)));
                reads.push(quote!(#read.map(Self::#variant)));
                writes.push(quote!(Self::#variant(ref value) => { encode::index(#index, out); #write }));
            }
        }
        Binding {
            kind: quote!(#[derive(Debug, Clone, PartialEq)] pub enum #name { #(#variants,)* }),
            read: read_branch(reads),
            write: quote!(match *self { #(#writes,)* }),
        }
    }

    /// `is_inline` unless a `Vec` or a map already holds the value on the heap.
    fn bind(&self, id: NodeId, is_inline: bool) -> Binding {
        let node = &self.schema()[id];
        let own = |kind: TokenStream| Binding {
            read: quote!(<#kind as native::Native>::read(datum, scratch)),
            write: quote!(native::Native::write(value, out, scratch)),
            kind,
        };
        let through_text = |kind: TokenStream| {
            let leaf = self.generator.leaf(id);
            Binding {
                read: quote!(native::read_logical::<#kind>(#leaf, datum, scratch)),
                write: quote!(native::write_logical(#leaf, value, out)),
                kind,
            }
        };
        match (&node.kind, node.logical) {
            (_, Some(Logical::Decimal { .. } | Logical::BigDecimal)) => {
                through_text(quote!(codec::avro::native::BigDecimal))
            }
            (_, Some(Logical::Uuid)) => through_text(quote!(codec::avro::native::Uuid)),
            (_, Some(Logical::Duration)) => through_text(quote!(::std::string::String)),
            (Kind::Null, _) => Binding {
                kind: quote!(()),
                read: quote!(codec::Result::Ok(())),
                write: quote!(codec::Result::Ok(())),
            },
            (Kind::Boolean, _) => own(quote!(bool)),
            (Kind::Int, _) => own(quote!(i32)),
            (Kind::Long, _) => own(quote!(i64)),
            (Kind::Float, _) => own(quote!(f32)),
            (Kind::Double, _) => own(quote!(f64)),
            (Kind::String, _) => own(quote!(::std::string::String)),
            (Kind::Bytes, _) => own(quote!(::std::vec::Vec<u8>)),
            (Kind::Fixed { size, .. }, _) => own(quote!([u8; #size])),
            (Kind::Array(items), _) => list(self.bind(*items, false)),
            (Kind::Map(values), _) => map(self.bind(*values, false)),
            (Kind::Union(branches), _) if let Some((inner, null)) = optional(self.schema(), branches) => {
                option(self.bind(inner, is_inline), null)
            }
            (kind, _) => {
                let name = identifier(&self.names[&id]);
                let is_cycle = is_inline && matches!(kind, Kind::Record { .. }) && self.holds_itself(id);
                own(if is_cycle { quote!(::std::boxed::Box<self::#name>) } else { quote!(self::#name) })
            }
        }
    }

    fn holds_itself(&self, record: NodeId) -> bool {
        let (mut seen, mut waiting) = (HashSet::new(), vec![record]);
        while let Some(id) = waiting.pop() {
            if let Kind::Record { fields, .. } = &self.schema()[id].kind {
                waiting.extend(
                    fields
                        .iter()
                        .flat_map(|field| self.schema().branches(field.node))
                        .filter(|inner| seen.insert(*inner)),
                );
            }
        }
        seen.contains(&record)
    }
}

fn read_branch(reads: Vec<TokenStream>) -> TokenStream {
    let count = reads.len();
    let any = if count == 0 { quote!(unreachable!()) } else { by_index(reads.into_iter().enumerate()) };
    quote!(datum.index(#count).and_then(|index| #any))
}

fn enumeration(name: &Ident, symbols: &[String]) -> Binding {
    let mut taken = Names::default();
    let variants: Vec<_> = symbols.iter().map(|symbol| identifier(&taken.of_type(symbol))).collect();
    let indices = 0..variants.len();
    Binding {
        kind: quote!(#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)] pub enum #name { #(#variants,)* }),
        read: read_branch(variants.iter().map(|variant| quote!(Ok(Self::#variant))).collect()),
        write: quote!(Ok(encode::index(match *self { #(Self::#variants => #indices,)* }, out))),
    }
}

fn list(Binding { kind, read, write }: Binding) -> Binding {
    Binding {
        kind: quote!(::std::vec::Vec<#kind>),
        read: quote!(native::read_list(datum, scratch, |datum, scratch| #read)),
        write: quote!(native::write_items(value.iter(), out, scratch, |value, out, scratch| #write)),
    }
}

fn map(Binding { kind, read, write }: Binding) -> Binding {
    Binding {
        kind: quote!(::std::collections::BTreeMap<::std::string::String, #kind>),
        read: quote!(native::read_map(datum, scratch, |datum, scratch| #read)),
        write: quote! {
            native::write_items(value.iter(), out, scratch, |(key, value), out, scratch| {
                native::Native::write(key, out, scratch)?;
                #write
            })
        },
    }
}

fn option(Binding { kind, read, write }: Binding, null: usize) -> Binding {
    let present = 1 - null;
    Binding {
        kind: quote!(::std::option::Option<#kind>),
        read: quote!(datum.index(2).and_then(|index| if index == #null { Ok(None) } else { #read.map(Some) })),
        write: quote! {
            (match value {
                None => Ok(encode::index(#null, out)),
                Some(value) => { encode::index(#present, out); #write }
            })
        },
    }
}
