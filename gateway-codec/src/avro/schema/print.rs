//! A schema as one self-contained document, with all that a registry should keep.

use std::fmt;

use serde_json::{Map, Value};

use super::{Kind, Name, NodeId, Schema};

impl Schema {
    /// The full form: each named type is defined where it is first used.
    pub fn to_json(&self) -> Value {
        self.print(self.root, "", &mut vec![false; self.nodes.len()])
    }

    fn print(&self, id: NodeId, namespace: &str, defined: &mut [bool]) -> Value {
        let node = &self[id];
        let mut object = Map::new();
        let mut put = |key: &str, value: Value| object.insert(key.to_owned(), value);
        let type_name = match &node.kind {
            Kind::Record { .. } => "record",
            Kind::Enum { .. } => "enum",
            Kind::Fixed { .. } => "fixed",
            other => other.name(),
        };
        put("type", type_name.into());
        if let Some(name) = node.kind.named() {
            if std::mem::replace(&mut defined[id.0], true) {
                return self.reference(name, namespace).into();
            }
            put("name", name.short().into());
            if name.namespace() != namespace {
                put("namespace", name.namespace().into());
            }
        }
        match &node.kind {
            Kind::Union(branches) => {
                return branches.iter().map(|&branch| self.print(branch, namespace, defined)).collect();
            }
            Kind::Array(items) => put("items", self.print(*items, namespace, defined)),
            Kind::Map(values) => put("values", self.print(*values, namespace, defined)),
            Kind::Fixed { size, .. } => put("size", (*size).into()),
            Kind::Enum { symbols, .. } => put("symbols", symbols.clone().into()),
            Kind::Record { name, fields } => {
                let fields = fields.iter().map(|field| {
                    let mut object = Map::new();
                    object.insert("name".to_owned(), field.name.as_str().into());
                    object.insert("type".to_owned(), self.print(field.node, name.namespace(), defined));
                    object.extend(field.attributes.clone());
                    Value::Object(object)
                });
                put("fields", fields.collect())
            }
            _ if node.attributes.is_empty() => return type_name.into(),
            _ => None,
        };
        object.extend(node.attributes.clone());
        Value::Object(object)
    }

    /// A leading dot keeps a name without a namespace from meaning its namesake in this one.
    fn reference(&self, name: &Name, namespace: &str) -> String {
        let hides = |other: &Name| other.namespace() == namespace && other.short() == name.full;
        let is_hidden =
            !namespace.is_empty() && self.nodes.iter().filter_map(|it| it.kind.named()).any(hides);
        format!("{}{}", if is_hidden { "." } else { "" }, name.full)
    }
}

/// The full form, as compact JSON.
impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.to_json())
    }
}
