//! Settings, and the look-ups in them that are read at start-up.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use gateway_codec::template::{Lookup, Part, Template};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Manifest, Service};

/// Gives a look-up's text, or why it has none.
type Read<'a> = &'a dyn Fn(&Lookup) -> Result<String, String>;

/// Text and look-ups. Any setting may be a secret, so `Debug` shows none of it.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Setting(pub Template);

impl Setting {
    pub fn literal(text: impl Into<String>) -> Self {
        Self(Template::text(text))
    }

    /// The value after [`Manifest::resolve`]; before it, look-ups stand as they were written.
    pub fn text(&self) -> String {
        self.0.to_string()
    }
}

impl fmt::Debug for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Setting(..)")
    }
}

/// Every look-up that failed, with the reason.
#[derive(Debug, PartialEq, Eq)]
pub struct Unset(pub BTreeMap<Lookup, String>);

impl fmt::Display for Unset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("settings are missing:")?;
        self.0.iter().try_for_each(|(lookup, reason)| write!(f, "\n  {lookup}: {reason}"))
    }
}

impl std::error::Error for Unset {}

impl Manifest {
    /// By way of a tree, as [`resolve`] reads, so that a binary holds one reader of manifests and not two.
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        serde_json::from_value(serde_json::from_str(json)?)
    }

    pub fn resolve(&self, read: Read<'_>) -> Result<Self, Unset> {
        resolve(self, read)
    }
}

impl Service {
    /// The variables and files that it asks for.
    pub fn lookups(&self) -> BTreeSet<Lookup> {
        self.resolve(&|_| Err(String::new()))
            .err()
            .into_iter()
            .flat_map(|unset| unset.0.into_keys())
            .collect()
    }

    pub fn resolve(&self, read: Read<'_>) -> Result<Self, Unset> {
        resolve(self, read)
    }

    /// Only the converters' parameters.
    pub fn resolve_settings(&mut self, read: Read<'_>) -> Result<(), Unset> {
        resolve(&self.settings, read).map(|settings| self.settings = settings)
    }

    pub fn resolve_source(&mut self, read: Read<'_>) -> Result<(), Unset> {
        resolve(&self.source, read).map(|source| self.source = source)
    }
}

/// Replaces each look-up in any part of a manifest by what `read` gives. That text is never parsed again.
fn resolve<T: Serialize + DeserializeOwned>(part: &T, read: Read<'_>) -> Result<T, Unset> {
    let mut unset = BTreeMap::new();
    // Walking the serialised form reaches every setting, also one that is added later.
    let mut tree = serde_json::to_value(part).expect("a manifest is plain data");
    replace_lookups(&mut tree, &mut |lookup| {
        read(&lookup).unwrap_or_else(|reason| {
            unset.insert(lookup, reason);
            String::new()
        })
    });
    if unset.is_empty() {
        Ok(serde_json::from_value(tree).expect("one part has only been replaced by another"))
    } else {
        Err(Unset(unset))
    }
}

fn replace_lookups(tree: &mut Value, read: &mut impl FnMut(Lookup) -> String) {
    if let Ok(Part::Lookup(lookup)) = Part::deserialize(&*tree) {
        *tree = serde_json::json!(Part::Text(read(lookup)));
    } else if let Value::Array(items) = tree {
        items.iter_mut().for_each(|item| replace_lookups(item, read));
    } else if let Value::Object(members) = tree {
        members.values_mut().for_each(|member| replace_lookups(member, read));
    }
}
