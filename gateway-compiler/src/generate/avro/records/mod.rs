//! The module `schemas` that `converters.rs` sees: a Rust type for each record and enum.

mod items;
mod names;

use std::collections::HashMap;

use gateway_codec::avro::Options;
use gateway_codec::avro::schema::{Kind, NodeId, Schema};
use proc_macro2::TokenStream;
use quote::quote;

use super::Generator;
use names::Names;

#[derive(Debug)]
pub struct Records {
    schemas: Vec<Schema>,
    /// Each distinct record, enum and union that needs a type, in the first schema that has it.
    types: Vec<(String, usize, NodeId)>,
    /// For each schema, the Rust names of its nodes.
    names: Vec<HashMap<NodeId, String>>,
}

impl Records {
    pub fn new<'a>(schemas: impl Iterator<Item = &'a Schema>) -> Self {
        let mut records = Self { schemas: schemas.cloned().collect(), types: Vec::new(), names: Vec::new() };
        let (mut taken, mut known) = (Names::default(), HashMap::new());
        for (file, schema) in records.schemas.iter().enumerate() {
            let mut names = HashMap::new();
            for id in (Generator { schema, options: Options::default() }).reachable() {
                let (Kind::Record { name, .. } | Kind::Enum { name, .. }) = &schema[id].kind else {
                    continue;
                };
                // Several files may use one type, and one name may have two versions.
                let rust_name = known.entry(schema.rooted_at(id).to_string()).or_insert_with(|| {
                    let rust_name =
                        taken.of_type(if taken.has_type(name.short()) { &name.full } else { name.short() });
                    records.types.push((rust_name.clone(), file, id));
                    rust_name
                });
                names.insert(id, rust_name.clone());
            }
            records.names.push(names);
        }
        for (owner, file, id) in records.types.clone() {
            let schema = &records.schemas[file];
            let Kind::Record { fields, .. } = &schema[id].kind else { continue };
            for (field, union) in fields
                .iter()
                .flat_map(|field| unions_in(schema, field.node).into_iter().map(move |it| (field, it)))
            {
                let rust_name = taken.of_type(&format!("{owner} {}", field.name));
                records.names[file].insert(union, rust_name.clone());
                records.types.push((rust_name, file, union));
            }
        }
        records
    }

    /// The structs' names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.structs().map(|(name, ..)| name.as_str())
    }

    /// The index of the schema that defines this struct's record, and that record's own schema.
    pub fn find(&self, name: &str) -> Option<(usize, Schema)> {
        self.structs()
            .find(|(found, ..)| found == name)
            .map(|(_, file, id)| (*file, self.schemas[*file].rooted_at(*id)))
    }

    fn structs(&self) -> impl Iterator<Item = &(String, usize, NodeId)> {
        self.types.iter().filter(|(_, file, id)| matches!(self.schemas[*file][*id].kind, Kind::Record { .. }))
    }

    /// For a module that has `codec` in scope. No other name is assumed, since a record may take any.
    pub fn items(&self) -> TokenStream {
        let items = self.types.iter().map(|(name, file, id)| {
            let generator = Generator { schema: &self.schemas[*file], options: Options::default() };
            items::Types { generator, names: &self.names[*file] }.item(name, *id)
        });
        quote! {
            pub use codec::avro::native::exports::*;
            #(#items)*
        }
    }
}

/// The one branch beside null, and null's index, if the union is just an optional value.
fn optional(schema: &Schema, branches: &[NodeId]) -> Option<(NodeId, usize)> {
    let null = branches.iter().position(|branch| schema[*branch].kind == Kind::Null)?;
    (branches.len() == 2).then(|| (branches[1 - null], null))
}

/// The unions in a field's type that need an enum.
fn unions_in(schema: &Schema, id: NodeId) -> Vec<NodeId> {
    match &schema[id].kind {
        Kind::Array(inner) | Kind::Map(inner) => unions_in(schema, *inner),
        Kind::Union(branches) => {
            let own = optional(schema, branches).is_none().then_some(id);
            own.into_iter().chain(branches.iter().flat_map(|branch| unions_in(schema, *branch))).collect()
        }
        _ => Vec::new(),
    }
}
