//! A document's elements and attributes in one flat list, which is used again for the next.

use std::ops::Range;

use quick_xml::errors::{Error as XmlError, IllFormedError};
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{XmlVersion, escape};

use crate::block::Run;
use crate::{Error, Limits, Result};

#[derive(Debug, Default)]
pub struct Tree {
    /// In document order; an element's attributes come before its children.
    nodes: Vec<Node>,
    strings: String,
    /// The open elements, each with the place in `open_texts` where its text starts.
    open: Vec<(usize, usize)>,
    open_texts: String,
}

#[derive(Debug, Clone)]
pub struct Node {
    name: Range<u32>,
    text: Range<u32>,
    /// The index after its last descendant.
    end: u32,
    /// Equal for equal names, and seldom otherwise.
    pub fingerprint: u32,
    pub is_attribute: bool,
    pub is_nil: bool,
}

pub const ROOT: usize = 0;

impl Tree {
    pub fn node(&self, index: usize) -> &Node {
        &self.nodes[index]
    }

    /// Without any namespace prefix, since two prefixes may mean one namespace.
    pub fn name(&self, index: usize) -> &str {
        self.string(&self.nodes[index].name)
    }

    pub fn text(&self, index: usize) -> &str {
        self.string(&self.nodes[index].text)
    }

    pub fn name_run(&self, index: usize) -> Run<'_> {
        self.run(&self.nodes[index].name)
    }

    pub fn text_run(&self, index: usize) -> Run<'_> {
        self.run(&self.nodes[index].text)
    }

    /// Whether they are attributes of one name, or elements of one name.
    pub fn are_alike(&self, a: usize, b: usize) -> bool {
        let traits = |index: usize| (self.nodes[index].fingerprint, self.nodes[index].is_attribute);
        traits(a) == traits(b) && self.name(a) == self.name(b)
    }

    /// Attributes first.
    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> + Clone {
        let end = self.nodes[parent].end as usize;
        let within = move |index: usize| (index < end).then_some(index);
        std::iter::successors(within(parent + 1), move |child| within(self.nodes[*child].end as usize))
    }

    fn string(&self, range: &Range<u32>) -> &str {
        &self.strings[range.start as usize..range.end as usize]
    }

    fn run(&self, range: &Range<u32>) -> Run<'_> {
        Run::new(&self.strings.as_bytes()[range.start as usize..], range.len()).expect("it was appended")
    }

    pub fn read(&mut self, document: &str, limits: Limits) -> Result<()> {
        limits.check_size(document.len())?;
        self.nodes.clear();
        self.strings.clear();
        self.open.clear();
        self.open_texts.clear();
        let mut reader = quick_xml::Reader::from_str(document);
        let has_returns = memchr::memchr(b'\r', document.as_bytes()).is_some();
        loop {
            let start = reader.buffer_position();
            let outcome = match reader.read_event() {
                Ok(Event::Eof) => break,
                Ok(Event::Start(_) | Event::Empty(_)) if self.open.len() >= limits.max_depth => {
                    return Err(limits.too_deep());
                }
                Ok(Event::Text(text)) if !has_returns => self.add_text(&text),
                Ok(event) => self.add(&event),
                Err(error) => Err(describe(&error)),
            };
            outcome.map_err(|reason| {
                let line = 1 + memchr::memchr_iter(
                    b'\n',
                    &document.as_bytes()[..document.len().min(start as usize)],
                )
                .count();
                Error::new(format!("not well-formed XML, at line {line}: {reason}"))
            })?;
        }
        match (self.nodes.is_empty(), self.open.last()) {
            (true, _) => Err(Error::new("not well-formed XML: there is no element")),
            (_, Some((open, _))) => {
                Err(Error::new("not well-formed XML: the element is never closed").in_field(self.name(*open)))
            }
            _ => Ok(()),
        }
    }

    fn add(&mut self, event: &Event<'_>) -> Result<(), &'static str> {
        match event {
            Event::Start(tag) => self.open_element(tag),
            Event::Empty(tag) => self.open_element(tag).map(|()| self.close_element()),
            Event::End(_) => {
                self.close_element();
                Ok(())
            }
            Event::Text(text) => self.add_text(&text.xml10_content()),
            Event::CData(text) => self.add_text(&text.xml10_content()),
            Event::GeneralRef(reference) => self.add_reference(reference),
            Event::DocType(declaration)
                if declaration.contains("<!ENTITY") || declaration.contains("<!ATTLIST") =>
            {
                Err("a DOCTYPE that defines entities or attributes is refused")
            }
            Event::DocType(_) | Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::Eof => Ok(()),
        }
    }

    fn open_element(&mut self, tag: &BytesStart<'_>) -> Result<(), &'static str> {
        if self.open.is_empty() && !self.nodes.is_empty() {
            return Err("a document has one root element");
        }
        let name = tag.name().into_inner();
        let local_name = &name[name.bytes().position(|byte| byte == b':').map_or(0, |colon| colon + 1)..];
        let element = self.push(local_name, "", false)?;
        self.open.push((element, self.open_texts.len()));
        if tag.attributes_raw().is_empty() {
            return Ok(());
        }
        // The library's own check for repeats is quadratic; they are found when keys are written.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|_| "an attribute is malformed")?;
            let value =
                attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| describe(&error))?;
            match attribute.key.into_inner().split_once(':').unwrap_or(("", attribute.key.into_inner())) {
                ("", "xmlns") | ("xmlns", _) | ("xsi", "schemaLocation" | "noNamespaceSchemaLocation") => {}
                ("xsi" | "i", "nil") => self.nodes[element].is_nil = matches!(value.trim(), "true" | "1"),
                (_, name) => drop(self.push(name, &value, true)?),
            }
        }
        Ok(())
    }

    fn push(&mut self, name: &str, text: &str, is_attribute: bool) -> Result<usize, &'static str> {
        if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Err("a name must start with a letter; `<` in text is written `&lt;`");
        }
        let fingerprint = name.bytes().fold(0_u32, |sum, byte| sum.rotate_left(7) ^ u32::from(byte));
        let (name, text) = (append(&mut self.strings, name), append(&mut self.strings, text));
        self.nodes.push(Node {
            name,
            text,
            end: self.nodes.len() as u32 + 1,
            fingerprint,
            is_attribute,
            is_nil: false,
        });
        Ok(self.nodes.len() - 1)
    }

    fn close_element(&mut self) {
        let Some((element, text_start)) = self.open.pop() else { return };
        self.nodes[element].end = self.nodes.len() as u32;
        self.nodes[element].text = append(&mut self.strings, &self.open_texts[text_start..]);
        self.open_texts.truncate(text_start);
    }

    fn add_text(&mut self, text: &str) -> Result<(), &'static str> {
        if self.open.is_empty() && !text.trim_ascii().is_empty() {
            return Err("text stands outside the root element");
        }
        self.open_texts.push_str(text);
        Ok(())
    }

    fn add_reference(&mut self, reference: &BytesRef<'_>) -> Result<(), &'static str> {
        match reference.resolve_char_ref().map_err(|error| describe(&error))? {
            Some(character) => self.add_text(character.encode_utf8(&mut [0; 4])),
            None => self.add_text(escape::resolve_xml_entity(reference).ok_or(UNKNOWN_ENTITY)?),
        }
    }
}

const UNKNOWN_ENTITY: &str = "only XML's five entities and character references are known";

fn append(strings: &mut String, text: &str) -> Range<u32> {
    let start = strings.len() as u32;
    strings.push_str(text);
    start..strings.len() as u32
}

/// The library's own texts quote the document.
fn describe(error: &XmlError) -> &'static str {
    match error {
        XmlError::IllFormed(IllFormedError::MismatchedEndTag { .. } | IllFormedError::UnmatchedEndTag(_)) => {
            "an end tag does not match the open element"
        }
        XmlError::IllFormed(IllFormedError::UnclosedReference) => "`&` in text is written `&amp;`",
        XmlError::Escape(_) => UNKNOWN_ENTITY,
        XmlError::Syntax(_) => "a tag, comment or CDATA section is not closed",
        _ => "the markup is malformed",
    }
}
