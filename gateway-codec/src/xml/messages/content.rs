//! What stands inside an element: its text with references resolved, and its children as XML.

use std::collections::{BTreeMap, HashMap};

use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{XmlVersion, escape};

use crate::xml::tree::Tree;
use crate::{Error, Limits, Result};

pub fn malformed() -> Error {
    Error::new("not well-formed XML")
}

/// A document's events without its comments and prolog. An empty element starts and ends.
pub struct Events<'a> {
    document: &'a str,
    reader: quick_xml::Reader<&'a [u8]>,
    limits: Limits,
    /// The last event as it is written. The end of an empty element is nothing.
    source: &'a str,
    /// For each open element, the namespace prefixes that it declares.
    open: Vec<Vec<String>>,
    /// For each prefix in scope, its declarations, each with its element's depth.
    namespaces: HashMap<String, Vec<(usize, String)>>,
    has_doctype: bool,
}

impl<'a> Events<'a> {
    pub fn new(document: &'a str, limits: Limits) -> Self {
        let document = document.trim_start_matches('\u{feff}');
        let mut reader = quick_xml::Reader::from_str(document);
        reader.config_mut().expand_empty_elements = true;
        let (open, namespaces) = Default::default();
        Self { document, reader, limits, source: "", open, namespaces, has_doctype: false }
    }

    pub fn next(&mut self) -> Result<Event<'a>> {
        loop {
            let start = self.reader.buffer_position() as usize;
            let event = self.reader.read_event().map_err(|_| malformed())?;
            self.source =
                self.document.get(start..self.reader.buffer_position() as usize).unwrap_or_default();
            match &event {
                Event::Comment(_) | Event::Decl(_) => continue,
                Event::DocType(_) if self.has_doctype || !self.open.is_empty() => return Err(malformed()),
                Event::DocType(_) => {
                    // The general reader knows which ones are harmless.
                    Tree::default().read(self.document, self.limits)?;
                    self.has_doctype = true;
                    continue;
                }
                Event::Start(tag) => self.enter(tag)?,
                Event::End(_) => {
                    for prefix in self.open.pop().unwrap_or_default() {
                        self.namespaces.get_mut(&prefix).and_then(Vec::pop);
                    }
                }
                Event::Eof if !self.open.is_empty() => return Err(malformed()),
                _ => {}
            }
            return Ok(event);
        }
    }

    fn enter(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        if self.open.len() >= self.limits.max_depth {
            return Err(self.limits.too_deep());
        }
        if !tag.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            return Err(malformed());
        }
        let mut declared = Vec::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|_| malformed())?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|_| malformed())?;
            if let Some(prefix) = attribute.key.into_inner().strip_prefix("xmlns:") {
                let declaration = format!(" xmlns:{prefix}=\"{}\"", escape::escape(&*value));
                self.namespaces.entry(prefix.to_owned()).or_default().push((self.open.len(), declaration));
                declared.push(prefix.to_owned());
            }
        }
        self.open.push(declared);
        Ok(())
    }

    /// Adds the declarations that `tag` needs from elements above `depth`.
    fn inherit(&self, tag: &BytesStart<'_>, depth: usize, needed: &mut BTreeMap<String, String>) {
        if self.namespaces.is_empty() {
            return;
        }
        let mut attributes = tag.attributes();
        let names = attributes.with_checks(false).flatten().map(|attribute| attribute.key);
        for (prefix, _) in names.chain([tag.name()]).filter_map(|name| name.into_inner().split_once(':')) {
            let nearest = self.namespaces.get(prefix).and_then(|declarations| declarations.last());
            if let Some((_, declaration)) =
                nearest.filter(|(at, _)| *at < depth && !needed.contains_key(prefix))
            {
                needed.insert(prefix.to_owned(), declaration.clone());
            }
        }
    }
}

#[derive(Default)]
pub struct Content {
    pub text: String,
    pub has_elements: bool,
}

impl Content {
    pub fn clear(&mut self) {
        self.text.clear();
        self.has_elements = false;
    }

    /// Replaces this with the rest of the open element.
    pub fn read_all(&mut self, events: &mut Events<'_>) -> Result<()> {
        self.clear();
        self.read(events, &[]).map(drop)
    }

    /// Reads on to the end of the open element, or into a child named in `stops`, whose name it gives.
    pub fn read(&mut self, events: &mut Events<'_>, stops: &[&'static str]) -> Result<Option<&'static str>> {
        loop {
            match events.next()? {
                Event::Start(tag) => match stops.iter().find(|stop| **stop == tag.name().into_inner()) {
                    Some(stop) => return Ok(Some(stop)),
                    None => self.copy_element(&tag, events)?,
                },
                Event::Text(text) => self.text.push_str(&text.xml10_content()),
                Event::CData(text) => self.text.push_str(&text.xml10_content()),
                Event::GeneralRef(reference) => self.text.push(resolve(&reference)?),
                Event::End(_) | Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }

    /// Copies the element that has just started, so that it can stand alone.
    fn copy_element(&mut self, tag: &BytesStart<'_>, events: &mut Events<'_>) -> Result<()> {
        self.has_elements = true;
        let depth = events.open.len() - 1;
        let after_name = self.text.len() + "<".len() + tag.name().into_inner().len();
        let mut inherited = BTreeMap::new();
        events.inherit(tag, depth, &mut inherited);
        self.push_markup(events.source);
        while events.open.len() > depth {
            match events.next()? {
                Event::Start(tag) => events.inherit(&tag, depth, &mut inherited),
                Event::GeneralRef(reference) => drop(resolve(&reference)?),
                _ => {}
            }
            self.push_markup(events.source);
        }
        self.text.insert_str(after_name, &inherited.into_values().collect::<String>());
        events.limits.check_size(self.text.len())
    }

    /// XML reads every kind of line end as a line feed.
    fn push_markup(&mut self, source: &str) {
        match source.contains('\r') {
            true => self.text.push_str(&source.replace("\r\n", "\n").replace('\r', "\n")),
            false => self.text.push_str(source),
        }
    }
}

fn resolve(reference: &BytesRef<'_>) -> Result<char> {
    let numbered = reference.resolve_char_ref().map_err(|_| malformed())?;
    numbered.or_else(|| escape::resolve_xml_entity(reference)?.chars().next()).ok_or_else(malformed)
}
