//! Picks the connection of a source or sink: the default or a shared one, then its own overrides.

use super::diffusion::DiffusionLayer;
use super::kafka_connection::KafkaLayer;
use super::{Context, vendor};
use crate::diagnostics::Diagnostic;
use crate::files::{Span, Spanned};
use crate::syntax::{Deployment, Key};

/// The connections of one connector. `None` stands for one whose mistake has been reported.
#[derive(Debug)]
pub struct Catalogue<Layer> {
    connector: &'static str,
    default: Option<Layer>,
    shared: Vec<(String, Option<Layer>)>,
}

#[derive(Debug)]
pub struct Connections {
    pub diffusion: Catalogue<DiffusionLayer>,
    pub kafka: Catalogue<KafkaLayer>,
    /// Of every connector. `None` if one of them could not be read.
    names: Option<Vec<Spanned<String>>>,
}

impl Context {
    pub(super) fn connections(&mut self, deployment: &Deployment) -> Connections {
        let default_diffusion = deployment.diffusion.optional().map(|given| given.map(|given| &given.value));
        let default_kafka = deployment.kafka.optional().map(|given| given.map(|given| &given.value));
        let mut connections = Connections {
            diffusion: Catalogue {
                connector: "diffusion",
                default: default_diffusion.and_then(|given| {
                    self.diffusion_layer("diffusion", given.unwrap_or(&Default::default()))
                }),
                shared: Vec::new(),
            },
            kafka: Catalogue {
                connector: "kafka",
                default: default_kafka
                    .and_then(|given| self.kafka_layer("kafka", given.unwrap_or(&Default::default()))),
                shared: Vec::new(),
            },
            names: None,
        };
        let mut names = Vec::new();
        let mut is_complete = deployment.shared_configs.is_whole();
        for written in deployment.shared_configs.items() {
            let shared = vendor::shared_config(written, &mut self.diagnostics);
            let Some(name) = shared.name.required("sharedConfigName", written.span, &mut self.diagnostics)
            else {
                is_complete = false;
                continue;
            };
            self.claim_name("shared config", name, &mut names);
            if shared.diffusion.is_absent() && shared.kafka.is_absent() {
                self.diagnostics.push(
                    Diagnostic::error("a shared config needs `kafka` or `diffusion`").label(name.span, ""),
                );
                is_complete = false;
            }
            if !shared.diffusion.is_absent() {
                let layer = shared.diffusion.value().and_then(|given| self.diffusion_layer(name, given));
                connections.diffusion.shared.push((name.value.clone(), layer));
            }
            if !shared.kafka.is_absent() {
                let layer = shared.kafka.value().and_then(|given| self.kafka_layer(name, given));
                connections.kafka.shared.push((name.value.clone(), layer));
            }
        }
        connections.names = is_complete.then_some(names);
        connections
    }

    pub(super) fn pick_connection<'a, Layer>(
        &mut self,
        connections: &Connections,
        catalogue: &'a Catalogue<Layer>,
        shared_config_name: &Key<String>,
    ) -> Option<&'a Layer> {
        let Some(name) = shared_config_name.optional()? else { return catalogue.default.as_ref() };
        if let Some((_, layer)) = catalogue.shared.iter().find(|(known, _)| *known == name.value) {
            return layer.as_ref();
        }
        let connector = catalogue.connector;
        self.refuse(match connections.names.as_ref()?.iter().find(|known| known.value == name.value) {
            Some(other) => Diagnostic::error(format!("`{}` is not a `{connector}` connection", name.value))
                .label(name.span, format!("a `{connector}` connection is needed"))
                .label(other.span, "defined here"),
            None => {
                let known: Vec<&str> = catalogue.shared.iter().map(|(known, _)| known.as_str()).collect();
                Diagnostic::unknown("shared config", name, name.span, &known)
            }
        })
    }
}

pub fn missing_setting(connector: &str, key: &str, end: Span) -> Diagnostic {
    Diagnostic::error(format!("the `{connector}` connection has no `{key}`"))
        .label(end, "this needs it")
        .help(format!("set `{key}` under the top-level `{connector}:`, in a shared config, or here"))
}
