//! Lowers Kafka connections.

mod properties;
mod x4;

use gateway_manifest::java_properties::{JAAS, MECHANISM, PASSWORD, USERNAME};
use gateway_manifest::{KafkaConnection, Registry};

use self::properties::Properties;
use self::x4::X4Layer;
use super::connections::{Connections, missing_setting};
use super::{Context, Outcome};
use crate::diagnostics::{Diagnostic, list};
use crate::files::Span;
use crate::kafka::{self, Scope};
use crate::syntax::{Key, connections as syntax};

/// What one place sets.
#[derive(Debug, Clone, Default)]
pub struct KafkaLayer {
    properties: Properties,
    x4: X4Layer,
}

impl Context {
    pub(super) fn kafka_layer(&mut self, scope: &str, given: &syntax::KafkaConnection) -> Option<KafkaLayer> {
        let mut properties = Properties::default();
        let mut is_sound = given.cluster.optional().is_some();
        for cluster in [Some(&given.own), given.cluster.value()].into_iter().flatten() {
            is_sound &=
                cluster.bootstrap_servers.optional().is_some() && cluster.configuration.optional().is_some();
            if let Some(servers) = cluster.bootstrap_servers.get() {
                let servers = servers.span.wrap(servers.0.clone());
                is_sound &= self
                    .set_kafka_property(scope, kafka::BOOTSTRAP_SERVERS, &servers, &mut properties)
                    .is_some();
            }
            for (name, node) in cluster.configuration.entries() {
                is_sound &= self.configure_kafka(scope, name, node, &mut properties).is_some();
            }
        }
        let x4 = self.x4_layer(scope, &given.x4, &mut properties)?;
        is_sound.then_some(KafkaLayer { properties, x4 })
    }

    /// The connection of the source or sink at `end`, for a client of that scope.
    pub(super) fn kafka_connection(
        &mut self,
        scope: &str,
        (client, end): (Scope, Span),
        own: &syntax::KafkaConnection,
        shared_config_name: &Key<String>,
        connections: &Connections,
    ) -> Option<KafkaConnection> {
        let base = self.pick_connection(connections, &connections.kafka, shared_config_name).cloned();
        let (own, base) = self.kafka_layer(scope, own).zip(base)?;
        let all = self.under_x4(own.x4.over(base.x4), own.properties.over(base.properties), end)?;
        self.diagnostics.keep(check_completeness(&all, end))?;
        if let Some(warning) = unused_security(&all) {
            self.diagnostics.push(warning);
        }
        let mut registry = all.settings(|scope| scope == Scope::Registry);
        Some(KafkaConnection {
            properties: all.settings(|scope| scope == Scope::Both || scope == client),
            registry: registry.remove(kafka::REGISTRY_URL).map(|url| Registry {
                url,
                user_info: registry.remove(kafka::REGISTRY_USER_INFO),
                ca: registry.remove(kafka::REGISTRY_CA),
                properties: registry,
            }),
        })
    }
}

fn check_completeness(all: &Properties, end: Span) -> Outcome<()> {
    if all.place(kafka::BOOTSTRAP_SERVERS).is_none() {
        let error = missing_setting("kafka", "bootstrapServers", end);
        return Err(match all.names().next() {
            None => error,
            Some(_) => error.note(format!("it has only {}", list(all.names(), "and"))),
        });
    }
    let Some(protocol) = all.literal(kafka::PROTOCOL).filter(|protocol| protocol.starts_with("sasl")) else {
        return Ok(());
    };
    let needed: &[_] =
        if all.place(JAAS).is_some() { &[MECHANISM] } else { &[MECHANISM, USERNAME, PASSWORD] };
    match needed.iter().find(|name| all.place(name).is_none()) {
        Some(name) => Err(Diagnostic::error(format!("a SASL login needs `{name}`"))
            .label(protocol.span, "this asks for SASL")
            .help("set `username` and `password`, or `sasl.mechanism` and `sasl.jaas.config` under `configuration`")),
        None => Ok(()),
    }
}

/// As in Java, only the protocol turns TLS or SASL on, which is easy to forget.
fn unused_security(all: &Properties) -> Option<Diagnostic> {
    let protocol = match all.place(kafka::PROTOCOL) {
        Some(_) => all.literal(kafka::PROTOCOL)?.value,
        None => "plaintext".to_owned(),
    };
    let is_unused = |name: &&str| match *name {
        JAAS | USERNAME => !protocol.starts_with("sasl"),
        _ => name.starts_with("ssl.") && name.ends_with(".location") && !protocol.ends_with("ssl"),
    };
    let name = all.names().find(is_unused)?;
    let title = format!("`{name}` has no effect, since `security.protocol` is {}", protocol.to_uppercase());
    Some(
        Diagnostic::warning(title)
            .label(all.place(name)?, "")
            .help("set it to `SSL`, or `SASL_SSL` for a login"),
    )
}
