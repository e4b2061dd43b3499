//! What is known at compile time about a JSON value, and whether the next step could ever take it.
//!
//! Every rule here refuses only what no real message could pass.

mod avro;
mod uses;

use std::fmt;
use std::rc::Rc;

use gateway_codec::avro::Options;
use gateway_codec::avro::schema::{Kind, Logical, NodeId};

use crate::files::Span;
use crate::types::SchemaFile;

#[derive(Debug, Clone)]
pub enum Shape {
    Any,
    Number,
    Text,
    /// CSV's text, which may be empty and then counts as absent.
    Cell,
    Array(Rc<Shape>),
    /// A CSV row with a header, and its columns if the pipeline names them.
    Row(Option<Rc<[String]>>),
    Avro(Rc<SchemaFile>, NodeId, Options),
}

/// One of the things that a value of some shape can be.
#[derive(Debug, Clone)]
enum View {
    Any,
    Null,
    Boolean,
    Number,
    /// Any text, or one of these symbols.
    Text(Option<Vec<String>>),
    Array(Shape),
    /// An object whose keys are unknown.
    Map(Shape),
    /// An object with exactly these keys.
    Record(Vec<(String, Shape)>),
}

/// Why no value of a shape fits.
#[derive(Debug, Clone)]
pub struct Misfit {
    /// Innermost first.
    path: Vec<String>,
    reason: String,
    /// The part of a schema that asks for something else.
    pub place: Option<(Span, &'static str)>,
    pub help: Option<String>,
}

impl Misfit {
    fn new(reason: impl Into<String>) -> Self {
        Self { path: Vec::new(), reason: reason.into(), place: None, help: None }
    }

    fn inside(mut self, name: &str) -> Self {
        self.path.push(name.to_owned());
        self
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            let path: Vec<&str> = self.path.iter().rev().map(String::as_str).collect();
            write!(f, "at `{}`: ", path.join(".").replace(".[]", "[]"))?;
        }
        f.write_str(&self.reason)
    }
}

impl Shape {
    pub fn of_avro(file: &Rc<SchemaFile>, options: Options) -> Self {
        Self::Avro(file.clone(), file.schema.root(), options)
    }

    /// Whether its text comes from CSV's cells.
    pub fn is_csv(&self) -> bool {
        match self {
            Self::Cell | Self::Row(_) => true,
            Self::Array(element) => element.is_csv(),
            Self::Any | Self::Number | Self::Text | Self::Avro(..) => false,
        }
    }

    fn views(&self) -> Vec<View> {
        match self {
            Self::Any => vec![View::Any],
            Self::Number => vec![View::Number],
            Self::Text | Self::Cell => vec![View::Text(None)],
            Self::Array(element) => vec![View::Array((**element).clone())],
            Self::Row(None) => vec![View::Map(Self::Cell)],
            Self::Row(Some(columns)) => {
                vec![View::Record(columns.iter().map(|name| (name.clone(), Self::Cell)).collect())]
            }
            Self::Avro(file, node, options) => {
                let is_wrapped = options.wrapped_unions && matches!(file.schema[*node].kind, Kind::Union(_));
                let view = |branch| match &file.schema[branch].kind {
                    kind if is_wrapped && *kind != Kind::Null => View::Record(vec![(
                        kind.name().to_owned(),
                        Self::Avro(file.clone(), branch, *options),
                    )]),
                    _ => view_of_avro(file, branch, *options),
                };
                file.schema.branches(*node).into_iter().map(view).collect()
            }
        }
    }

    /// The first view that `fit` accepts, or else the most telling misfit.
    fn first_fit<T>(&self, mut fit: impl FnMut(&View) -> Result<T, Misfit>) -> Result<T, Misfit> {
        let mut views = self.views();
        views.sort_by_key(|view| matches!(view, View::Null));
        first_ok(views.iter().map(&mut fit))
    }
}

/// The deepest misfit came nearest to fitting.
fn first_ok<T>(attempts: impl Iterator<Item = Result<T, Misfit>>) -> Result<T, Misfit> {
    let mut nearest: Option<Misfit> = None;
    for attempt in attempts {
        match attempt {
            Ok(found) => return Ok(found),
            Err(misfit) if nearest.as_ref().is_none_or(|it| misfit.path.len() > it.path.len()) => {
                nearest = Some(misfit)
            }
            Err(_) => {}
        }
    }
    Err(nearest.unwrap_or_else(|| Misfit::new("an empty union holds no value")))
}

fn view_of_avro(file: &Rc<SchemaFile>, id: NodeId, options: Options) -> View {
    let inner = |node| Shape::Avro(file.clone(), node, options);
    let node = &file.schema[id];
    match (&node.kind, &node.logical) {
        (Kind::Null, _) => View::Null,
        (Kind::Boolean, _) => View::Boolean,
        (Kind::Int | Kind::Long, Some(_)) if options.iso_logical_types => View::Text(None),
        (Kind::Int | Kind::Long | Kind::Float | Kind::Double, _) | (_, Some(Logical::Decimal { .. })) => {
            View::Number
        }
        (Kind::String, _) | (Kind::Bytes | Kind::Fixed { .. }, None) => View::Text(None),
        (Kind::Bytes | Kind::Fixed { .. } | Kind::Union(_), _) => View::Any,
        (Kind::Enum { symbols, .. }, _) => View::Text(Some(symbols.clone())),
        (Kind::Array(items), _) => View::Array(inner(*items)),
        (Kind::Map(values), _) => View::Map(inner(*values)),
        (Kind::Record { fields, .. }, _) => {
            View::Record(fields.iter().map(|field| (field.name.clone(), inner(field.node))).collect())
        }
    }
}

impl View {
    fn describe(&self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::Text(None) => "a string",
            Self::Text(Some(_)) => "an enum's symbol",
            Self::Array(_) => "an array",
            Self::Map(_) | Self::Record(_) => "an object",
        }
    }

    fn is_not(&self, expected: &str) -> Misfit {
        Misfit::new(format!("expected {expected}, found {}", self.describe()))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Row(_) => f.write_str("a CSV row"),
            Self::Array(element) if element.is_csv() => f.write_str("an array of CSV's rows or cells"),
            Self::Avro(file, node, _) if file.schema[*node].kind.named().is_some() => {
                write!(f, "shaped as `{}`", file.schema[*node].kind.name())
            }
            _ => f.write_str(&self.views().iter().map(View::describe).collect::<Vec<_>>().join(" or ")),
        }
    }
}
