//! Checks client properties, and translates Java's.

use std::collections::BTreeMap;

use gateway_codec::template::{Part, Template};
use gateway_manifest::Setting;
use gateway_manifest::java_properties::{JAAS, Login, PASSWORD, USERNAME, translate};

use crate::diagnostics::{Diagnostic, looks_secret};
use crate::document::{Content, Node, repeated_key};
use crate::files::{Span, Spanned};
use crate::kafka::{self, Property, Scope, Values, refusals};
use crate::lower::settings::{check_url, has_lookup};
use crate::lower::{Context, Outcome};
use crate::syntax::{CommaList, FromNode};

/// Properties under their proper names, each with the place that sets it.
#[derive(Debug, Clone, Default)]
pub struct Properties(BTreeMap<&'static str, Spanned<Setting>>);

impl Properties {
    pub fn over(self, mut base: Self) -> Self {
        base.0.retain(|name, _| !self.names().any(|own| kafka::are_rivals(own, name)));
        base.0.extend(self.0);
        base
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }

    pub fn place(&self, name: &str) -> Option<Span> {
        self.0.get(name).map(|given| given.span)
    }

    /// In lower case.
    pub fn literal(&self, name: &str) -> Option<Spanned<String>> {
        let given = self.0.get(name)?;
        Some(given.span.wrap(given.value.0.as_literal()?.to_lowercase()))
    }

    pub fn settings(&self, is_wanted: impl Fn(Scope) -> bool) -> BTreeMap<String, Setting> {
        (self.0.iter().filter(|(name, _)| kafka::property(name).is_some_and(|known| is_wanted(known.scope))))
            .map(|(name, given)| ((*name).to_owned(), given.value.clone()))
            .collect()
    }

    /// Sets a property that has not been set, because of what is written at `cause`.
    pub fn imply(&mut self, name: &'static str, value: &str, cause: Span) {
        self.0.entry(name).or_insert_with(|| cause.wrap(Setting::literal(value)));
    }

    pub fn insert(&mut self, name: &'static str, value: Spanned<Setting>) -> Outcome<()> {
        match self.0.iter().find(|(known, _)| **known == name || kafka::are_rivals(known, name)) {
            Some((known, first)) if *known == name => {
                Err(repeated_key(&value.span.wrap(name.to_owned()), first.span))
            }
            Some((rival, first)) => {
                Err(Diagnostic::error(format!("`{name}` and `{rival}` give the same thing"))
                    .label(value.span, "")
                    .label(first.span, "")
                    .help("keep one of them"))
            }
            None => {
                self.0.insert(name, value);
                Ok(())
            }
        }
    }
}

impl Context {
    /// One entry of `configuration`.
    pub(super) fn configure_kafka(
        &mut self,
        scope: &str,
        name: &Spanned<String>,
        node: &Node,
        properties: &mut Properties,
    ) -> Option<()> {
        let text = match node.content {
            // Java's files leave this value out to turn the check off.
            Content::Null if name.value == "ssl.endpoint.identification.algorithm" => String::new(),
            _ => CommaList::from_node(node, &mut self.diagnostics)?.0,
        };
        self.add_kafka_property(scope, name, &node.span.wrap(text), properties)
    }

    /// A property that another key stands for.
    pub(super) fn set_kafka_property(
        &mut self,
        scope: &str,
        name: &str,
        text: &Spanned<String>,
        properties: &mut Properties,
    ) -> Option<()> {
        self.add_kafka_property(scope, &text.span.wrap(name.to_owned()), text, properties)
    }

    fn add_kafka_property(
        &mut self,
        scope: &str,
        name: &Spanned<String>,
        text: &Spanned<String>,
        properties: &mut Properties,
    ) -> Option<()> {
        let property = self.diagnostics.keep(known_property(name))?;
        if property.name == JAAS && !is_one_lookup(text) {
            return self.add_login(scope, name.span, text, properties);
        }
        let (property, value) = self.kafka_value(scope, property, text)?;
        match property.scope {
            Scope::Ignored => Some(()),
            _ => self.diagnostics.keep(properties.insert(property.name, name.span.wrap(value))),
        }
    }

    /// Look-ups are left for start-up, after the quotes are gone, so their text needs no escapes.
    fn add_login(
        &mut self,
        scope: &str,
        key: Span,
        text: &Spanned<String>,
        properties: &mut Properties,
    ) -> Option<()> {
        let login =
            Login::from_jaas(text).map_err(|reason| cannot_take(JAAS).secret_label(text.span).help(reason));
        let login = self.diagnostics.keep(login)?;
        let username = self.embedded_setting(scope, USERNAME, &text.span.wrap(login.username))?;
        let password = self.embedded_setting(scope, PASSWORD, &text.span.wrap(login.password))?;
        self.diagnostics.keep(properties.insert(USERNAME, key.wrap(username)))?;
        self.diagnostics.keep(properties.insert(PASSWORD, key.wrap(password)))
    }

    /// A value inside text that was written for Java, where `$ecret` is a password and no variable.
    pub(super) fn embedded_setting(
        &mut self,
        scope: &str,
        key: &str,
        text: &Spanned<String>,
    ) -> Option<Setting> {
        if has_lookup(text) {
            return self.guarded_setting(scope, key, text);
        }
        Some(Setting(self.without_secret(scope, key, text.span.wrap(Template::text(&text.value)))))
    }

    fn kafka_value(
        &mut self,
        scope: &str,
        property: &'static Property,
        text: &Spanned<String>,
    ) -> Option<(&'static Property, Setting)> {
        let value = self.guarded_setting(scope, property.name, text)?;
        if property.name == kafka::REGISTRY_URL {
            self.diagnostics.keep(check_url(&value, text.span, ["http", "https"]))?;
        }
        let Some(literal) = value.0.as_literal().filter(|_| !looks_secret(property.name)) else {
            return Some((property, value));
        };
        let translated = match refusals::of_value(property.name, &literal) {
            Some(way_on) => Err(way_on),
            None => translate(property.name, &literal),
        };
        let refusal = |way_on| cannot_take(property.name).label(text.span, "").help(way_on);
        let (name, literal) = self.diagnostics.keep(translated.map_err(refusal))?;
        let property = kafka::property(name).unwrap_or(property);
        if let Some(key) = refusals::instead_of_serializer(name, &literal) {
            let warning = Diagnostic::warning(format!("`{name}` has no effect")).label(text.span, "");
            self.diagnostics.push(warning.help(format!("write `{key}` in the source or sink instead")));
        }
        match &property.values {
            Values::Range(range) => {
                Some((property, self.number_setting(&text.span.wrap(literal), range.clone())?))
            }
            Values::OneOf(words) if !words.iter().any(|known| known.eq_ignore_ascii_case(&literal)) => {
                self.refuse(Diagnostic::unknown("value", &literal, text.span, words))
            }
            _ if name == kafka::BOOTSTRAP_SERVERS && literal.trim().is_empty() => {
                self.refuse(Diagnostic::error("expected at least one `host:port`").label(text.span, ""))
            }
            _ => Some((property, Setting::literal(literal))),
        }
    }
}

fn is_one_lookup(text: &str) -> bool {
    Template::parse_setting(text).is_ok_and(|template| matches!(template.parts[..], [Part::Lookup(_)]))
}

fn cannot_take(name: &str) -> Diagnostic {
    Diagnostic::error(format!("the Kafka property `{name}` cannot take this value"))
}

fn known_property(name: &Spanned<String>) -> Outcome<&'static Property> {
    kafka::property(name).ok_or_else(|| match refusals::of_property(name) {
        Some(way_on) => Diagnostic::error(format!("the Kafka property `{}` cannot be honoured", name.value))
            .label(name.span, "")
            .help(way_on),
        None => Diagnostic::unknown("Kafka property", name, name.span, &kafka::property_names()),
    })
}
