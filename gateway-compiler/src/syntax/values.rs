//! The values that keys take.

use gateway_codec::ValueType;
use gateway_manifest::{OnError, OnNull};

use super::Key;
use super::section::{FromNode, entries_of, expected};
use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::document::{Content, Node};
use crate::files::Spanned;
use crate::outline::Outline;

/// Reads a type from one of a few words, in any case.
macro_rules! words {
    ($type:ty { $($word:literal => $value:expr,)* }) => {
        impl $crate::syntax::FromNode for $type {
            fn from_node(
                node: &$crate::document::Node,
                diagnostics: &mut $crate::diagnostics::Diagnostics,
            ) -> Option<Self> {
                $crate::syntax::choose(node, &[$(($word, $value)),*], diagnostics)
            }

            fn outline() -> $crate::outline::Outline {
                $crate::outline::Outline::Words(vec![$($word),*])
            }
        }
    };
}

pub(crate) use words;

impl FromNode for Node {
    fn from_node(node: &Node, _: &mut Diagnostics) -> Option<Self> {
        Some(node.clone())
    }

    fn outline() -> Outline {
        Outline::Any
    }
}

impl FromNode for String {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        diagnostics.keep(match &node.content {
            Content::Scalar(text) => Ok(text.clone()),
            _ => Err(expected("a single value", node)),
        })
    }

    fn outline() -> Outline {
        Outline::Text
    }
}

impl FromNode for usize {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let number = String::from_node(node, diagnostics)?.parse();
        diagnostics
            .keep(number.map_err(|_| Diagnostic::error("expected a whole number").label(node.span, "")))
    }

    fn outline() -> Outline {
        Outline::Number
    }
}

impl FromNode for bool {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        choose(node, &[("true", true), ("false", false)], diagnostics)
    }

    fn outline() -> Outline {
        Outline::Flag
    }
}

impl FromNode for ValueType {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let name = String::from_node(node, diagnostics)?;
        let unknown = || Diagnostic::unknown("type", &name, node.span, &Self::ALL.map(Self::name));
        diagnostics.keep(Self::from_name(&name).ok_or_else(unknown))
    }

    fn outline() -> Outline {
        Outline::Words(
            [&Self::ALL.map(Self::name)[..], &["BINARY", "BYTE_ARRAY", "BYTE_BUFFER", "INT", "INT64"]]
                .concat(),
        )
    }
}

words!(OnError {
    "DEAD_LETTER" => Self::DeadLetter,
    "STOP" => Self::Stop,
    "SKIP" => Self::Skip,
});

words!(OnNull {
    "PUBLISH" => Self::Publish,
    "SKIP" => Self::Skip,
});

/// One of a few words, in any case.
pub fn choose<T: Copy>(node: &Node, choices: &[(&str, T)], diagnostics: &mut Diagnostics) -> Option<T> {
    let word = String::from_node(node, diagnostics)?;
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word)).map(|(_, value)| *value);
    let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
    diagnostics.keep(chosen.ok_or_else(|| Diagnostic::unknown("value", &word, node.span, &names)))
}

/// A list. An item with a mistake is faulty, and the others are still checked.
#[derive(Debug, Clone)]
pub struct List<T>(pub Vec<Key<T>>);

impl<T: FromNode> FromNode for List<T> {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let Content::List(items) = &node.content else {
            diagnostics.push(expected("a list", node).help("each item of a YAML list starts with `- `"));
            return None;
        };
        let item =
            |item: &Node| Key::from(item.span.wrap(item)).and_then(|item| T::from_node(item, diagnostics));
        Some(Self(items.iter().map(item).collect()))
    }

    fn outline() -> Outline {
        Outline::List(T::outline().into())
    }
}

impl<T> Key<List<T>> {
    /// Whether every item could be read.
    pub fn is_whole(&self) -> bool {
        self.optional()
            .is_some_and(|list| list.is_none_or(|list| list.0.iter().all(|item| item.get().is_some())))
    }

    /// The items that have no mistake.
    pub fn items(&self) -> impl Iterator<Item = &Spanned<T>> {
        self.value().into_iter().flat_map(|list| list.0.iter().filter_map(Key::get))
    }
}

/// A list, or its only item.
#[derive(Debug, Clone)]
pub struct OneOrMore<T>(pub Vec<Spanned<T>>);

impl<T: FromNode + Clone> FromNode for OneOrMore<T> {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        match node.content {
            Content::List(_) => List::from_node(node, diagnostics)?
                .0
                .iter()
                .map(|it| it.get().cloned())
                .collect::<Option<_>>()
                .map(Self),
            _ => T::from_node(node, diagnostics).map(|only| Self(vec![node.span.wrap(only)])),
        }
    }

    fn outline() -> Outline {
        Outline::Either(vec![T::outline(), List::<T>::outline()])
    }
}

/// A list of texts, or one text with commas between them.
#[derive(Debug, Clone)]
pub struct CommaList(pub String);

impl FromNode for CommaList {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let items = OneOrMore::<String>::from_node(node, diagnostics)?.0;
        Some(Self(items.into_iter().map(|item| item.value).collect::<Vec<_>>().join(",")))
    }

    fn outline() -> Outline {
        OneOrMore::<String>::outline()
    }
}

/// A map whose keys are the author's own.
#[derive(Debug, Clone)]
pub struct Map<T>(pub Vec<(Spanned<String>, Spanned<T>)>);

impl<T: FromNode> FromNode for Map<T> {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let entries: Vec<_> = entries_of(node, diagnostics)?
            .iter()
            .map(|entry| {
                Some((entry.key.clone(), entry.value.span.wrap(T::from_node(&entry.value, diagnostics)?)))
            })
            .collect();
        entries.into_iter().collect::<Option<_>>().map(Self)
    }

    fn outline() -> Outline {
        Outline::Map(T::outline().into())
    }
}

impl<T> Key<Map<T>> {
    pub fn entries(&self) -> impl Iterator<Item = &(Spanned<String>, Spanned<T>)> {
        self.value().into_iter().flat_map(|map| &map.0)
    }
}
