//! Loads a schema from JSON, and goes on after an error so that one run reports them all.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::definitions::{Definition, Definitions, full_name, is_named, qualify};
use super::{
    Field, Kind, Logical, Name, Node, NodeId, Parsed, Place, Problem, Schema, Strictness, split_name,
};

type Object = Map<String, Value>;

/// Types within types, references included. It bounds the stack of all that walks a schema.
const DEEPEST: usize = 200;
/// Fields of one record, or symbols of one enum: tables of names count them in 16 bits.
const MOST_NAMES: usize = u16::MAX as usize - 1;

struct Parser<'a> {
    strictness: Strictness,
    definitions: Definitions<'a>,
    loaded: HashMap<String, (NodeId, Definition<'a>)>,
    nodes: Vec<Node>,
    depth: usize,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
}

pub(super) fn parse(documents: &[Value], strictness: Strictness) -> Parsed {
    let mut parser = Parser {
        strictness,
        definitions: Definitions::of(documents),
        loaded: HashMap::new(),
        nodes: Vec::new(),
        depth: 0,
        errors: Vec::new(),
        warnings: Vec::new(),
    };
    let root = parser.node(documents.first().unwrap_or(&Value::Null), "", &Place::default());
    let mut schema = root.map(|root| Schema { nodes: std::mem::take(&mut parser.nodes), root });
    // A default is judged only against a whole type, or its error would follow from another.
    if let Some(schema) = &mut schema {
        for Problem { place, message } in schema.drop_unfit_defaults() {
            parser.frown(&place, message);
        }
    }
    let Parser { errors, warnings, .. } = parser;
    Parsed { schema: schema.filter(|_| errors.is_empty()), errors, warnings }
}

impl<'a> Parser<'a> {
    fn fail<T>(&mut self, place: &Place, message: impl Into<String>) -> Option<T> {
        self.errors.push(Problem { place: place.clone(), message: message.into() });
        None
    }

    fn warn(&mut self, place: &Place, message: impl Into<String>) {
        self.warnings.push(Problem { place: place.clone(), message: message.into() });
    }

    /// Reports a fault that leaves the bytes readable.
    fn frown(&mut self, place: &Place, message: impl Into<String>) {
        let list = if self.strictness == Strictness::Strict { &mut self.errors } else { &mut self.warnings };
        list.push(Problem { place: place.clone(), message: message.into() });
    }

    fn required<T>(
        &mut self,
        (object, place): (&'a Object, &Place),
        key: &str,
        what: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Option<T> {
        match object.get(key) {
            None => self.fail(place, format!("`{key}` is missing")),
            Some(value) => {
                read(value).or_else(|| self.fail(&place.child(key), format!("`{key}` must be {what}")))
            }
        }
    }

    fn add(&mut self, kind: Kind, place: &Place) -> NodeId {
        self.nodes.push(Node { kind, logical: None, place: place.clone(), attributes: Map::new() });
        NodeId(self.nodes.len() - 1)
    }

    fn node(&mut self, value: &'a Value, namespace: &str, place: &Place) -> Option<NodeId> {
        if self.depth == DEEPEST {
            return self.fail(place, format!("types are nested deeper than {DEEPEST} levels"));
        }
        self.depth += 1;
        let node = match value {
            Value::String(name) => self.reference(name, namespace, place),
            Value::Array(branches) => self.union(branches, namespace, place),
            Value::Object(object) => self.object(object, namespace, place),
            Value::Null => self.fail(place, "a type cannot be JSON's null: write \"null\", in quotes"),
            _ => self.fail(place, "a type must be a name, an object or a list of branches"),
        };
        self.depth -= 1;
        node
    }

    fn child(&mut self, object: &'a Object, key: &str, namespace: &str, place: &Place) -> Option<NodeId> {
        let value = self.required((object, place), key, "a type", Some)?;
        self.node(value, namespace, &place.child(key))
    }

    fn reference(&mut self, name: &str, namespace: &str, place: &Place) -> Option<NodeId> {
        if let Some(kind) = Kind::primitive(name) {
            return Some(self.add(kind, place));
        }
        // As in Java, a bare name that its namespace lacks may be one without a namespace.
        for full in [qualify(name, namespace), qualify(name, "")] {
            if let Some((node, _)) = self.loaded.get(&full) {
                return Some(*node);
            }
            let found = self.definitions.nearest(&full, place.document);
            let Some(first) = found.first() else { continue };
            if found
                .iter()
                .any(|other| other.place.document != first.place.document && !other.agrees_with(first))
            {
                return self.fail(place, format!("several files define `{full}`, and they differ"));
            }
            return self.named(full, first.clone());
        }
        let hint = match (name, self.definitions.namesake(name)) {
            ("record" | "enum" | "fixed" | "array" | "map", _) => {
                format!("; write it as an object of its own, {{\"type\": \"{name}\", …}}")
            }
            (_, Some(other)) => format!("; did you mean `{other}`?"),
            _ => String::new(),
        };
        self.fail(place, format!("unknown type `{}`{hint}", name.escape_debug()))
    }

    fn union(&mut self, values: &'a [Value], namespace: &str, place: &Place) -> Option<NodeId> {
        let mut seen = HashSet::new();
        let mut branch = |(index, value)| {
            let place = place.child(index);
            let node = self.node(value, namespace, &place)?;
            let kind = &self.nodes[node.0].kind;
            if matches!(kind, Kind::Union(_)) {
                return self.fail(&place, "a union cannot hold another union directly");
            }
            if !seen.insert((kind.named().is_some(), kind.name().to_owned())) {
                return self.fail(&place, format!("this union already has a branch `{}`", kind.name()));
            }
            Some(node)
        };
        let branches: Vec<_> = values.iter().enumerate().map(&mut branch).collect();
        let branches = branches.into_iter().collect::<Option<_>>()?;
        Some(self.add(Kind::Union(branches), place))
    }

    fn object(&mut self, object: &'a Object, namespace: &str, place: &Place) -> Option<NodeId> {
        if is_named(object) {
            self.required((object, place), "name", "a string", Value::as_str)?;
            return self.named(full_name(object, namespace)?, Definition { object, place: place.clone() });
        }
        let type_name = object.get("type").and_then(Value::as_str).unwrap_or_default();
        let (kind, structure) = match (type_name, Kind::primitive(type_name)) {
            (_, Some(kind)) => (kind, &["type"][..]),
            ("array", _) => {
                (Kind::Array(self.child(object, "items", namespace, place)?), &["type", "items"][..])
            }
            ("map", _) => {
                (Kind::Map(self.child(object, "values", namespace, place)?), &["type", "values"][..])
            }
            _ => {
                self.warn_of_stray_logical_type(object, place);
                return self.child(object, "type", namespace, place);
            }
        };
        let node = self.add(kind, place);
        self.annotate(node, object, structure);
        Some(node)
    }

    fn annotate(&mut self, id: NodeId, object: &Object, structure: &[&str]) {
        let node = &mut self.nodes[id.0];
        node.attributes = without(object, structure);
        match object.get("logicalType").map(|name| Logical::parse(name, &node.kind, object)) {
            Some(Ok(logical)) => node.logical = Some(logical),
            Some(Err(reason)) => {
                let place = node.place.child("logicalType");
                let message = format!("{reason}, so values are plain `{}`", node.kind.name());
                self.warn(&place, message);
            }
            None => {}
        }
    }

    fn warn_of_stray_logical_type(&mut self, object: &Object, place: &Place) {
        if object.contains_key("logicalType") {
            let message = "`logicalType` has no effect here: it belongs inside the type, \
                           as in \"type\": {\"type\": \"int\", \"logicalType\": \"date\"}";
            self.warn(&place.child("logicalType"), message);
        }
    }

    fn named(&mut self, full: String, definition: Definition<'a>) -> Option<NodeId> {
        let (object, place) = (definition.object, &definition.place.clone());
        if let Some((node, first)) = self.loaded.get(&full) {
            let is_copy = first.place.document != place.document && first.agrees_with(&definition);
            if first.place == *place || is_copy {
                return Some(*node);
            }
            return self.fail(&place.child("name"), format!("`{full}` is defined twice"));
        }
        let (namespace, short) = split_name(&full);
        if Kind::primitive(&full).is_some() {
            return self.fail(&place.child("name"), format!("`{full}` is the name of a primitive type"));
        }
        self.check_name(short, &place.child("name"));
        let key = if object.contains_key("namespace") { "namespace" } else { "name" };
        for part in namespace.split('.').filter(|_| !namespace.is_empty()) {
            self.check_name(part, &place.child(key));
        }
        let aliases = self.aliases(object, place).iter().map(|alias| qualify(alias, namespace)).collect();
        let name = Name { full: full.clone(), aliases };

        // The node stands before its fields are read, since they may refer to it.
        let node = self.add(Kind::Record { name: name.clone(), fields: Vec::new() }, place);
        self.loaded.insert(full.clone(), (node, definition));
        let (kind, body) = match object.get("type").and_then(Value::as_str) {
            Some("enum") => (self.enumeration(name, object, place), "symbols"),
            Some("fixed") => (self.fixed(name, object, place), "size"),
            _ => (self.record(name, object, place), "fields"),
        };
        self.nodes[node.0].kind = kind?;
        self.annotate(node, object, &["type", "name", "namespace", body]);
        Some(node)
    }

    fn check_name(&mut self, name: &str, place: &Place) {
        let starts_well = name.starts_with(|c: char| c.is_alphabetic() || c == '_');
        if !starts_well || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            let rule = "it takes letters, digits and `_`, and starts with no digit";
            self.frown(place, format!("`{}` is not an Avro name: {rule}", name.escape_debug()));
        }
    }

    fn aliases(&mut self, object: &Object, place: &Place) -> Vec<String> {
        object.get("aliases").map_or(Some(Vec::new()), strings).unwrap_or_else(|| {
            self.frown(&place.child("aliases"), "`aliases` must be a list of strings");
            Vec::new()
        })
    }

    fn fixed(&mut self, name: Name, object: &'a Object, place: &Place) -> Option<Kind> {
        let size = |size: &Value| size.as_u64().filter(|&size| size <= i32::MAX as u64);
        let size = self.required((object, place), "size", "a number of bytes", size)?;
        Some(Kind::Fixed { name, size: size as usize })
    }

    fn enumeration(&mut self, name: Name, object: &'a Object, place: &Place) -> Option<Kind> {
        let symbols = self.required((object, place), "symbols", "a list of strings", strings)?;
        if symbols.len() > MOST_NAMES {
            return self.fail(place, format!("an enum may have {MOST_NAMES} symbols at most"));
        }
        let mut seen = HashSet::new();
        for (index, symbol) in symbols.iter().enumerate() {
            let place = place.child("symbols").child(index);
            self.check_name(symbol, &place);
            if !seen.insert(symbol) {
                self.fail::<()>(&place, format!("the symbol `{}` is repeated", symbol.escape_debug()));
            }
        }
        let default =
            object.get("default").map(|default| symbols.iter().position(|symbol| default == symbol));
        if default == Some(None) {
            self.frown(&place.child("default"), "an enum's default must be one of its symbols");
        }
        Some(Kind::Enum { name, symbols, default: default.flatten() })
    }

    fn record(&mut self, name: Name, object: &'a Object, place: &Place) -> Option<Kind> {
        let values = self.required((object, place), "fields", "a list", Value::as_array)?;
        if values.len() > MOST_NAMES {
            return self.fail(place, format!("a record may have {MOST_NAMES} fields at most"));
        }
        let mut seen = HashSet::new();
        let field = |(index, value)| {
            self.field(value, name.namespace(), place.child("fields").child(index), &mut seen)
        };
        let fields: Vec<_> = values.iter().enumerate().map(field).collect();
        Some(Kind::Record { name, fields: fields.into_iter().collect::<Option<_>>()? })
    }

    fn field(
        &mut self,
        value: &'a Value,
        namespace: &str,
        place: Place,
        seen: &mut HashSet<&'a str>,
    ) -> Option<Field> {
        let object = value.as_object().or_else(|| self.fail(&place, "a field must be an object"))?;
        let name = self.required((object, &place), "name", "a string", Value::as_str);
        if let Some(name) = name {
            self.check_name(name, &place.child("name"));
            if !seen.insert(name) {
                self.fail::<()>(
                    &place.child("name"),
                    format!("the field `{}` is repeated", name.escape_debug()),
                );
            }
        }
        self.warn_of_stray_logical_type(object, &place);
        let aliases = self.aliases(object, &place);
        let node = self.child(object, "type", namespace, &place)?;
        let (default, attributes) = (object.get("default").cloned(), without(object, &["name", "type"]));
        Some(Field { name: name?.to_owned(), aliases, node, default, place, attributes })
    }
}

fn strings(value: &Value) -> Option<Vec<String>> {
    value.as_array()?.iter().map(|item| item.as_str().map(str::to_owned)).collect()
}

fn without(object: &Object, keys: &[&str]) -> Object {
    let kept = object.iter().filter(|(key, _)| !keys.contains(&key.as_str()));
    kept.map(|(key, value)| (key.clone(), value.clone())).collect()
}
