//! Lowers Kafka connections.

use std::collections::BTreeMap;

use gateway_manifest::{KafkaConnection, Registry, Setting};

use super::connections::{Connections, missing_setting};
use super::settings::check_url;
use super::{Context, Outcome};
use crate::diagnostics::{Diagnostic, list};
use crate::document::repeated_key;
use crate::files::{Span, Spanned};
use crate::kafka::{self, Property, Scope, Values};
use crate::syntax::{Key, kafka_connection as connections};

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
                properties: all
                    .iter()
                    .filter(|(_, given)| given.scope == Scope::Registry)
                    .map(|(name, given)| ((*name).to_owned(), given.value.clone()))
                    .collect(),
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

    /// The connection of the source or sink at `end`, for a client of that scope.
    pub(super) fn kafka_connection(
        &mut self,
        scope: &str,
        (client, end): (Scope, Span),
        own: &connections::KafkaConnection,
        shared_config_name: &Key<String>,
        connections: &Connections,
    ) -> Option<KafkaConnection> {
        let base = self.pick_connection(connections, &connections.kafka, shared_config_name).cloned();
        let (own, base) = self.kafka_layer(scope, own).zip(base)?;
        self.diagnostics.keep(own.over(base, client, end))
    }
}
