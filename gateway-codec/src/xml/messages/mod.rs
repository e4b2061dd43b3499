//! `<Messages>` documents: keys, headers and bodies, read into Kafka's form for their types.

mod content;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::tree::Tree;
use crate::json::Scratch;
use crate::message::{Headers, Message, Position};
use crate::wire::{self, Form};
use crate::{Error, Limits, Result, ValueType};
use content::{Content, Events, malformed};

#[derive(Debug, Clone, Copy)]
pub struct Types {
    pub value: ValueType,
    pub key: ValueType,
    pub needs_key: bool,
}

/// The messages of a document in which every one is valid.
#[derive(Debug)]
pub struct Document {
    types: Types,
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

#[derive(Debug)]
struct Entry {
    key: Option<Range<usize>>,
    headers: Range<usize>,
    value: Range<usize>,
}

/// Says which message of a document is at fault, counting from 1.
pub fn in_message(number: usize, error: &Error) -> Error {
    Error::new(format!("message {number}: {error}"))
}

impl Document {
    pub fn read(text: &str, types: Types, limits: Limits) -> Result<Self> {
        let mut reader = Reader {
            events: Events::new(text, limits),
            document: Self { types, bytes: Vec::new(), entries: Vec::new() },
            scratch: Scratch::new(limits),
            limits,
            is_in_message: false,
            around: Content::default(),
            inner: Content::default(),
        };
        let Err(error) = reader.root() else { return Ok(reader.document) };
        // The general reader has the words for bad markup, and the line.
        let error = match error == malformed() {
            true => Tree::default().read(text, limits).err().unwrap_or(error),
            false => error,
        };
        Err(if reader.is_in_message { in_message(reader.document.entries.len() + 1, &error) } else { error })
    }

    /// Each message's offset is its number, from 1.
    pub fn messages(&self) -> impl Iterator<Item = Message<'_>> {
        self.entries.iter().zip(1..).map(|(entry, number)| Message {
            key: entry.key.clone().map(|key| &self.bytes[key]),
            key_type: self.types.key,
            headers: Headers::from_packed(&self.bytes[entry.headers.clone()]),
            value: Some(&self.bytes[entry.value.clone()]),
            value_type: self.types.value,
            position: Position { offset: Some(number), ..Position::default() },
            ..Message::default()
        })
    }
}

struct Reader<'a> {
    events: Events<'a>,
    document: Document,
    scratch: Scratch,
    limits: Limits,
    is_in_message: bool,
    /// What stands directly in a `<Message>`.
    around: Content,
    /// What stands in a `<Header>` or a `<Body>`.
    inner: Content,
}

impl<'a> Reader<'a> {
    fn root(&mut self) -> Result<()> {
        self.child("Messages", "the root element must be <Messages>")?.ok_or_else(malformed)?;
        while let Some(tag) = self.child("Message", "<Messages> holds only <Message> elements")? {
            self.is_in_message = true;
            self.message(&tag)?;
            self.is_in_message = false;
        }
        self.child("", "a document has one root element").map(drop)
    }

    /// The next element, which must have this name, or `None` at the end of its parent.
    fn child(&mut self, name: &str, rule: &'static str) -> Result<Option<BytesStart<'a>>> {
        loop {
            match self.events.next()? {
                Event::Start(tag) if tag.local_name().into_inner() == name => return Ok(Some(tag)),
                Event::End(_) | Event::Eof => return Ok(None),
                Event::Text(text) if text.trim_ascii().is_empty() => {}
                Event::PI(_) => {}
                _ => return Err(Error::new(rule)),
            }
        }
    }

    fn message(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        let Types { value: value_type, key: key_type, needs_key } = self.document.types;
        let key = match key_of(tag)? {
            Some(key) => Some(self.store(key_type, &key).map_err(|error| error.in_field("key"))?),
            None if needs_key => {
                return Err(Error::new(format!(
                    "it has no `key` attribute, and `keyDataType` is {key_type}"
                )));
            }
            None => None,
        };
        let headers_start = self.document.bytes.len();
        let (mut has_headers, mut body) = (false, None);
        self.around.clear();
        while let Some(part) = self.around.read(&mut self.events, &["Headers", "Body"])? {
            if part == "Headers" {
                has_headers = true;
                self.headers()?;
            } else if body.is_some() {
                return Err(Error::new("it has more than one <Body>"));
            } else {
                let mut content = std::mem::take(&mut self.inner);
                content.read_all(&mut self.events)?;
                body = Some(content);
            }
        }
        let headers = headers_start..self.document.bytes.len();
        let is_blank = self.around.text.trim_ascii().is_empty();
        if body.is_some() && !is_blank || has_headers && self.around.has_elements {
            return Err(Error::new("beside <Headers> or <Body>, all content belongs inside <Body>"));
        }
        if has_headers && is_blank {
            self.around.clear();
        }
        let content = body.unwrap_or_else(|| std::mem::take(&mut self.around));
        let value = self.store(value_type, &content.text)?;
        self.around = content;
        self.document.entries.push(Entry { key, headers, value });
        // Inherited namespaces could otherwise multiply a document's size.
        self.limits.check_size(self.document.bytes.len() / 2)
    }

    fn headers(&mut self) -> Result<()> {
        while let Some(tag) = self.child("Header", "<Headers> holds only <Header> elements")? {
            let name = key_of(&tag)?.ok_or_else(|| Error::new("a <Header> has no `key` attribute"))?;
            self.inner.read_all(&mut self.events)?;
            Headers::pack(&mut self.document.bytes, name.as_bytes(), Some(self.inner.text.as_bytes()));
            self.limits.check_size(self.document.bytes.len() / 2)?;
        }
        Ok(())
    }

    fn store(&mut self, of: ValueType, text: &str) -> Result<Range<usize>> {
        let out = &mut self.document.bytes;
        let start = out.len();
        match of {
            ValueType::String => out.extend_from_slice(text.as_bytes()),
            ValueType::Bytes | ValueType::Avro => {
                // Encoders break Base64 into lines.
                let unbroken: String = text.split_ascii_whitespace().collect();
                let decoded = STANDARD_PAD_INDIFFERENT.decode_vec(unbroken, out);
                decoded.map_err(|_| Error::new(format!("not a valid {of}: the text is not Base64")))?;
            }
            _ => wire::recode(
                of,
                Form::Text,
                Form::Kafka,
                text.trim_ascii().as_bytes(),
                out,
                &mut self.scratch,
            )
            .map_err(|error| Error::new(format!("not a valid {of}: {error}")))?,
        }
        Ok(start..out.len())
    }
}

fn key_of<'t>(tag: &'t BytesStart<'_>) -> Result<Option<Cow<'t, str>>> {
    let mut key = None;
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|_| malformed())?;
        if attribute.key.into_inner().eq_ignore_ascii_case("key") {
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|_| malformed())?;
            if key.replace(value).is_some() {
                return Err(Error::new("an element has more than one `key` attribute"));
            }
        }
    }
    Ok(key)
}
