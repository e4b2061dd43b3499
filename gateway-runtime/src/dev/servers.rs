//! The embedded servers for the connectors that this binary has.

use anyhow::Context;
use gateway_dev::diffusion;

use super::samples::Sample;
use crate::spine::Service;

pub struct Servers {
    diffusion: diffusion::Server,
    #[cfg(feature = "kafka")]
    pub kafka: super::kafka::Servers,
}

impl Servers {
    pub async fn start() -> anyhow::Result<Self> {
        Ok(Self {
            diffusion: diffusion::Server::start(diffusion::Options::default()).await?,
            #[cfg(feature = "kafka")]
            kafka: super::kafka::Servers::start().await?,
        })
    }

    pub fn addresses(&self) -> Vec<(&'static str, &str)> {
        vec![
            ("diffusion", self.diffusion.url()),
            #[cfg(feature = "kafka")]
            ("kafka", self.kafka.broker.address()),
            #[cfg(feature = "kafka")]
            ("registry", self.kafka.registry.url()),
        ]
    }

    /// Publishes a Kafka source's samples, and returns how many it will receive.
    pub fn produce(
        &mut self,
        plan: &gateway_manifest::Service,
        files: &[(String, Vec<u8>)],
    ) -> anyhow::Result<u64> {
        match (&plan.source, files) {
            #[cfg(feature = "kafka")]
            (gateway_manifest::Source::Kafka(source), files) => {
                super::listener::publish(&mut self.kafka, plan, source, files)
            }
            _ => Ok(0),
        }
    }

    /// Publishes a Diffusion source's samples, and returns how many it will receive.
    pub async fn publish(&self, service: &Service, samples: Vec<Sample>) -> anyhow::Result<u64> {
        let gateway_manifest::Source::Diffusion(source) = &service.plan.source else { return Ok(0) };
        let selector = gateway_diffusion::Selector::parse(&source.selector_text())?;
        let mut published = 0;
        for sample in samples {
            let path = &sample.path;
            let data_type = crate::diffusion::TYPES.iter().find(|(_, known)| *known == sample.value_type);
            let data_type =
                data_type.with_context(|| format!("Diffusion has no topics of {}", sample.value_type))?.0;
            if !selector.matches(path) {
                super::show::note(format_args!("the selector does not match the sample's path {path:?}"));
                continue;
            }
            // Another service's subscription must not be taken for this one's.
            let subscribed = async {
                while !service.is_connected() {
                    tokio::time::sleep(super::GLANCE).await;
                }
            };
            tokio::time::timeout(super::PATIENCE, subscribed)
                .await
                .context("the service did not subscribe")?;
            super::show::sample(&sample);
            match self.diffusion.set(path, data_type, &sample.value).await {
                Ok(()) => published += 1,
                Err(error) => super::show::note(format_args!("cannot publish to {path:?}: {error}")),
            }
        }
        Ok(published)
    }
}
