//! The name of the session lock that a service's replicas compete for.

use gateway_manifest::{DiffusionSource, Service, Setting, Sink};

/// It covers what is read and where it goes, so that staging never stands by for production.
pub fn lock_name(plan: &Service, source: &DiffusionSource) -> String {
    let server = match &plan.sink {
        Sink::Diffusion(sink) => Some(&sink.connection.url),
        Sink::Kafka(sink) => sink.connection.properties.get("bootstrap.servers"),
        Sink::File(_) | Sink::Http(_) | Sink::Stdout => None,
    };
    let destination = plan.sink.destination().map(|(template, _)| template.to_string());
    let work =
        [Some(source.selector_text()), server.map(Setting::text), destination].map(Option::unwrap_or_default);
    format!("gatewayc/{}/{}/{:08x}", source.gateway, plan.name, crc32fast::hash(work.join("\n").as_bytes()))
}
