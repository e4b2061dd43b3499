//! Reads the clusters in X4's `apachekafka-config.xml`.

use std::collections::BTreeMap;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::diagnostics::Diagnostic;
use crate::document::repeated_key;
use crate::files::{FileId, Span, Spanned};
use crate::syntax::missing;

const ROOT: &str = "ApacheKafkaConfiguration";
const OWN_PROPERTIES: [&str; 2] = ["publisherProperties", "subscriberProperties"];

#[derive(Debug)]
pub struct Cluster {
    pub id: Spanned<String>,
    pub server: Spanned<String>,
    pub clients: Vec<Client>,
    /// What its `SslConfiguration` sets, under the names of Java's properties.
    pub stores: Option<Vec<(&'static str, Spanned<String>)>>,
}

#[derive(Debug)]
pub struct Client {
    pub id: Spanned<String>,
    /// Where it has properties of its own, whose syntax X4 does not document.
    pub unread: Option<Span>,
}

struct Element {
    name: Spanned<String>,
    attributes: BTreeMap<String, Spanned<String>>,
}

impl Element {
    fn required(&mut self, name: &str) -> Result<Spanned<String>, Diagnostic> {
        self.attributes.remove(name).ok_or_else(|| missing(name, self.name.span))
    }

    fn store_properties(mut self) -> impl Iterator<Item = (&'static str, Spanned<String>)> {
        let names: &[_] = match self.name.as_str() {
            "KeyStore" => &[("path", "ssl.keystore.location"), ("password", "ssl.keystore.password")],
            "TrustStore" => &[("path", "ssl.truststore.location"), ("password", "ssl.truststore.password")],
            _ => &[("privateKeyPassword", "ssl.key.password")],
        };
        names
            .iter()
            .filter_map(move |(attribute, property)| Some((*property, self.attributes.remove(*attribute)?)))
    }
}

pub fn clusters(file: FileId, text: &str) -> Result<Vec<Cluster>, Diagnostic> {
    let mut elements = elements(file, text)?.into_iter();
    let root = elements.next().map_or(Span::at_byte(file, text, 0).wrap(String::new()), |root| root.name);
    if root.value != ROOT {
        return Err(Diagnostic::error(format!("expected the element `{ROOT}`")).label(root.span, ""));
    }
    let mut clusters: Vec<Cluster> = Vec::new();
    for mut element in elements {
        match (element.name.as_str(), clusters.last_mut()) {
            ("Cluster", _) => {
                let (id, server) = (element.required("id")?, element.required("server")?);
                if let Some(first) = clusters.iter().find(|known| known.id.value == id.value) {
                    return Err(repeated_key(&id, first.id.span));
                }
                clusters.push(Cluster { id, server, clients: Vec::new(), stores: None });
            }
            ("Client", Some(cluster)) => {
                let unread = OWN_PROPERTIES.iter().find_map(|name| Some(element.attributes.get(*name)?.span));
                cluster.clients.push(Client { id: element.required("id")?, unread });
            }
            (name, Some(Cluster { clients, .. }))
                if OWN_PROPERTIES.iter().any(|own| own.eq_ignore_ascii_case(name)) =>
            {
                if let Some(client) = clients.last_mut() {
                    client.unread = Some(element.name.span);
                }
            }
            ("SslConfiguration" | "KeyStore" | "TrustStore", Some(cluster)) => {
                let properties = element.store_properties().filter(|(_, value)| !value.is_empty());
                cluster.stores.get_or_insert_default().extend(properties);
            }
            _ => {}
        }
    }
    match clusters.is_empty() {
        true => Err(missing("Cluster", root.span)),
        false => Ok(clusters),
    }
}

/// In document order.
fn elements(file: FileId, text: &str) -> Result<Vec<Element>, Diagnostic> {
    // The parser's own reasons quote the text, which holds passwords.
    let malformed = |byte: u64| {
        Diagnostic::error("this is not well-formed XML").label(Span::at_byte(file, text, byte as usize), "")
    };
    let mut reader = Reader::from_str(text);
    let (mut elements, mut depth) = (Vec::new(), 0_usize);
    loop {
        let start = reader.buffer_position();
        let event = reader.read_event().map_err(|_| malformed(reader.error_position()))?;
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                depth += usize::from(matches!(event, Event::Start(_)));
                elements.push(element(file, text, tag).ok_or_else(|| malformed(start))?);
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth > 0 => return Err(malformed(start)),
            Event::Eof => return Ok(elements),
            _ => {}
        }
    }
}

fn element(file: FileId, text: &str, tag: &BytesStart<'_>) -> Option<Element> {
    let name = tag.local_name().into_inner();
    let mut attributes = BTreeMap::new();
    for attribute in tag.attributes() {
        let attribute = attribute.ok()?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned();
        attributes
            .insert(attribute.key.0.to_owned(), Span::of_slice(file, text, &attribute.value)?.wrap(value));
    }
    Some(Element { name: Span::of_slice(file, text, name)?.wrap(name.to_owned()), attributes })
}
