//! What each key takes, as data. The editor's schema and the manual's reference are made from it.

mod json_schema;
#[cfg(test)]
mod reference;

pub use json_schema::json_schema;

pub enum Outline {
    Any,
    Text,
    Number,
    Flag,
    /// In any letter case.
    Words(Vec<&'static str>),
    List(Box<Outline>),
    /// With keys that are the author's own.
    Map(Box<Outline>),
    Keys(Keys),
    /// A map with just one of these keys.
    OneKey(Vec<(&'static str, Outline)>),
    Either(Vec<Outline>),
}

/// A section, with its doc comments.
pub struct Keys {
    pub title: &'static str,
    pub own: Vec<KeyOutline>,
    pub ignored: &'static [&'static str],
    /// Sections whose keys stand beside its own.
    pub parts: Vec<Keys>,
    pub cases: Vec<Case>,
}

pub struct KeyOutline {
    /// Its name comes first.
    pub spellings: &'static [&'static str],
    pub meaning: &'static str,
    pub value: Outline,
}

/// Where the key `when.0` is the word `when.1`, the value at `path` has this outline.
pub struct Case {
    pub when: (&'static str, &'static str),
    pub path: &'static [&'static str],
    pub value: Outline,
}

impl Keys {
    fn name(&self) -> &'static str {
        self.title.trim().trim_end_matches('.')
    }

    /// Itself, and its parts at any depth.
    fn with_parts(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.parts.iter().flat_map(Self::with_parts)).collect()
    }
}
