//! Reads YAML into nodes: the only module that knows `serde_yaml`.
//!
//! The library gives a scalar's own text only to a reader that asks for a string, so one pass
//! learns the outline and a second asks for each scalar. The text that it lends is a slice of
//! the file, which gives the scalar's place.

use std::fmt;

use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};

use super::{Content, Entry, Node};
use crate::diagnostics::Diagnostic;
use crate::files::{FileId, Span};

/// One node for each document in the file.
pub fn parse_yaml(file: FileId, text: &str) -> Result<Vec<Node>, Diagnostic> {
    let documents = || serde_yaml::Deserializer::from_str(text);
    documents()
        .zip(documents())
        .map(|(first_pass, second_pass)| {
            let outline = Outline::deserialize(first_pass)?;
            Reader { file, text, outline: &outline, nearby: Span::at_byte(file, text, 0) }
                .deserialize(second_pass)
        })
        .collect::<Result<_, _>>()
        .map_err(|error| yaml_error(file, text, &error))
}

fn yaml_error(file: FileId, text: &str, error: &serde_yaml::Error) -> Diagnostic {
    let span = Span::at_byte(file, text, error.location().map_or(0, |location| location.index()));
    let message = error.to_string();
    let reason = message.split_once(" at line ").map_or(message.as_str(), |(reason, _)| reason);
    let diagnostic = Diagnostic::error(format!("this is not valid YAML: {reason}")).label(span, "");
    match &text[span.range()] {
        "\t" => diagnostic.help("YAML is indented with spaces, not tabs"),
        "*" | "?" | ">" | "{" | "@" | "%" | "`" | ":" => {
            diagnostic.help("put a value that holds this character in quotes")
        }
        _ => diagnostic,
    }
}

enum Outline {
    Null,
    Scalar,
    String,
    List(Vec<Outline>),
    Map(Vec<Outline>),
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OutlineVisitor)
    }
}

struct OutlineVisitor;

macro_rules! scalars {
    ($($visit:ident($type:ty))*) => {$(
        fn $visit<E>(self, _: $type) -> Result<Outline, E> {
            Ok(Outline::Scalar)
        }
    )*};
}

impl<'de> Visitor<'de> for OutlineVisitor {
    type Value = Outline;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    scalars!(visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_i128(i128) visit_u128(u128) visit_f64(f64));

    fn visit_str<E>(self, _: &str) -> Result<Outline, E> {
        Ok(Outline::String)
    }

    fn visit_unit<E>(self) -> Result<Outline, E> {
        Ok(Outline::Null)
    }

    fn visit_none<E>(self) -> Result<Outline, E> {
        Ok(Outline::Null)
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, _: A) -> Result<Outline, A::Error> {
        Err(de::Error::custom("`!` starts a tag; put a value that starts with it in quotes"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Outline, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Outline::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Outline, A::Error> {
        let mut values = Vec::new();
        while let Some((IgnoredAny, value)) = map.next_entry()? {
            values.push(value);
        }
        Ok(Outline::Map(values))
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    file: FileId,
    text: &'a str,
    outline: &'a Outline,
    /// Stands in for the place of a node that has no slice of its own, as with escapes in it.
    nearby: Span,
}

impl<'a> Reader<'a> {
    fn node(self, content: Content) -> Node {
        Node::new(self.nearby, content)
    }

    fn children(self) -> &'a [Outline] {
        match self.outline {
            Outline::List(children) | Outline::Map(children) => children,
            Outline::Null | Outline::Scalar | Outline::String => &[],
        }
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        match self.outline {
            Outline::Null => IgnoredAny::deserialize(deserializer).map(|_| self.node(Content::Null)),
            Outline::Scalar | Outline::String => deserializer.deserialize_str(self),
            Outline::List(_) => deserializer.deserialize_seq(self),
            Outline::Map(_) => deserializer.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a plain key")
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        let span = Span::of_slice(self.file, self.text, text).unwrap_or(self.nearby);
        Ok(Node {
            span,
            content: Content::Scalar(text.to_owned()),
            is_string: matches!(self.outline, Outline::String),
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        for outline in self.children() {
            items.extend(list.next_element_seed(Reader { outline, ..self })?);
        }
        Ok(self.node(Content::List(items)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let (mut entries, mut merged) = (Vec::new(), Vec::new());
        for outline in self.children() {
            let key = map.next_key_seed(Reader { outline: &Outline::Scalar, ..self })?;
            let Some(Node { span, content: Content::Scalar(key), .. }) = key else { break };
            let value = map.next_value_seed(Reader { outline, nearby: span, ..self })?;
            match key.as_str() {
                "<<" => collect_merged(value, &mut merged)?,
                _ => entries.push(Entry::new(span.wrap(key), value)),
            }
        }
        for entry in merged {
            if !entries.iter().any(|own| *own.key == *entry.key) {
                entries.push(entry);
            }
        }
        let span = entries.first().map_or(self.nearby, |entry| entry.key.span);
        Ok(Node::new(span, Content::Map(entries)))
    }
}

fn collect_merged<E: de::Error>(node: Node, merged: &mut Vec<Entry>) -> Result<(), E> {
    match node.content {
        Content::Map(entries) => merged.extend(entries),
        Content::List(items) => items.into_iter().try_for_each(|item| collect_merged(item, merged))?,
        Content::Null | Content::Scalar(_) => return Err(E::custom("`<<` merges a map or a list of maps")),
    }
    Ok(())
}
