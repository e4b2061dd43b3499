//! Text with tokens, such as `diffusion.${topic}`: parsed at compile time, filled per message.

mod diffusion_path;
mod parse;
mod render;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use parse::{SyntaxError, TOKEN_NAMES};
pub use render::{Target, check_kafka_topic};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Template {
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Part {
    Text(String),
    /// Becomes `Text` at start-up.
    Lookup(Lookup),
    Topic,
    Key,
    Partition,
    Offset,
    Timestamp,
    Header(String),
    /// Parts of the topic's path; a `length` of 0 means to the end.
    Path {
        start: usize,
        length: usize,
    },
    /// A field of the value, whose text the chain leaves in the row's `slot`.
    Field {
        path: Vec<String>,
        slot: usize,
    },
}

/// A setting that is read at start-up, so that it is never compiled in.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Lookup {
    Env(String),
    File(String),
}

impl Template {
    pub fn of(part: Part) -> Self {
        Self { parts: vec![part] }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::of(Part::Text(text.into()))
    }

    /// The whole text, if it is the same for every message and needs no look-up.
    pub fn as_literal(&self) -> Option<String> {
        self.parts
            .iter()
            .map(|part| match part {
                Part::Text(text) => Some(text.as_str()),
                _ => None,
            })
            .collect()
    }
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts.iter().try_for_each(|part| part.fmt(f))
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Lookup(lookup) => lookup.fmt(f),
            Self::Topic => f.write_str("${topic}"),
            Self::Key => f.write_str("${key}"),
            Self::Partition => f.write_str("${partition}"),
            Self::Offset => f.write_str("${offset}"),
            Self::Timestamp => f.write_str("${timestamp}"),
            Self::Header(name) => write!(f, "${{header.{name}}}"),
            Self::Path { start, length: 0 } => write!(f, "<path({start})>"),
            Self::Path { start, length } => write!(f, "<path({start},{length})>"),
            Self::Field { path, .. } => {
                f.write_str("${value")?;
                path.iter().try_for_each(|name| write!(f, ".{name}"))?;
                f.write_str("}")
            }
        }
    }
}

impl fmt::Display for Lookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Env(name) => write!(f, "${{env:{name}}}"),
            Self::File(path) => write!(f, "${{file:{path}}}"),
        }
    }
}
