//! A letter as a Kafka record: its key and value as they were, and each other field as a header.
//!
//! This is a stored format, of the letter's own version.

use serde_json::{Map, Value};

use super::{Blob, Letter};

const PREFIX: &str = "gateway.";
/// These are bare text, and the other fields JSON.
const TEXTS: [&str; 9] =
    ["time", "service", "stage", "field", "reason", "topic", "keyType", "valueType", "form"];

impl Letter {
    pub fn to_headers(&self) -> Vec<(String, String)> {
        let fields: Map<String, Value> =
            serde_json::to_value(self).and_then(serde_json::from_value).expect("a letter is plain data");
        let header = |(name, value): (String, Value)| match value {
            Value::String(text) => (format!("{PREFIX}{name}"), text),
            other => (format!("{PREFIX}{name}"), other.to_string()),
        };
        fields
            .into_iter()
            .filter(|(name, _)| !matches!(&**name, "key" | "value" | "preview"))
            .map(header)
            .collect()
    }

    /// The line that a file would hold for this record, if it is a letter of `service`.
    pub fn line_of_record(
        service: &str,
        key: Option<&[u8]>,
        value: Option<&[u8]>,
        headers: gateway_codec::message::Headers<'_>,
    ) -> Option<String> {
        let mut fields = Map::new();
        for (name, text) in headers.iter() {
            let Some(name) = str::from_utf8(name).ok().and_then(|name| name.strip_prefix(PREFIX)) else {
                continue;
            };
            let text = String::from_utf8_lossy(text.unwrap_or_default());
            let json = serde_json::from_str(&text).ok().filter(|_| !TEXTS.contains(&name));
            fields.insert(name.to_owned(), json.unwrap_or(text.into()));
        }
        for (name, bytes) in [("key", key), ("value", value)] {
            fields.insert(name.to_owned(), serde_json::json!(bytes.map(Blob::new)));
        }
        (fields.get("service")? == service).then(|| format!("{}\n", Value::Object(fields)))
    }
}
