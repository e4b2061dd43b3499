//! Lowers Kafka connections and sinks.

use std::collections::BTreeMap;

use gateway_codec::ValueType;
use gateway_codec::template::{Part, Template, check_kafka_topic};
use gateway_codec::wire::{self, Form};
use gateway_manifest::{KafkaConnection, KafkaSink, Registry, Setting, Sink};

use super::connections::{Connections, missing_setting};
use super::settings::check_url;
use super::templates::Templates;
use super::{Context, Outcome, optional};
use crate::diagnostics::{Diagnostic, list};
use crate::document::repeated_key;
use crate::files::{Span, Spanned};
use crate::kafka::{self, Property, Scope, Values};
use crate::plan::SinkEnd;
use crate::syntax::{connections, ends, missing};

/// The properties that one place sets, under their proper names.
#[derive(Debug, Clone, Default)]
pub struct KafkaLayer(BTreeMap<&'static str, Given>);

#[derive(Debug, Clone)]
struct Given {
    key: Span,
    scope: Scope,
    value: Setting,
}

impl KafkaLayer {
    fn over(self, base: Self, client: Scope, end: Span) -> Outcome<KafkaConnection> {
        let all: BTreeMap<_, _> = base.0.into_iter().chain(self.0).collect();
        if !all.contains_key(kafka::BOOTSTRAP_SERVERS) {
            let error = missing_setting("kafka", "bootstrapServers", end);
            return Err(if all.is_empty() {
                error
            } else {
                error.note(format!("it has only {}", list(all.keys(), "and")))
            });
        }
        let value = |name| all.get(name).map(|given| given.value.clone());
        let properties = all.iter().filter(|(_, given)| given.scope == Scope::Both || given.scope == client);
        Ok(KafkaConnection {
            properties: properties.map(|(name, given)| ((*name).to_owned(), given.value.clone())).collect(),
            registry: value(kafka::REGISTRY_URL).map(|url| Registry {
                url,
                user_info: value(kafka::REGISTRY_USER_INFO),
                ca: value(kafka::REGISTRY_CA),
            }),
        })
    }
}

impl Context {
    pub(super) fn kafka_layer(
        &mut self,
        scope: &str,
        given: &connections::KafkaConnection,
    ) -> Option<KafkaLayer> {
        let mut layer = KafkaLayer::default();
        let mut is_sound = given.cluster.optional().is_some();
        for cluster in [Some(&given.own), given.cluster.value()].into_iter().flatten() {
            is_sound &=
                cluster.bootstrap_servers.optional().is_some() && cluster.configuration.optional().is_some();
            let servers = cluster.bootstrap_servers.get().map(|servers| {
                (servers.span.wrap(kafka::BOOTSTRAP_SERVERS.to_owned()), servers.span.wrap(servers.0.clone()))
            });
            for (name, value) in servers.iter().chain(cluster.configuration.entries()) {
                is_sound &= self.add_kafka_property(scope, name, value, &mut layer).is_some();
            }
        }
        is_sound.then_some(layer)
    }

    fn add_kafka_property(
        &mut self,
        scope: &str,
        name: &Spanned<String>,
        text: &Spanned<String>,
        layer: &mut KafkaLayer,
    ) -> Option<()> {
        let Some(property) = kafka::property(name) else {
            return self.refuse(Diagnostic::unknown(
                "Kafka property",
                name,
                name.span,
                &kafka::property_names(),
            ));
        };
        let value = self.kafka_value(scope, property, text)?;
        match layer.0.insert(property.name, Given { key: name.span, scope: property.scope, value }) {
            Some(first) => self.refuse(repeated_key(&name.span.wrap(property.name.to_owned()), first.key)),
            None => Some(()),
        }
    }

    fn kafka_value(&mut self, scope: &str, property: &Property, text: &Spanned<String>) -> Option<Setting> {
        match &property.values {
            Values::Range(range) => self.number_setting(text, range.clone()),
            Values::OneOf(words) => {
                let value = self.setting(text)?;
                match value.0.as_literal() {
                    Some(word) if !words.iter().any(|known| known.eq_ignore_ascii_case(&word)) => {
                        self.refuse(Diagnostic::unknown("value", &word, text.span, words))
                    }
                    _ => Some(value),
                }
            }
            Values::Any if property.name == kafka::BOOTSTRAP_SERVERS && text.trim().is_empty() => {
                self.refuse(Diagnostic::error("expected at least one `host:port`").label(text.span, ""))
            }
            Values::Any => {
                let value = self.guarded_setting(scope, property.name, text)?;
                if property.name == kafka::REGISTRY_URL {
                    self.diagnostics.keep(check_url(&value, text.span, ["http", "https"]))?;
                }
                Some(value)
            }
        }
    }

    pub(super) fn kafka_sink(
        &mut self,
        scope: &str,
        span: Span,
        given: &ends::KafkaSink,
        connections: &Connections,
        templates: &mut Templates,
    ) -> SinkEnd {
        let base = self.pick_connection(connections, &connections.kafka, &given.shared_config_name).cloned();
        let layers = self.kafka_layer(scope, &given.connection).zip(base);
        let connection =
            layers.and_then(|(own, base)| self.diagnostics.keep(own.over(base, Scope::Producer, span)));
        let lacks_registry = connection.as_ref().is_some_and(|connection| connection.registry.is_none());
        let topic =
            optional(&given.topic, |text| self.kafka_topic(text, templates)).and_then(|topic| match topic {
                None if !templates.supplies(&Part::Topic) => self.refuse(missing("topic", span)),
                topic => Some(topic.unwrap_or(Template::of(Part::Topic))),
            });
        let key_type = optional(&given.key_type, |key_type| self.key_type(key_type));
        let key = optional(&given.key, |text| self.kafka_key(text, given.key_type.get(), templates));
        let headers = optional(&given.headers, |headers| self.headers(scope, headers, templates));
        let manifest = || {
            let on_null = given.on_null.value().copied().unwrap_or_default();
            Some(KafkaSink {
                connection: connection?,
                topic: topic?,
                key: key?,
                key_type: key_type?,
                headers: headers?,
                on_null,
            })
        };
        SinkEnd {
            span,
            form: Form::Kafka,
            wanted: given.value_type.clone(),
            lacks_registry,
            manifest: manifest().map(Sink::Kafka),
        }
    }

    fn kafka_topic(&mut self, text: &Spanned<String>, templates: &mut Templates) -> Option<Template> {
        let topic = self.template(text, templates)?;
        // Each token gives at least one character, so what fails with just one fails always.
        let shortest: String = topic
            .parts
            .iter()
            .map(|part| if let Part::Text(text) = part { text.replace('/', ".") } else { "a".into() })
            .collect();
        match check_kafka_topic(shortest.as_bytes()) {
            Ok(()) => Some(topic),
            Err(error) => self.refuse(Diagnostic::error(error.to_string()).label(text.span, "")),
        }
    }

    fn key_type(&mut self, key_type: &Spanned<ValueType>) -> Option<ValueType> {
        if key_type.value != ValueType::Avro {
            return Some(key_type.value);
        }
        self.refuse(
            Diagnostic::error("a key is written from text, so it cannot be AVRO").label(key_type.span, ""),
        )
    }

    fn kafka_key(
        &mut self,
        text: &Spanned<String>,
        key_type: Option<&Spanned<ValueType>>,
        templates: &mut Templates,
    ) -> Option<Template> {
        let key = self.template(text, templates)?;
        if let Some((literal, key_type)) = key.as_literal().zip(key_type) {
            let mut scratch = gateway_codec::json::Scratch::new(Default::default());
            let written = wire::recode(
                key_type.value,
                Form::Text,
                Form::Kafka,
                literal.as_bytes(),
                &mut Vec::new(),
                &mut scratch,
            );
            if let Err(error) = written {
                let title = format!("this key is not {}: {error}", key_type.value);
                return self.refuse(
                    Diagnostic::error(title).label(text.span, "").label(key_type.span, "the key's type"),
                );
            }
        }
        Some(key)
    }
}
