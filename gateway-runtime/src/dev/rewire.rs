//! Points every connection at the embedded servers, and fills in every look-up.

use gateway_codec::template::Template;
use gateway_manifest::{
    DiffusionConnection, KafkaConnection, Manifest, Registry, Service, Setting, Sink, Source, StartFrom,
};

use super::servers::Servers;
use crate::settings::stand_in;

const EVERY_TOPIC: &str = "*.*";
/// The properties that shape what arrives, rather than how a broker is reached.
const KEPT_PROPERTIES: [&str; 3] = ["compression.type", "message.max.bytes", "partitioner"];

/// No variable or file is read: it may hold a secret, or lead to a real server.
pub fn to_embedded(mut manifest: Manifest, servers: &Servers) -> anyhow::Result<Vec<Service>> {
    let addresses = servers.addresses();
    let address = |name| {
        let found = addresses.iter().find(|(known, _)| *known == name);
        Setting::literal(found.map_or("", |(_, address)| *address))
    };
    let embed_kafka = |connection: &mut KafkaConnection| {
        let mut properties = std::mem::take(&mut connection.properties);
        properties.retain(|name, value| KEPT_PROPERTIES.contains(&name.as_str()) && is_literal(&value.0));
        properties.insert("bootstrap.servers".into(), address("kafka"));
        *connection = KafkaConnection::default();
        connection.properties = properties;
        connection.registry = Some(Registry { url: address("registry"), ..Registry::default() });
    };
    for service in &mut manifest.services {
        (service.starts_paused, service.dead_letter_topic) = (false, None);
        match &mut service.source {
            Source::Diffusion(source) => {
                source.connection = DiffusionConnection {
                    url: address("diffusion"),
                    principal: None,
                    password: None,
                    reconnect_interval_ms: None,
                    maximum_message_size: None,
                    ca: None,
                    session_properties: Default::default(),
                };
                // The samples are the demand.
                source.trigger = None;
                let selector = source.selector.take().filter(|selector| is_literal(&selector.0));
                source.selector = selector.or_else(|| Some(Setting::literal(EVERY_TOPIC)));
            }
            Source::Kafka(source) => {
                embed_kafka(&mut source.connection);
                // Samples are there before the service starts, and no service takes another's.
                source.start_from = StartFrom::Earliest;
                source.consumer_group = Setting::literal(&service.name);
                if !source.topics.iter().all(|topic| is_literal(&topic.0)) {
                    source.topics.clear();
                }
            }
            Source::File(_) | Source::Http(_) | Source::Stdin => {}
        }
        match &mut service.sink {
            Sink::Kafka(sink) => embed_kafka(&mut sink.connection),
            Sink::Diffusion(_) | Sink::File(_) | Sink::Http(_) | Sink::Stdout => {}
        }
    }
    Ok(manifest.resolve(&|lookup| Ok(stand_in(lookup, &Default::default())))?.services)
}

fn is_literal(template: &Template) -> bool {
    template.as_literal().is_some()
}
