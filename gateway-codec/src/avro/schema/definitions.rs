//! Where each named type is written, found before any is loaded so that order does not matter.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::{Place, split_name};

#[derive(Debug, Clone)]
pub(super) struct Definition<'a> {
    pub object: &'a Map<String, Value>,
    pub place: Place,
}

#[derive(Debug, Default)]
pub(super) struct Definitions<'a>(HashMap<String, Vec<Definition<'a>>>);

impl<'a> Definitions<'a> {
    pub fn of(documents: &'a [Value]) -> Self {
        let mut definitions = Self::default();
        for (document, value) in documents.iter().enumerate() {
            definitions.collect(value, "", Place { document, pointer: String::new() });
        }
        definitions
    }

    /// The definitions that a reference in `document` may mean: its own, the root's, a whole file's, any.
    pub fn nearest(&self, full_name: &str, document: usize) -> Vec<Definition<'a>> {
        let distance = |definition: &Definition<'_>| {
            let place = &definition.place;
            (place.document != document, place.document != 0, !place.pointer.is_empty())
        };
        let all = self.0.get(full_name).map_or(&[][..], Vec::as_slice);
        let least = all.iter().map(distance).min();
        all.iter().filter(|definition| Some(distance(definition)) == least).cloned().collect()
    }

    /// A full name that differs from `name` only in its namespace or its letter case.
    pub fn namesake(&self, name: &str) -> Option<&str> {
        let short = split_name(name).1;
        self.0.keys().filter(|full| split_name(full).1.eq_ignore_ascii_case(short)).min().map(String::as_str)
    }

    fn collect(&mut self, value: &'a Value, namespace: &str, place: Place) {
        match value {
            Value::Array(branches) => {
                for (index, branch) in branches.iter().enumerate() {
                    self.collect(branch, namespace, place.child(index));
                }
            }
            Value::Object(object) => {
                let full = is_named(object).then(|| full_name(object, namespace)).flatten();
                let namespace = full.as_deref().map_or(namespace, |full| split_name(full).0);
                for key in ["type", "items", "values", "fields"] {
                    if let Some(inner) = object.get(key) {
                        self.collect(inner, namespace, place.child(key));
                    }
                }
                if let Some(full) = full {
                    self.0.entry(full).or_default().push(Definition { object, place });
                }
            }
            _ => {}
        }
    }
}

impl Definition<'_> {
    /// Whether both say the same, apart from how they spell their name and describe themselves.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let mut keys = self.object.keys().chain(other.object.keys());
        keys.all(|key| {
            matches!(key.as_str(), "name" | "namespace" | "doc")
                || self.object.get(key) == other.object.get(key)
        })
    }
}

pub(super) fn is_named(object: &Map<String, Value>) -> bool {
    matches!(object.get("type").and_then(Value::as_str), Some("record" | "error" | "enum" | "fixed"))
}

pub(super) fn full_name(object: &Map<String, Value>, enclosing: &str) -> Option<String> {
    let namespace = object.get("namespace").and_then(Value::as_str).unwrap_or(enclosing);
    Some(qualify(object.get("name")?.as_str()?, namespace))
}

pub(super) fn qualify(name: &str, namespace: &str) -> String {
    if name.contains('.') || namespace.is_empty() {
        name.strip_prefix('.').unwrap_or(name).to_owned()
    } else {
        format!("{namespace}.{name}")
    }
}
