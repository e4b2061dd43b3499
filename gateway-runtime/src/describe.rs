//! The `describe` command: what was compiled in, and what it needs.

use std::fmt::Write;

use gateway_manifest::{Manifest, Service};
use serde_json::{Value, json};

fn needs(service: &Service) -> Vec<String> {
    service.lookups().iter().map(ToString::to_string).collect()
}

pub fn as_text(manifest: &Manifest, version: &str) -> String {
    let mut text = format!("{version}\n");
    for service in &manifest.services {
        let state = if service.starts_paused { " (starts paused)" } else { "" };
        let _ = writeln!(text, "\n{}{state}: {}", service.name.escape_debug(), service.route());
        for need in needs(service) {
            let _ = writeln!(text, "  needs {need}");
        }
    }
    text
}

pub fn as_json(manifest: &Manifest, version: &str) -> String {
    let describe = |service: &Service| {
        json!({
            "name": service.name,
            "state": if service.starts_paused { "PAUSED" } else { "ACTIVE" },
            "from": service.source.to_string(),
            "converters": service.converters,
            "to": service.sink.to_string(),
            "types": service.arms,
            "needs": needs(service),
        })
    };
    let services: Value = manifest.services.iter().map(describe).collect();
    format!("{:#}\n", json!({ "id": manifest.id, "version": version, "services": services }))
}
