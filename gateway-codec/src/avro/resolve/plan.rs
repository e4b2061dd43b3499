//! Avro's rules for reading one schema's data as another's, worked out once for a pair.

use std::collections::HashMap;

use super::{Op, OpId, Resolution, Step};
use crate::Error;
use crate::avro::schema::{Field, Kind, Logical, Name, Node, NodeId, Schema};

struct Planner<'a> {
    writer: &'a Schema,
    reader: &'a Schema,
    ops: Vec<Op>,
    /// By the writer's node, and the reader's unless the value is only skipped.
    known: HashMap<(NodeId, Option<NodeId>), OpId>,
}

impl Resolution {
    /// Never fails: what cannot be read fails only the values that hold it.
    pub fn new(writer: &Schema, reader: &Schema) -> Self {
        let mut planner = Planner { writer, reader, ops: Vec::new(), known: HashMap::new() };
        planner.op(writer.root(), Some(reader.root()));
        Self { ops: planner.ops }
    }
}

impl Planner<'_> {
    fn op(&mut self, written: NodeId, wanted: Option<NodeId>) -> OpId {
        if let Some(known) = self.known.get(&(written, wanted)) {
            return *known;
        }
        let id = self.ops.len();
        self.ops.push(Op::Fixed(0));
        self.known.insert((written, wanted), id);
        self.ops[id] = match wanted {
            Some(wanted) => self.convert(written, wanted),
            None => self.keep(written),
        };
        id
    }

    /// Goes over a value and changes nothing.
    fn keep(&mut self, written: NodeId) -> Op {
        match &self.writer[written].kind {
            Kind::Null => Op::Fixed(0),
            Kind::Boolean => Op::Fixed(1),
            Kind::Float => Op::Fixed(4),
            Kind::Double => Op::Fixed(8),
            Kind::Fixed { size, .. } => Op::Fixed(*size),
            Kind::Int | Kind::Long | Kind::Enum { .. } => Op::Varint,
            Kind::Bytes | Kind::String => Op::Sized,
            Kind::Array(items) => Op::Items { is_map: false, item: self.op(*items, None) },
            Kind::Map(values) => Op::Items { is_map: true, item: self.op(*values, None) },
            Kind::Union(branches) => Op::Union(
                branches.iter().enumerate().map(|(index, it)| (Some(index), self.op(*it, None))).collect(),
            ),
            Kind::Record { fields, .. } => Op::Record(
                fields.iter().map(|it| (it.name.clone(), Step::Keep(self.op(it.node, None)))).collect(),
            ),
        }
    }

    fn convert(&mut self, written: NodeId, wanted: NodeId) -> Op {
        let (theirs, ours) = (&self.writer[written], &self.reader[wanted]);
        match (&theirs.kind, &ours.kind) {
            (Kind::Union(branches), _) => {
                Op::Union(branches.iter().map(|branch| self.branch(*branch, wanted)).collect())
            }
            (_, Kind::Union(_)) => match self.branch(written, wanted) {
                (Some(index), op) => Op::IntoBranch(index, op),
                (None, _) => mismatch(theirs, ours),
            },
            _ if !is_same_kind(theirs, ours) && !is_promotable(theirs, ours) => mismatch(theirs, ours),
            (Kind::Int | Kind::Long, Kind::Float | Kind::Double) => {
                Op::WholeToFloat { is_double: ours.kind == Kind::Double }
            }
            (Kind::Float, Kind::Double) => Op::FloatToDouble,
            (Kind::Array(a), Kind::Array(b)) => Op::Items { is_map: false, item: self.op(*a, Some(*b)) },
            (Kind::Map(a), Kind::Map(b)) => Op::Items { is_map: true, item: self.op(*a, Some(*b)) },
            (Kind::Enum { symbols: theirs, .. }, Kind::Enum { symbols, default, .. }) => Op::Symbol(
                theirs.iter().map(|symbol| symbols.iter().position(|it| it == symbol).or(*default)).collect(),
            ),
            (Kind::Record { fields: theirs, .. }, Kind::Record { fields, .. }) => self.record(theirs, fields),
            _ => self.keep(written),
        }
    }

    /// The reader's branch, if it has a union, and how a value of the writer's gets into it.
    fn branch(&mut self, written: NodeId, wanted: NodeId) -> (Option<usize>, OpId) {
        let (theirs, reader) = (&self.writer[written], self.reader);
        let Kind::Union(branches) = &reader[wanted].kind else {
            return (None, self.op(written, Some(wanted)));
        };
        let tests: [fn(&Node, &Node) -> bool; 3] =
            [|a, b| is_same_kind(a, b) && a.kind.name() == b.kind.name(), is_same_kind, is_promotable];
        match tests.iter().find_map(|fits| branches.iter().position(|branch| fits(theirs, &reader[*branch])))
        {
            Some(index) => (Some(index), self.op(written, Some(branches[index]))),
            None => {
                self.ops.push(mismatch(theirs, &reader[wanted]));
                (None, self.ops.len() - 1)
            }
        }
    }

    fn record(&mut self, theirs: &[Field], ours: &[Field]) -> Op {
        let is_ours = |name: &String| ours.iter().any(|field| field.name == *name);
        let source_of = |field: &Field| {
            let by_name = theirs.iter().position(|it| it.name == field.name);
            by_name.or_else(|| {
                theirs.iter().position(|it| field.aliases.contains(&it.name) && !is_ours(&it.name))
            })
        };
        let mut sources = Vec::new();
        for field in ours {
            let default = field.default.as_ref().and_then(|_| self.reader.encode_absent(field));
            sources.push(match (source_of(field).filter(|index| !sources.contains(&Ok(*index))), default) {
                (Some(index), _) => Ok(index),
                (None, Some(default)) => Err(default),
                (None, None) => {
                    return Op::Fail(
                        Error::new("the writer's schema lacks this field, and it has no default")
                            .in_field(&field.name),
                    );
                }
            });
        }
        let steps = theirs.iter().enumerate().map(|(index, field)| {
            let step = match sources.iter().position(|source| *source == Ok(index)) {
                Some(target) => Step::Keep(self.op(field.node, Some(ours[target].node))),
                None => Step::Drop(self.op(field.node, None)),
            };
            (field.name.clone(), step)
        });
        let mut steps: Vec<_> = steps.collect();
        if !sources.iter().flatten().is_sorted() {
            return Op::Reordered(steps, sources);
        }
        let mut before = steps.len();
        for source in sources.into_iter().rev() {
            match source {
                Ok(index) => before = index,
                Err(default) => steps.insert(before, (String::new(), Step::Insert(default))),
            }
        }
        Op::Record(steps)
    }
}

/// Java would read a timestamp in another unit, or a decimal of another scale, as a wrong number.
fn has_same_meaning(theirs: &Node, ours: &Node) -> bool {
    match (theirs.logical, ours.logical) {
        (Some(Logical::Decimal { scale: a, .. }), Some(Logical::Decimal { scale: b, .. })) => a == b,
        (Some(theirs), Some(ours)) => theirs == ours,
        _ => true,
    }
}

fn is_same_kind(theirs: &Node, ours: &Node) -> bool {
    let is_named =
        |theirs: &Name, ours: &Name| theirs.short() == ours.short() || ours.aliases.contains(&theirs.full);
    has_same_meaning(theirs, ours)
        && match (&theirs.kind, &ours.kind) {
            (Kind::Record { name: a, .. }, Kind::Record { name: b, .. })
            | (Kind::Enum { name: a, .. }, Kind::Enum { name: b, .. }) => is_named(a, b),
            (Kind::Fixed { name: a, size: theirs }, Kind::Fixed { name: b, size: ours }) => {
                is_named(a, b) && theirs == ours
            }
            (Kind::Array(_), Kind::Array(_)) | (Kind::Map(_), Kind::Map(_)) => true,
            (a, b) => a.named().is_none() && a == b,
        }
}

fn is_promotable(theirs: &Node, ours: &Node) -> bool {
    has_same_meaning(theirs, ours)
        && matches!(
            (&theirs.kind, &ours.kind),
            (Kind::Int, Kind::Long)
                | (Kind::Int | Kind::Long, Kind::Float | Kind::Double)
                | (Kind::Float, Kind::Double)
                | (Kind::String, Kind::Bytes)
                | (Kind::Bytes, Kind::String)
        )
}

fn mismatch(theirs: &Node, ours: &Node) -> Op {
    let describe = |node: &Node| {
        format!("`{}`{}", node.kind.name(), node.logical.map(|it| format!(" ({it:?})")).unwrap_or_default())
    };
    Op::Fail(Error::new(format!("the writer's {} cannot be read as {}", describe(theirs), describe(ours))))
}
