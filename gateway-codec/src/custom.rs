//! What `converters.rs` can name, and what generated code calls around its functions.

use std::fmt::Display;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use serde_path_to_error::Segment;
pub use uuid::Uuid;

use crate::message::Message;
use crate::{Error, Result};

/// A message's key, headers and origin, for a converter that takes `&Metadata`.
#[derive(Debug, Clone, Copy)]
pub struct Metadata<'a>(Message<'a>);

impl<'a> Metadata<'a> {
    #[inline]
    pub fn new(message: Message<'a>) -> Self {
        Self(message)
    }

    /// A Kafka topic, a Diffusion path or a file's name. `stdin` for standard input.
    pub fn topic(&self) -> &'a str {
        self.0.topic
    }

    /// The key's bytes, as Kafka would hold them.
    pub fn key(&self) -> Option<&'a [u8]> {
        self.0.key
    }

    /// The key as `${key}` would give it.
    pub fn key_text(&self) -> Option<String> {
        let mut text = Vec::new();
        self.0.key_text(&mut text).ok()?.then(|| String::from_utf8(text).ok())?
    }

    /// The value of the last header of this name, in any case.
    pub fn header(&self, name: &str) -> Option<&'a [u8]> {
        self.0.headers.get(name)
    }

    /// As [`Metadata::header`], if that is UTF-8.
    pub fn header_text(&self, name: &str) -> Option<&'a str> {
        str::from_utf8(self.header(name)?).ok()
    }

    /// Names and values, in order.
    pub fn headers(&self) -> impl Iterator<Item = (&'a [u8], Option<&'a [u8]>)> {
        self.0.headers.iter()
    }

    pub fn partition(&self) -> Option<i32> {
        self.0.position.partition
    }

    pub fn offset(&self) -> Option<i64> {
        self.0.position.offset
    }

    /// Milliseconds since 1970.
    pub fn timestamp(&self) -> Option<i64> {
        self.0.position.timestamp
    }
}

/// The text of an XML document.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Xml(pub String);

impl From<&str> for Xml {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl AsRef<str> for Xml {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl Deref for Xml {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// A panic fails only the message that caused it.
#[inline]
pub fn guard<T>(function: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(function)).map_err(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Error::new("the converter panicked").with_private_detail(text.unwrap_or("no message"))
    })
}

#[cold]
pub fn refusal(error: impl Display) -> Error {
    let detail = guard(|| format!("{error:#}"));
    detail.map_or_else(
        |panic| panic,
        |detail| Error::new("the converter returned an error").with_private_detail(detail),
    )
}

/// `json` is text whose depth has been checked.
pub fn from_json<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T> {
    let reader = || {
        let mut reader =
            serde_json::Deserializer::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json));
        reader.disable_recursion_limit();
        reader
    };
    // Tracking the path costs as much as reading, so only a failure is read again for it.
    let read = || T::deserialize(&mut reader()).or_else(|_| serde_path_to_error::deserialize(&mut reader()));
    guard(read)?.map_err(|failure| {
        let error = Error::new("the JSON does not fit the converter's argument")
            .with_private_detail(failure.inner().to_string());
        failure.path().iter().rev().fold(error, |error, segment| match segment {
            Segment::Seq { index } => error.at_index(*index),
            Segment::Map { key: name } | Segment::Enum { variant: name } => error.in_field(name),
            Segment::Unknown => error,
        })
    })
}

pub fn to_json(value: &impl Serialize, out: &mut Vec<u8>) -> Result<()> {
    guard(|| serde_json::to_writer(out, value))?.map_err(|error| {
        Error::new("the converter's result cannot be written as JSON").with_private_detail(error.to_string())
    })
}
