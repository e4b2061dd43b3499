//! Whether two schemas read the same bytes as the same values.

use std::collections::HashSet;

use super::{Kind, NodeId, Schema};

impl Schema {
    /// Docs, defaults, aliases and namespaces may differ.
    pub fn encodes_like(&self, other: &Self) -> bool {
        let (mut seen, mut waiting) = (HashSet::new(), vec![(self.root, other.root)]);
        while let Some((ours, theirs)) = waiting.pop() {
            if seen.insert((ours, theirs)) {
                let Some(parts) = self.pair_parts(ours, other, theirs) else { return false };
                waiting.extend(parts);
            }
        }
        true
    }

    /// The parts that must be alike too, if the nodes themselves are.
    fn pair_parts(&self, ours: NodeId, other: &Self, theirs: NodeId) -> Option<Vec<(NodeId, NodeId)>> {
        let (ours, theirs) = (&self[ours], &other[theirs]);
        let short_name = |kind: &Kind| kind.named().map(|name| name.short().to_owned());
        if ours.logical != theirs.logical || short_name(&ours.kind) != short_name(&theirs.kind) {
            return None;
        }
        match (&ours.kind, &theirs.kind) {
            (Kind::Array(a), Kind::Array(b)) | (Kind::Map(a), Kind::Map(b)) => Some(vec![(*a, *b)]),
            (Kind::Union(a), Kind::Union(b)) if a.len() == b.len() => {
                Some(a.iter().copied().zip(b.iter().copied()).collect())
            }
            (Kind::Record { fields: a, .. }, Kind::Record { fields: b, .. }) if a.len() == b.len() => {
                a.iter().zip(b).map(|(a, b)| (a.name == b.name).then_some((a.node, b.node))).collect()
            }
            (Kind::Enum { symbols: a, .. }, Kind::Enum { symbols: b, .. }) => (a == b).then(Vec::new),
            (Kind::Fixed { size: a, .. }, Kind::Fixed { size: b, .. }) => (a == b).then(Vec::new),
            (Kind::Union(_) | Kind::Record { .. }, _) => None,
            (a, b) => (a == b).then(Vec::new),
        }
    }
}
