//! Why a value could not be converted, and where in it.

use std::borrow::Cow;
use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Keys come from the payload, so a path shows only this many characters of one.
const KEY_SHOWN: usize = 64;
/// A path through a recursive schema shows only this many steps.
const SEGMENTS_SHOWN: usize = 32;

/// A reason and a field path. One pointer wide, so that success stays cheap.
///
/// Reasons reach logs: they say what kind of value was found, and never quote it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    reason: Cow<'static, str>,
    /// Innermost first, in the order that the failure unwinds.
    path: Vec<Segment>,
    /// Text that is not ours, and so may quote the payload.
    private_detail: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Segment {
    Field(String),
    Index(usize),
}

impl Error {
    #[cold]
    pub fn new(reason: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Details { reason: reason.into(), path: Vec::new(), private_detail: None }))
    }

    /// Says that the failure lies inside this field or map entry.
    #[cold]
    #[must_use]
    pub fn in_field(mut self, name: &str) -> Self {
        let mut characters = name.chars();
        let mut shown: String = characters.by_ref().take(KEY_SHOWN).collect();
        if characters.next().is_some() {
            shown.push('…');
        }
        self.0.path.push(Segment::Field(shown));
        self
    }

    /// Says that the failure lies inside this element of an array.
    #[cold]
    #[must_use]
    pub fn at_index(mut self, index: usize) -> Self {
        self.0.path.push(Segment::Index(index));
        self
    }

    /// Adds text for the dead letter, which `Display`, and so any log, leaves out.
    #[cold]
    #[must_use]
    pub fn with_private_detail(mut self, detail: impl Into<String>) -> Self {
        self.0.private_detail = Some(detail.into());
        self
    }

    /// The reason with any private detail, for those who may see the payload.
    pub fn full_reason(&self) -> String {
        self.0
            .private_detail
            .iter()
            .fold(self.reason().to_owned(), |reason, detail| format!("{reason}: {detail}"))
    }

    pub fn reason(&self) -> &str {
        &self.0.reason
    }

    /// Such as `items[1].quantity`; empty where the value as a whole is at fault.
    pub fn path(&self) -> String {
        let mut path = String::new();
        for segment in self.0.path.iter().rev().take(SEGMENTS_SHOWN) {
            match segment {
                Segment::Field(name) if is_plain(name) => {
                    if !path.is_empty() {
                        path.push('.');
                    }
                    path.push_str(name);
                }
                Segment::Field(name) => path.push_str(&format!("[{name:?}]")),
                Segment::Index(index) => path.push_str(&format!("[{index}]")),
            }
        }
        if self.0.path.len() > SEGMENTS_SHOWN {
            path.push('…');
        }
        path
    }
}

fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.path.is_empty() {
            f.write_str(self.reason())
        } else {
            write!(f, "{}: {}", self.path(), self.reason())
        }
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_reads_from_the_outside_in() {
        let error = Error::new("expected an int").in_field("quantity").at_index(1).in_field("items");
        assert_eq!(error.to_string(), "items[1].quantity: expected an int");
    }

    #[test]
    fn a_key_cannot_forge_a_log_line() {
        assert_eq!(Error::new("unknown").in_field("a\nb").path(), r#"["a\nb"]"#);
    }
}
