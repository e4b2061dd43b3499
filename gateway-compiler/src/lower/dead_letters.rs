//! Lowers `deadLetterTopic`.

use gateway_codec::template::check_kafka_topic;
use gateway_manifest::{DeadLetterTopic, KafkaConnection, Sink, Source};

use super::Context;
use super::connections::Connections;
use super::kafka_source::reads_topic;
use crate::diagnostics::Diagnostic;
use crate::files::Spanned;
use crate::kafka::Scope;
use crate::syntax::Key;

impl Context {
    /// It is on the sink's cluster, or else the source's, or else the default one.
    pub(super) fn dead_letter_topic(
        &mut self,
        service: &str,
        given: &Spanned<String>,
        ends: (&Source, &Sink),
        connections: &Connections,
    ) -> Option<DeadLetterTopic> {
        let name = self.setting(given)?;
        if let Some(literal) = name.0.as_literal() {
            if let Err(error) = check_kafka_topic(literal.as_bytes()) {
                return self.refuse(Diagnostic::error(error.to_string()).label(given.span, ""));
            }
            if matches!(ends.0, Source::Kafka(source) if reads_topic(source, &literal)) {
                let error = Diagnostic::error("this service would read its own dead letters: that is a loop");
                return self.refuse(error.label(given.span, ""));
            }
        }
        let connection = match ends {
            (_, Sink::Kafka(sink)) => sink.connection.clone(),
            (Source::Kafka(source), _) => source.connection.clone(),
            _ => {
                let client = (Scope::Producer, given.span);
                self.kafka_connection(service, client, &Default::default(), &Key::Absent, connections)?
            }
        };
        let connection = KafkaConnection { registry: None, ..connection };
        Some(DeadLetterTopic { connection, name, replay_group: format!("{}.{service}.replay", self.id) })
    }
}
