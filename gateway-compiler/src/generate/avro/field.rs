//! `${value.a.b}` on Avro: skips to one field of a datum, and writes its text.

use gateway_codec::avro::Options;
use gateway_codec::avro::schema::{Kind, NodeId, Schema};
use proc_macro2::TokenStream;
use quote::quote;

use super::Generator;
use super::decoder::union_of;

/// Why no value has text at a path.
#[derive(Debug, Clone)]
pub struct PathError {
    /// The part of the path that is at fault.
    pub segment: usize,
    pub message: String,
    /// The fields that could stand there.
    pub fields: Vec<String>,
}

pub fn check_path(schema: &Schema, path: &[String]) -> Result<(), PathError> {
    reader(&Generator { schema, options: Options::default() }, path).map(drop)
}

pub(super) fn reader(generator: &Generator<'_>, path: &[String]) -> Result<TokenStream, PathError> {
    generator.read_field(generator.schema.root(), path, 0)
}

impl Generator<'_> {
    fn read_field(&self, id: NodeId, path: &[String], segment: usize) -> Result<TokenStream, PathError> {
        let kind = &self.schema[id].kind;
        let error = |message: String, fields| Err(PathError { segment, message, fields });
        let skip = |id| self.decode(id, &quote!(Discard));
        match (kind, path.get(segment)) {
            (Kind::Union(branches), _) => {
                let readers: Vec<_> =
                    branches.iter().map(|branch| self.read_field(*branch, path, segment)).collect();
                let errors = readers.iter().filter_map(|reader| reader.as_ref().err());
                if let Some(nearest) = errors
                    .max_by_key(|it| (it.segment, it.fields.len()))
                    .filter(|_| readers.iter().all(Result::is_err))
                {
                    return Err(nearest.clone());
                }
                let union = union_of(
                    readers.into_iter().map(|reader| reader.unwrap_or(quote!(Err(decode::no_field_text())))),
                );
                Ok(quote!({ #union }))
            }
            (Kind::Record { fields, .. }, Some(name)) => {
                let Some(index) = fields.iter().position(|field| field.name == *name) else {
                    return error(
                        format!("`{}` has no field `{name}`", kind.name()),
                        fields.iter().map(|it| it.name.clone()).collect(),
                    );
                };
                let before = fields[..index].iter().map(|field| skip(field.node));
                let inner = self.read_field(fields[index].node, path, segment + 1)?;
                Ok(quote!({ #(#before?;)* #inner }))
            }
            (Kind::Map(values), Some(key)) => {
                let (skip, inner) = (skip(*values), self.read_field(*values, path, segment + 1)?);
                Ok(quote!({ decode::seek_entry(#key, datum, scratch, |datum, scratch| #skip)?; #inner }))
            }
            (_, Some(name)) => error(format!("`{}` has no field `{name}`", kind.name()), Vec::new()),
            (Kind::Null | Kind::Array(_) | Kind::Map(_) | Kind::Record { .. }, None) => error(
                format!("a template takes a string, number or boolean, not `{}`", kind.name()),
                Vec::new(),
            ),
            (_, None) => Ok(self.decode(id, &quote!(Bare))),
        }
    }
}
