//! Lowers Kafka sinks.

use gateway_codec::ValueType;
use gateway_codec::template::{Part, Template, check_kafka_topic};
use gateway_codec::wire::{self, Form};
use gateway_manifest::{KafkaSink, Sink};

use super::connections::Connections;
use super::templates::Templates;
use super::{Context, optional};
use crate::diagnostics::Diagnostic;
use crate::files::{Span, Spanned};
use crate::kafka::Scope;
use crate::plan::SinkEnd;
use crate::syntax::ends;

impl Context {
    pub(super) fn kafka_sink(
        &mut self,
        scope: &str,
        span: Span,
        given: &ends::KafkaSink,
        connections: &Connections,
        templates: &mut Templates,
    ) -> SinkEnd {
        let connection = self.kafka_connection(
            scope,
            (Scope::Producer, span),
            &given.connection,
            &given.shared_config_name,
            connections,
        );
        let lacks_registry = connection.as_ref().is_some_and(|connection| connection.registry.is_none());
        let topic = optional(&given.topic, |text| self.kafka_topic(text, templates))
            .and_then(|topic| topic.or_else(|| self.default_topic(span, templates)));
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
            lacks_registry,
            ..SinkEnd::new(span, Form::Kafka, given.value_type.clone(), manifest().map(Sink::Kafka))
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
