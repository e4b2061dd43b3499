//! Brings an element's children of one name together. XML lets them lie anywhere, and JSON does not.

use super::tree::Tree;
use crate::{Error, Result};

/// With more names than this, sorting is quicker than comparing each with all.
const FEW_NAMES: usize = 64;

#[derive(Debug, Default)]
pub struct Siblings {
    /// A stack of the open elements' children.
    pub children: Vec<usize>,
    fingerprints: Vec<u32>,
    /// The first child of the same name, and the child.
    ranks: Vec<(usize, usize)>,
}

impl Siblings {
    /// Pushes the children, with the repeats of each right after it.
    pub fn push(&mut self, tree: &Tree, parent: usize, attributes_are_marked: bool) -> Result<()> {
        let base = self.children.len();
        self.children.extend(tree.children(parent));
        let children = &mut self.children[base..];
        let are_alike = |a: &usize, b: &usize| tree.are_alike(*a, *b);
        self.fingerprints.clear();
        let are_together = children.chunk_by(are_alike).all(|group| {
            let fingerprint = tree.node(group[0]).fingerprint;
            let is_new = self.fingerprints.len() < FEW_NAMES && !self.fingerprints.contains(&fingerprint);
            self.fingerprints.push(fingerprint);
            is_new
        });
        if are_together {
            return Ok(());
        }
        // Attributes come before elements, so a name's attributes stay together too.
        children.sort_unstable_by_key(|child| (tree.node(*child).fingerprint, tree.name(*child), *child));
        let clashes =
            |pair: &&[usize]| tree.name(pair[0]) == tree.name(pair[1]) && !are_alike(&pair[0], &pair[1]);
        if !attributes_are_marked && let Some(pair) = children.windows(2).find(clashes) {
            let error = Error::new("an attribute and an element have this name: set `attributePrefix`");
            return Err(error.in_field(tree.name(pair[0])));
        }
        self.ranks.clear();
        self.ranks
            .extend(children.chunk_by(are_alike).flat_map(|group| group.iter().map(|it| (group[0], *it))));
        self.ranks.sort_unstable();
        self.children.truncate(base);
        self.children.extend(self.ranks.iter().map(|(_, child)| *child));
        Ok(())
    }
}
