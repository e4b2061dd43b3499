//! Decodes with a schema that is met at run time, through the same pieces as generated code.

use super::schema::{Kind, NodeId, Schema};
use super::{Datum, Leaf, Options, decode};
use crate::Result;
use crate::block::Run;
use crate::json::{Discard, Scratch, Writer, write_string};

/// Appends a datum as JSON.
pub fn to_json<W: Writer>(
    schema: &Schema,
    options: Options,
    input: &[u8],
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<()> {
    decode::whole(input, out, scratch, |datum, out, scratch| {
        value::<W>(schema, options, schema.root(), datum, out, scratch)
    })
}

/// The length of the datum with which `input` starts.
pub fn first_length(schema: &Schema, input: &[u8], scratch: &mut Scratch) -> Result<usize> {
    let rest = decode::part(input, &mut Vec::new(), scratch, |datum, out, scratch| {
        value::<Discard>(schema, Options::default(), schema.root(), datum, out, scratch)
    })?;
    Ok(input.len() - rest.rest().len())
}

fn value<W: Writer>(
    schema: &Schema,
    options: Options,
    id: NodeId,
    datum: &mut Datum<'_>,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<()> {
    let inner = |id, datum: &mut Datum<'_>, out: &mut Vec<u8>, scratch: &mut Scratch| {
        value::<W>(schema, options, id, datum, out, scratch)
    };
    match &schema[id].kind {
        Kind::Enum { symbols, .. } => {
            datum.index(symbols.len()).map(|at| write_string::<W>(&symbols[at], out))
        }
        Kind::Array(items) => {
            decode::array::<W>(datum, out, scratch, |datum, out, scratch| inner(*items, datum, out, scratch))
        }
        Kind::Map(values) => {
            decode::map::<W>(datum, out, scratch, |datum, out, scratch| inner(*values, datum, out, scratch))
        }
        Kind::Union(branches) => {
            let branch = branches[datum.index(branches.len())?];
            match &schema[branch].kind {
                kind if options.wrapped_unions && *kind != Kind::Null => {
                    decode::wrapped::<W>(kind.name(), out, |out| inner(branch, datum, out, scratch))
                }
                _ => inner(branch, datum, out, scratch),
            }
        }
        Kind::Record { fields, .. } => {
            let before = datum.rest().len();
            decode::open_record::<W>(out, scratch)?;
            for (index, field) in fields.iter().enumerate() {
                W::key(index == 0, Run::of(field.name.as_bytes()), out);
                inner(field.node, datum, out, scratch).map_err(|error| error.in_field(&field.name))?;
            }
            // Empty records that each hold two of the next would take for ever to skip.
            if datum.rest().len() == before {
                scratch.count_items(fields.len())?;
            }
            decode::close_record::<W>(out, scratch)
        }
        _ => Leaf::of(&schema[id], options).map_or(Ok(()), |leaf| leaf.decode::<W>(datum, out, scratch)),
    }
}
