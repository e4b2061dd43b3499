//! The one model of an Avro schema: an arena of nodes, in which each named type stands once.

mod alike;
mod default;
mod definitions;
mod logical;
mod parse;
mod print;
#[cfg(test)]
mod tests;

use std::ops::Index;

use serde_json::{Map, Value};

pub use logical::{Logical, TimeUnit};

#[derive(Debug, Clone, PartialEq)]
pub struct Schema {
    nodes: Vec<Node>,
    root: NodeId,
}

/// A node of one [`Schema`], which is indexed with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(usize);

#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub kind: Kind,
    /// Only a known logical type that is valid on `kind`.
    pub logical: Option<Logical>,
    pub place: Place,
    /// All that is written beside the structure: `doc`, `aliases`, `logicalType`, custom keys.
    pub attributes: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
    Fixed { name: Name, size: usize },
    Enum { name: Name, symbols: Vec<String>, default: Option<usize> },
    Array(NodeId),
    Map(NodeId),
    Union(Vec<NodeId>),
    Record { name: Name, fields: Vec<Field> },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Name {
    /// With its namespace, as are the aliases.
    pub full: String,
    pub aliases: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub aliases: Vec<String>,
    pub node: NodeId,
    /// Only a default that fits the type.
    pub default: Option<Value>,
    pub place: Place,
    /// All but `name` and `type`, as written.
    pub attributes: Map<String, Value>,
}

/// Where something is written.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    /// An index into the documents given to [`Schema::parse`].
    pub document: usize,
    /// A JSON pointer, such as `/fields/2/type`; empty for the whole document.
    pub pointer: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub place: Place,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// For a deployment's own files.
    Strict,
    /// For a writer's schema: what does not change the bytes, such as a bad default, only warns.
    Tolerant,
}

#[derive(Debug)]
pub struct Parsed {
    /// Present exactly when there are no errors.
    pub schema: Option<Schema>,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

impl Schema {
    /// Reads `documents[0]`, and seeks the names that it does not define in the others.
    pub fn parse(documents: &[Value], strictness: Strictness) -> Parsed {
        parse::parse(documents, strictness)
    }

    /// Reads a self-contained schema that another program, or our compiler, has written.
    pub fn of_text(json: &str) -> Option<Self> {
        Self::parse(&[serde_json::from_str(json).ok()?], Strictness::Tolerant).schema
    }

    pub fn root(&self) -> NodeId {
        self.root
    }

    /// The schema of one of this schema's parts.
    pub fn rooted_at(&self, root: NodeId) -> Self {
        Self { nodes: self.nodes.clone(), root }
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index), node))
    }

    /// The branches of a union, or else the node itself.
    pub fn branches(&self, node: NodeId) -> Vec<NodeId> {
        match &self[node].kind {
            Kind::Union(branches) => branches.clone(),
            _ => vec![node],
        }
    }

    pub fn is_nullable(&self, node: NodeId) -> bool {
        self.branches(node).into_iter().any(|branch| self[branch].kind == Kind::Null)
    }

    /// Whether JSON must have this field: it has no default and cannot be null.
    pub fn is_required(&self, field: &Field) -> bool {
        field.default.is_none() && !self.is_nullable(field.node)
    }

    /// Records of a union whose plain JSON an earlier branch would take. Wrapped unions have no such doubt.
    pub fn look_alike_branches(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for (_, node) in self.nodes() {
            let Kind::Union(branches) = &node.kind else { continue };
            for (index, &later) in branches.iter().enumerate() {
                if let Some(&earlier) = branches[..index].iter().find(|&&it| self.hides(it, later)) {
                    let (earlier, later) = (self[earlier].kind.name(), self[later].kind.name());
                    let message = format!(
                        "plain JSON cannot tell `{later}` from `{earlier}`; `unions: WRAPPED` names the branch"
                    );
                    problems.push(Problem { place: node.place.child(index), message });
                }
            }
        }
        problems
    }

    fn hides(&self, earlier: NodeId, later: NodeId) -> bool {
        let (Kind::Record { fields: earlier, .. }, Kind::Record { fields: later, .. }) =
            (&self[earlier].kind, &self[later].kind)
        else {
            return false;
        };
        let alike =
            |a: &Field, b: &Field| a.name == b.name && self[a.node].kind.name() == self[b.node].kind.name();
        later.iter().all(|b| earlier.iter().any(|a| alike(a, b)))
            && earlier.iter().all(|a| !self.is_required(a) || later.iter().any(|b| alike(a, b)))
    }
}

impl Index<NodeId> for Schema {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

impl NodeId {
    pub fn index(self) -> usize {
        self.0
    }
}

impl Kind {
    /// The full name of a named type, else Avro's word for the type. A union knows a branch by it.
    pub fn name(&self) -> &str {
        match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Bytes => "bytes",
            Self::String => "string",
            Self::Array(_) => "array",
            Self::Map(_) => "map",
            Self::Union(_) => "union",
            Self::Fixed { name, .. } | Self::Enum { name, .. } | Self::Record { name, .. } => &name.full,
        }
    }

    pub fn named(&self) -> Option<&Name> {
        match self {
            Self::Fixed { name, .. } | Self::Enum { name, .. } | Self::Record { name, .. } => Some(name),
            _ => None,
        }
    }

    fn primitive(name: &str) -> Option<Self> {
        [
            Self::Null,
            Self::Boolean,
            Self::Int,
            Self::Long,
            Self::Float,
            Self::Double,
            Self::Bytes,
            Self::String,
        ]
        .into_iter()
        .find(|kind| kind.name() == name)
    }
}

impl Name {
    pub fn short(&self) -> &str {
        split_name(&self.full).1
    }

    /// Empty where there is none.
    pub fn namespace(&self) -> &str {
        split_name(&self.full).0
    }
}

fn split_name(full: &str) -> (&str, &str) {
    full.rsplit_once('.').unwrap_or(("", full))
}

impl Place {
    /// The place of a key or an index below this one. Avro's keys need no escaping.
    #[must_use]
    pub fn child(&self, step: impl std::fmt::Display) -> Self {
        Self { document: self.document, pointer: format!("{}/{step}", self.pointer) }
    }
}
