//! Reads JSON into nodes. A raw value is a slice of the text, which gives its place.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Content, Entry, Node};
use crate::diagnostics::Diagnostic;
use crate::files::{FileId, Span};

pub fn parse_json(file: FileId, text: &str) -> Result<Node, Diagnostic> {
    // Raw values are read without a depth limit or a look at their escapes, so this comes first.
    let read =
        || serde_json::from_str::<Value>(text).and_then(|_| node(file, text, serde_json::from_str(text)?));
    read().map_err(|error| json_error(file, text, &error))
}

pub fn json_error(file: FileId, text: &str, error: &serde_json::Error) -> Diagnostic {
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let span = Span::at_byte(file, text, line_start + error.column().saturating_sub(1));
    let message = error.to_string();
    let reason = message.rsplit_once(" at line ").map_or(message.as_str(), |(reason, _)| reason);
    let diagnostic = Diagnostic::error(format!("this is not valid JSON: {reason}")).label(span, "");
    match &text[span.range()] {
        "/" | "#" => diagnostic.help("JSON has no comments"),
        "'" | "“" | "”" => diagnostic.help("JSON's strings stand in straight double quotes"),
        _ => diagnostic,
    }
}

fn node(file: FileId, text: &str, raw: &RawValue) -> serde_json::Result<Node> {
    let raw = raw.get();
    let place = |part: &str| Span::of_slice(file, text, part).unwrap_or(Span::new(file, 0..0));
    let (span, content) = match raw.as_bytes().first() {
        Some(b'{') => {
            let mut entries = Vec::new();
            for (key, value) in serde_json::from_str::<Members<'_>>(raw)?.0 {
                let key = node(file, text, key)?.span.wrap(serde_json::from_str(key.get())?);
                entries.push(Entry::new(key, node(file, text, value)?));
            }
            (entries.first().map_or(place(raw), |entry| entry.key.span), Content::Map(entries))
        }
        Some(b'[') => {
            let items =
                serde_json::from_str::<Vec<&RawValue>>(raw)?.into_iter().map(|item| node(file, text, item));
            (place(&raw[..1]), Content::List(items.collect::<Result<_, _>>()?))
        }
        Some(b'"') => (place(&raw[1..raw.len() - 1]), Content::Scalar(serde_json::from_str(raw)?)),
        Some(b'n') => (place(raw), Content::Null),
        _ => (place(raw), Content::Scalar(raw.to_owned())),
    };
    Ok(Node { span, content, is_string: raw.starts_with('"') })
}

/// An object's keys and values, repeats included.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
