//! Whether JSON of some shape could be encoded with an Avro schema.

use std::collections::HashMap;

use gateway_codec::avro::Options;
use gateway_codec::avro::schema::{Field, Kind, NodeId};

use super::{Misfit, Shape, View, first_ok};
use crate::diagnostics::nearest;
use crate::types::SchemaFile;

type Fit = Result<(), Misfit>;

struct Target<'a> {
    file: &'a SchemaFile,
    options: Options,
    /// By a node of the shape's schema and a node of the target. A pair on the way counts as fitting,
    /// which ends recursion.
    known: HashMap<(NodeId, NodeId), Fit>,
}

impl Shape {
    pub fn fits_schema(&self, file: &SchemaFile, options: Options) -> Fit {
        Target { file, options, known: HashMap::new() }.takes(self, file.schema.root())
    }
}

impl Target<'_> {
    fn takes(&mut self, shape: &Shape, node: NodeId) -> Fit {
        let Shape::Avro(_, source, _) = shape else {
            return shape.first_fit(|view| self.takes_view(view, node));
        };
        if let Some(known) = self.known.get(&(*source, node)) {
            return known.clone();
        }
        self.known.insert((*source, node), Ok(()));
        let fit = shape.first_fit(|view| self.takes_view(view, node));
        self.known.insert((*source, node), fit.clone());
        fit
    }

    fn takes_view(&mut self, view: &View, id: NodeId) -> Fit {
        let node = &self.file.schema[id];
        let fits = match (&node.kind, view) {
            (_, View::Any) => true,
            (Kind::Union(branches), _) => return self.union_takes(view, branches),
            (Kind::Array(items), View::Array(element)) => {
                return self.takes(element, *items).map_err(|misfit| misfit.inside("[]"));
            }
            (Kind::Map(values), View::Map(value)) => {
                return self.takes(value, *values).map_err(|misfit| misfit.inside("*"));
            }
            (Kind::Map(values), View::Record(members)) => {
                return members
                    .iter()
                    .try_for_each(|(name, shape)| self.takes(shape, *values).map_err(|it| it.inside(name)));
            }
            (Kind::Record { fields, .. }, View::Map(value)) => {
                let mut required = fields.iter().filter(|field| self.file.schema.is_required(field));
                return required.try_for_each(|field| {
                    self.takes(value, field.node).map_err(|it| it.inside(&field.name))
                });
            }
            (Kind::Record { fields, .. }, View::Record(members)) => {
                return self.record_takes(members, fields, id);
            }
            (Kind::Null, View::Null) | (Kind::Boolean, View::Boolean | View::Text(None)) => true,
            (Kind::Boolean, View::Text(Some(symbols))) => {
                symbols.iter().any(|it| it.to_lowercase().parse::<bool>().is_ok())
            }
            (Kind::Int | Kind::Long | Kind::Float | Kind::Double, View::Number | View::Text(None)) => true,
            (Kind::String | Kind::Bytes | Kind::Fixed { .. }, View::Text(_)) => true,
            (Kind::Bytes | Kind::Fixed { .. }, _) => {
                node.logical.is_some() && !matches!(view, View::Null | View::Array(_))
            }
            (Kind::Enum { symbols, .. }, View::Text(given)) => {
                given.as_ref().is_none_or(|given| given.iter().any(|symbol| symbols.contains(symbol)))
            }
            _ => false,
        };
        if fits {
            return Ok(());
        }
        let misfit = view.is_not(&format!("`{}`", node.kind.name()));
        Err(Misfit { place: Some((self.file.locate(&node.place), "expected here")), ..misfit })
    }

    fn union_takes(&mut self, view: &View, branches: &[NodeId]) -> Fit {
        let schema = &self.file.schema;
        let holds_objects =
            branches.iter().any(|it| matches!(schema[*it].kind, Kind::Record { .. } | Kind::Map(_)));
        let reads_wrapped = self.options.wrapped_unions || !holds_objects;
        let named = |name: &str| branches.iter().copied().find(|branch| schema[*branch].kind.name() == name);
        match view {
            View::Record(members) if reads_wrapped => match members.as_slice() {
                [(name, inner)] => named(name).map_or(Ok(()), |branch| self.takes(inner, branch)),
                _ => Err(view.is_not("a union's branch")),
            },
            View::Map(_) if reads_wrapped => Ok(()),
            _ if self.options.wrapped_unions && !matches!(view, View::Null) => {
                Err(view.is_not("a branch wrapped in an object, by `unions: WRAPPED`"))
            }
            _ => {
                let (nulls, others): (Vec<NodeId>, Vec<NodeId>) =
                    branches.iter().partition(|it| schema[**it].kind == Kind::Null);
                first_ok(others.into_iter().chain(nulls).map(|branch| self.takes_view(view, branch)))
            }
        }
    }

    fn record_takes(&mut self, members: &[(String, Shape)], fields: &[Field], record: NodeId) -> Fit {
        let schema = &self.file.schema;
        let record_name = schema[record].kind.name();
        let answers_to = |field: &Field, name: &String| field.name == *name || field.aliases.contains(name);
        let mut unknown = members
            .iter()
            .map(|(name, _)| name)
            .filter(|name| !fields.iter().any(|field| answers_to(field, name)));
        for field in fields {
            match members.iter().find(|(name, _)| answers_to(field, name)) {
                Some((_, Shape::Cell)) | None if !schema.is_required(field) => {}
                Some((name, shape)) => self.takes(shape, field.node).map_err(|misfit| misfit.inside(name))?,
                None => {
                    let near = nearest(&field.name, unknown.clone().map(String::as_str));
                    return Err(Misfit {
                        place: Some((self.file.locate(&field.place.child("name")), "required here")),
                        help: Some(match near {
                            Some(near) => format!("the value has `{near}`"),
                            None => format!("give `{}` a default, or let it be null", field.name),
                        }),
                        ..Misfit::new(format!(
                            "`{record_name}` requires `{}`, which the value never has",
                            field.name
                        ))
                    });
                }
            }
        }
        match unknown.next() {
            Some(name) if !self.options.ignore_unknown_fields => Err(Misfit {
                help: Some(
                    "add that field to the schema, or set `ignoreUnknownJsonFields: true` to drop it".into(),
                ),
                ..Misfit::new(format!("the value always has `{name}`, which `{record_name}` lacks"))
            }),
            _ => Ok(()),
        }
    }
}
