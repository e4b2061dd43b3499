//! `$XML_to_JSON`. Whether an element is an array never depends on how often it occurs.

mod json;
pub mod messages;
mod siblings;
#[cfg(test)]
mod tests;
mod tree;

use serde::{Deserialize, Serialize};

pub use json::Reader;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// The elements that may repeat: a name anywhere, or a path below the root such as `a/b`.
    pub arrays: Vec<String>,
    pub attribute_prefix: Option<String>,
    pub text_key: Option<String>,
    /// The Avro schema that the JSON is for. It then decides what is an array and what an object.
    pub schema: Option<String>,
}
