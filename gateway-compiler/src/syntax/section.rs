//! Reads nodes into typed sections, reporting every mistake and going on.

use crate::diagnostics::{Diagnostic, Diagnostics, nearest};
use crate::document::{Content, Entry, Node, repeated_key};
use crate::files::{Span, Spanned};
use crate::outline::{Keys, Outline};

pub trait FromNode: Sized {
    /// `None` once the mistake has been reported.
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self>;
    fn outline() -> Outline;
}

/// One key of a section.
#[derive(Debug, Clone, Default)]
pub enum Key<T> {
    #[default]
    Absent,
    /// Its mistake has been reported, so nothing that depends on it is checked.
    Faulty,
    Given(Spanned<T>),
}

impl<T> Key<T> {
    pub fn get(&self) -> Option<&Spanned<T>> {
        match self {
            Self::Given(value) => Some(value),
            Self::Absent | Self::Faulty => None,
        }
    }

    pub fn value(&self) -> Option<&T> {
        self.get().map(|given| &given.value)
    }

    pub fn span(&self) -> Option<Span> {
        self.get().map(|given| given.span)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// `None` if it is faulty, and otherwise what was given.
    pub fn optional(&self) -> Option<Option<&Spanned<T>>> {
        (!matches!(self, Self::Faulty)).then(|| self.get())
    }

    /// Reports that `owner` lacks this key, if it does.
    pub fn required(&self, name: &str, owner: Span, diagnostics: &mut Diagnostics) -> Option<&Spanned<T>> {
        if self.is_absent() {
            diagnostics.push(missing(name, owner));
        }
        self.get()
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_absent() { other } else { self }
    }

    pub fn and_then<U>(&self, next: impl FnOnce(&Spanned<T>) -> Option<U>) -> Key<U> {
        match self {
            Self::Absent => Key::Absent,
            Self::Faulty => Key::Faulty,
            Self::Given(given) => next(given).map_or(Key::Faulty, |value| Key::Given(given.span.wrap(value))),
        }
    }
}

impl Key<Node> {
    /// Reads a section whose keys depend on another key. An absent one is empty.
    pub fn read<T: FromNode + Default>(&self, diagnostics: &mut Diagnostics) -> Option<T> {
        self.optional()?.map_or_else(|| Some(T::default()), |node| T::from_node(node, diagnostics))
    }
}

impl<T> From<Spanned<T>> for Key<T> {
    fn from(given: Spanned<T>) -> Self {
        Self::Given(given)
    }
}

pub fn missing(name: &str, owner: Span) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is missing")).label(owner, format!("this needs `{name}`"))
}

pub fn expected(what: &str, node: &Node) -> Diagnostic {
    Diagnostic::error(format!("expected {what}, found {}", node.kind())).label(node.span, "")
}

/// A map with a fixed set of keys. `section!` declares one.
pub trait Section: Sized {
    /// For each key, its name and then its other spellings.
    fn spellings() -> Vec<&'static [&'static str]>;
    fn keys() -> Keys;
    fn from_entries(entries: &Entries<'_>, diagnostics: &mut Diagnostics) -> Self;
}

/// A map's entries under their proper names.
pub struct Entries<'a>(Vec<(&'static str, &'a Entry)>);

impl<'a> Entries<'a> {
    fn new(
        entries: &'a [Entry],
        spellings: &[&'static [&'static str]],
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let proper_name =
            |key: &str| spellings.iter().find(|names| names.contains(&key)).map(|names| names[0]);
        let names: Vec<&str> = spellings.iter().map(|names| names[0]).collect();
        let mut known = Self(Vec::new());
        let mut misspelt = Vec::new();
        for entry in entries {
            match proper_name(&entry.key).map(|name| (name, known.find(name))) {
                Some((name, None)) => known.0.push((name, entry)),
                Some((_, Some(first))) => diagnostics.push(repeated_key(&entry.key, first.key.span)),
                None => {
                    diagnostics.push(Diagnostic::unknown("key", &entry.key, entry.key.span, &names));
                    misspelt.extend(nearest(&entry.key, names.iter().copied()).map(|name| (name, entry)));
                }
            }
        }
        // Going on as if the key were spelt right spares the error that it is missing.
        known.0.extend(misspelt);
        known
    }

    fn find(&self, name: &str) -> Option<&'a Entry> {
        self.0.iter().find(|(found, _)| *found == name).map(|(_, entry)| *entry)
    }

    pub fn read<T: FromNode>(&self, name: &str, diagnostics: &mut Diagnostics) -> Key<T> {
        let Some(Entry { value: node, .. }) = self.find(name) else { return Key::Absent };
        match node.content {
            // `stdout:` is an empty section, and `key: null` is no key.
            Content::Null => T::from_node(node, &mut Diagnostics::default())
                .map(|value| node.span.wrap(value))
                .map_or(Key::Absent, Key::Given),
            _ => {
                T::from_node(node, diagnostics).map_or(Key::Faulty, |value| Key::Given(node.span.wrap(value)))
            }
        }
    }
}

impl<T: Section> FromNode for T {
    fn from_node(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let entries = entries_of(node, diagnostics)?;
        Some(T::from_entries(&Entries::new(entries, &T::spellings(), diagnostics), diagnostics))
    }

    fn outline() -> Outline {
        Outline::Keys(T::keys())
    }
}

pub fn entries_of<'a>(node: &'a Node, diagnostics: &mut Diagnostics) -> Option<&'a [Entry]> {
    diagnostics.keep(match &node.content {
        Content::Map(entries) => Ok(entries.as_slice()),
        Content::Null => Ok(&[][..]),
        _ => Err(expected("a map", node)),
    })
}

/// Declares a section: its keys, other keys that are accepted and mean nothing here, other
/// sections whose keys stand beside its own, and what one key makes of another's value.
///
/// The doc comments are the manual's reference, and what editors show.
macro_rules! section {
    (
        $(#[doc = $doc:literal])*
        struct $name:ident {
            $($(#[doc = $field_doc:literal])* $key:literal $(| $spelling:literal)* => $field:ident: $type:ty,)*
        }
        $(ignoring [$($ignored:literal),*])?
        $(with { $($part:ident: $section:ty,)* })?
        $(cases $cases:path)?
    ) => {
        $(#[doc = $doc])*
        #[derive(Debug, Clone, Default)]
        pub struct $name {
            $($(#[doc = $field_doc])* pub $field: $crate::syntax::Key<$type>,)*
            $($(pub $part: $section,)*)?
        }

        impl $crate::syntax::Section for $name {
            fn spellings() -> Vec<&'static [&'static str]> {
                let own: &[&[&str]] = &[$(&[$key $(, $spelling)*],)* $($(&[$ignored],)*)?];
                [own.to_vec() $($(, <$section>::spellings())*)?].concat()
            }

            fn keys() -> $crate::outline::Keys {
                $crate::outline::Keys {
                    title: concat!($($doc),*),
                    own: vec![$($crate::outline::KeyOutline {
                        spellings: &[$key $(, $spelling)*],
                        meaning: concat!($($field_doc),*),
                        value: <$type as $crate::syntax::FromNode>::outline(),
                    }),*],
                    ignored: &[$($($ignored),*)?],
                    parts: vec![$($(<$section>::keys()),*)?],
                    cases: std::iter::empty()$(.chain($cases()))?.collect(),
                }
            }

            fn from_entries(
                _entries: &$crate::syntax::Entries<'_>,
                _diagnostics: &mut $crate::diagnostics::Diagnostics,
            ) -> Self {
                Self {
                    $($field: _entries.read($key, _diagnostics),)*
                    $($($part: <$section>::from_entries(_entries, _diagnostics),)*)?
                }
            }
        }
    };
}

pub(crate) use section;
