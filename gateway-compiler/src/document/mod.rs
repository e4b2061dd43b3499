//! A YAML or JSON file as one tree, in which each node knows its place.

mod json;
mod yaml;

use std::collections::HashMap;

use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::files::{Span, Spanned};

pub use json::{json_error, parse_json};
pub use yaml::parse_yaml;

#[derive(Debug, Clone)]
pub struct Node {
    /// A scalar's own text; for a list or a map, the key that holds it or its first key.
    pub span: Span,
    pub content: Content,
    /// Whether a scalar is a string in its file, where `"7"` is and `7` is not.
    is_string: bool,
}

#[derive(Debug, Clone)]
pub enum Content {
    Null,
    /// As it was written: `007`, `1.10` and `no` stay what they are.
    Scalar(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub key: Spanned<String>,
    pub value: Node,
}

impl Entry {
    fn new(key: Spanned<String>, mut value: Node) -> Self {
        if !matches!(value.content, Content::Scalar(_)) {
            value.span = key.span;
        }
        Self { key, value }
    }
}

impl Node {
    pub fn new(span: Span, content: Content) -> Self {
        Self { span, content, is_string: false }
    }

    /// Numbers keep their digits. One that JSON cannot spell, such as `007`, is a string.
    pub fn to_json(&self) -> String {
        let string = |text: &str| serde_json::Value::from(text).to_string();
        let joined = |parts: Vec<String>| parts.join(",");
        match &self.content {
            Content::Null => "null".into(),
            Content::Scalar(text) => Some(text.to_lowercase())
                .filter(|literal| {
                    !self.is_string && serde_json::from_str::<serde::de::IgnoredAny>(literal).is_ok()
                })
                .unwrap_or_else(|| string(text)),
            Content::List(items) => format!("[{}]", joined(items.iter().map(Self::to_json).collect())),
            Content::Map(entries) => {
                let member = |entry: &Entry| format!("{}:{}", string(&entry.key), entry.value.to_json());
                format!("{{{}}}", joined(entries.iter().map(member).collect()))
            }
        }
    }

    /// For messages: what was found, without quoting it.
    pub fn kind(&self) -> &'static str {
        match self.content {
            Content::Null => "nothing",
            Content::Scalar(_) => "a single value",
            Content::List(_) => "a list",
            Content::Map(_) => "a map",
        }
    }

    pub fn is_empty(&self) -> bool {
        match &self.content {
            Content::Null => true,
            Content::Scalar(_) => false,
            Content::List(items) => items.is_empty(),
            Content::Map(entries) => entries.is_empty(),
        }
    }

    /// Whether both say the same, wherever they stand.
    pub fn says_the_same(&self, other: &Self) -> bool {
        match (&self.content, &other.content) {
            (Content::Null, Content::Null) => true,
            (Content::Scalar(a), Content::Scalar(b)) => a == b,
            (Content::List(a), Content::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.says_the_same(b))
            }
            (Content::Map(a), Content::Map(b)) => {
                a.len() == b.len()
                    && a.iter()
                        .all(|entry| other.get(&entry.key).is_some_and(|b| entry.value.says_the_same(b)))
            }
            _ => false,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        match &self.content {
            Content::Map(entries) => entries.iter().find(|entry| *entry.key == key).map(|entry| &entry.value),
            Content::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    /// The place of the node at a JSON pointer, or of the nearest one above it.
    pub fn locate(&self, pointer: &str) -> Span {
        let mut node = self;
        for segment in pointer.split('/').skip(1) {
            match node.get(&segment.replace("~1", "/").replace("~0", "~")) {
                Some(inner) => node = inner,
                None => break,
            }
        }
        node.span
    }

    /// Reports each key that its map has twice, and keeps the first.
    pub fn drop_repeated_keys(&mut self, diagnostics: &mut Diagnostics) {
        match &mut self.content {
            Content::List(items) => items.iter_mut().for_each(|item| item.drop_repeated_keys(diagnostics)),
            Content::Map(entries) => {
                let mut seen = HashMap::new();
                entries.retain_mut(|entry| {
                    entry.value.drop_repeated_keys(diagnostics);
                    let first = *seen.entry(entry.key.value.clone()).or_insert(entry.key.span);
                    if first != entry.key.span {
                        diagnostics.push(repeated_key(&entry.key, first));
                    }
                    first == entry.key.span
                });
            }
            Content::Null | Content::Scalar(_) => {}
        }
    }
}

pub fn repeated_key(key: &Spanned<String>, first: Span) -> Diagnostic {
    Diagnostic::error(format!("`{}` is set twice", key.value))
        .label(key.span, "set again here")
        .label(first, "first set here")
}
