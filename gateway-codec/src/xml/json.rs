//! Writes a document's tree as JSON: the root's content, with attributes and children as members.

use super::Options;
use super::siblings::Siblings;
use super::tree::{ROOT, Tree};
use crate::avro::Schema;
use crate::avro::schema::{Field, Kind, NodeId};
use crate::json::Writer;
use crate::{Error, Limits, Result, block::Run, scalar};

#[derive(Debug)]
pub struct Reader {
    mapping: Mapping,
    limits: Limits,
    tree: Tree,
    work: Work,
}

#[derive(Debug)]
struct Mapping {
    arrays: Vec<String>,
    has_paths: bool,
    attribute_prefix: String,
    text_key: String,
    schema: Option<Schema>,
}

#[derive(Debug, Default)]
struct Work {
    siblings: Siblings,
    /// The path from the root, such as `a/b`, if any array is declared by its path.
    path: String,
    key: String,
}

/// What the schema, if there is one, asks of an element.
type Guide = Option<NodeId>;

impl Reader {
    pub fn new(options: Options, limits: Limits) -> Self {
        let schema = options.schema.as_deref().and_then(Schema::of_text);
        // An Avro field's name cannot hold `@` or `#`.
        let (prefix, text_key) = if schema.is_some() { ("", "value") } else { ("@", "#text") };
        let mapping = Mapping {
            has_paths: options.arrays.iter().any(|it| it.contains('/')),
            arrays: options.arrays,
            attribute_prefix: options.attribute_prefix.unwrap_or(prefix.into()),
            text_key: options.text_key.unwrap_or(text_key.into()),
            schema,
        };
        Self { mapping, limits, tree: Tree::default(), work: Work::default() }
    }

    pub fn convert<W: Writer>(&mut self, document: &[u8], out: &mut Vec<u8>) -> Result<()> {
        self.tree.read(scalar::utf8(document)?, self.limits)?;
        self.work.siblings.children.clear();
        self.work.path.clear();
        let guide = self.mapping.schema.as_ref().map(Schema::root);
        Emitter { mapping: &self.mapping, tree: &self.tree, work: &mut self.work, out }
            .element::<W>(ROOT, guide)
    }
}

impl Mapping {
    /// The first of the guide's branches of which `pick` makes something.
    fn find<'a, T>(&'a self, guide: Guide, pick: impl Fn(&'a Kind) -> Option<T>) -> Option<T> {
        let schema = self.schema.as_ref()?;
        match &schema[guide?].kind {
            Kind::Union(branches) => branches.iter().find_map(|branch| pick(&schema[*branch].kind)),
            kind => pick(kind),
        }
    }

    fn items(&self, guide: Guide) -> Guide {
        self.find(guide, |kind| if let Kind::Array(items) = kind { Some(*items) } else { None })
    }

    fn fields(&self, guide: Guide) -> Option<&[Field]> {
        self.find(
            guide,
            |kind| if let Kind::Record { fields, .. } = kind { Some(fields.as_slice()) } else { None },
        )
    }

    fn member(&self, guide: Guide, name: &str) -> Guide {
        self.find(guide, |kind| match kind {
            Kind::Record { fields, .. } => fields
                .iter()
                .find(|it| it.name == name || it.aliases.iter().any(|it| it == name))
                .map(|it| it.node),
            Kind::Map(values) => Some(*values),
            _ => None,
        })
    }

    fn wants_object(&self, guide: Guide) -> bool {
        let holds = |wanted: fn(&Kind) -> bool| self.find(guide, |kind| wanted(kind).then_some(())).is_some();
        holds(|kind| matches!(kind, Kind::Record { .. } | Kind::Map(_)))
            && !holds(|kind| *kind == Kind::String)
    }
}

struct Emitter<'a> {
    mapping: &'a Mapping,
    tree: &'a Tree,
    work: &'a mut Work,
    out: &'a mut Vec<u8>,
}

impl Emitter<'_> {
    fn element<W: Writer>(&mut self, element: usize, guide: Guide) -> Result<()> {
        let (tree, items) = (self.tree, self.mapping.items(guide));
        let is_bare = tree.children(element).next().is_none();
        if tree.node(element).is_nil && is_bare && !self.has_text(element) {
            W::null(self.out);
        } else if items.is_some() && self.is_list(element) {
            self.array::<W>(tree.children(element), items)?;
        } else if is_bare && !self.mapping.wants_object(guide) {
            W::string(tree.text_run(element), self.out);
        } else {
            self.object::<W>(element, guide)?;
        }
        Ok(())
    }

    fn has_text(&self, element: usize) -> bool {
        !self.tree.text(element).trim_ascii().is_empty()
    }

    /// Whether it holds nothing but elements of one name.
    fn is_list(&self, element: usize) -> bool {
        let (tree, first) = (self.tree, element + 1);
        !self.has_text(element)
            && tree
                .children(element)
                .all(|it| !tree.node(it).is_attribute && tree.name(it) == tree.name(first))
    }

    fn array<W: Writer>(&mut self, elements: impl Iterator<Item = usize>, guide: Guide) -> Result<()> {
        W::open_array(self.out);
        for (index, element) in elements.enumerate() {
            W::before_element(index == 0, self.out);
            self.element::<W>(element, guide).map_err(|error| error.at_index(index))?;
        }
        W::close_array(self.out);
        Ok(())
    }

    fn object<W: Writer>(&mut self, element: usize, guide: Guide) -> Result<()> {
        let tree = self.tree;
        let base = self.work.siblings.children.len();
        self.work.siblings.push(tree, element, !self.mapping.attribute_prefix.is_empty())?;
        let (mut start, end) = (base, self.work.siblings.children.len());
        W::open_object(self.out);
        while let [first, rest @ ..] = &self.work.siblings.children[start..end] {
            let (first, count) =
                (*first, 1 + rest.iter().take_while(|it| tree.are_alike(**it, *first)).count());
            self.member::<W>(start == base, start..start + count, guide)
                .map_err(|error| error.in_field(tree.name(first)))?;
            start += count;
        }
        let mut is_first = end == base;
        let lacks = |name: &str| tree.children(element).all(|child| tree.name(child) != name);
        let mut key = |name: &str, out: &mut Vec<u8>| {
            W::key(std::mem::take(&mut is_first), Run::of(name.as_bytes()), out)
        };
        if self.has_text(element) {
            key(&self.mapping.text_key, self.out);
            W::string(tree.text_run(element), self.out);
        }
        // XML spells an empty array by saying nothing.
        for field in self.mapping.fields(guide).unwrap_or_default() {
            let is_required_array =
                self.mapping.schema.as_ref().is_some_and(|it| {
                    matches!(it[field.node].kind, Kind::Array(_)) && field.default.is_none()
                });
            if is_required_array && lacks(&field.name) && field.aliases.iter().all(|alias| lacks(alias)) {
                key(&field.name, self.out);
                W::open_array(self.out);
                W::close_array(self.out);
            }
        }
        W::close_object(self.out);
        self.work.siblings.children.truncate(base);
        Ok(())
    }

    /// Writes the children of one name, which lie at `group` among the siblings.
    fn member<W: Writer>(
        &mut self,
        is_first: bool,
        group: std::ops::Range<usize>,
        parent: Guide,
    ) -> Result<()> {
        let (tree, mapping) = (self.tree, self.mapping);
        let first = self.work.siblings.children[group.start];
        let name = tree.name(first);
        if tree.node(first).is_attribute {
            if group.len() > 1 {
                return Err(Error::new("two attributes have this name"));
            }
            self.work.key.clone_from(&mapping.attribute_prefix);
            self.work.key.push_str(name);
            W::key(is_first, Run::of(self.work.key.as_bytes()), self.out);
            W::string(tree.text_run(first), self.out);
            return Ok(());
        }
        W::key(is_first, tree.name_run(first), self.out);
        let outer = self.work.path.len();
        if mapping.has_paths {
            self.work.path.extend([if outer > 0 { "/" } else { "" }, name]);
        }
        let guide = mapping.member(parent, name);
        let items = mapping.items(guide);
        let is_declared = mapping
            .arrays
            .iter()
            .any(|it| it == name || mapping.has_paths && it.trim_start_matches('/') == self.work.path);
        if items.is_some() && group.len() == 1 && self.wraps_items(first, items) {
            self.element::<W>(first, guide)?;
        } else if items.is_some() || is_declared {
            W::open_array(self.out);
            for (index, at) in group.enumerate() {
                W::before_element(index == 0, self.out);
                self.element::<W>(self.work.siblings.children[at], items)
                    .map_err(|error| error.at_index(index))?;
            }
            W::close_array(self.out);
        } else if group.len() == 1 {
            self.element::<W>(first, guide)?;
        } else if guide.is_some() {
            return Err(Error::new("this element is repeated, but the schema has no array for it"));
        } else {
            return Err(Error::new("this element is repeated: list it in the parameter `arrays`"));
        }
        self.work.path.truncate(outer);
        Ok(())
    }

    /// Tells `<items><item/></items>` from a lone item, by whether an item could have that child.
    fn wraps_items(&self, element: usize, items: Guide) -> bool {
        let child = self.tree.children(element).next();
        self.is_list(element)
            && child.is_none_or(|child| self.mapping.member(items, self.tree.name(child)).is_none())
    }
}
