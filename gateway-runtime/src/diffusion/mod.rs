//! The Diffusion source and sink, and the sessions that they share.

mod election;
mod notes;
mod receiver;
mod sink;
mod source;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use gateway_codec::ValueType;
use gateway_diffusion::{Client, DataType, Options};
use gateway_manifest::{self as manifest, DiffusionConnection, DiffusionSink, DiffusionSource, Setting};

use crate::spine::{Service, Sink, Source};

/// Each type of Diffusion value, and what chains call it.
pub const TYPES: [(DataType, ValueType); 5] = [
    (DataType::Json, ValueType::Json),
    (DataType::String, ValueType::String),
    (DataType::Int64, ValueType::Long),
    (DataType::Double, ValueType::Double),
    (DataType::Binary, ValueType::Bytes),
];

/// One session for each distinct connection.
#[derive(Default)]
pub struct Sessions(HashMap<DiffusionConnection, Client>);

impl Sessions {
    pub fn source(
        &mut self,
        service: &Arc<Service>,
        settings: &DiffusionSource,
        options: &crate::settings::Options,
        lanes: usize,
    ) -> anyhow::Result<Box<dyn Source>> {
        let client = self.client(&settings.connection)?;
        let target = match &service.plan.sink {
            manifest::Sink::Diffusion(sink) => Some(self.client(&sink.connection)?),
            _ => None,
        };
        Ok(Box::new(source::Feed::new(service, settings, (client, target), options, lanes)?))
    }

    /// There is one lane, since any two messages may be for the same topic.
    pub fn sink(
        &mut self,
        service: &Arc<Service>,
        settings: &DiffusionSink,
    ) -> anyhow::Result<Box<dyn Sink>> {
        Ok(Box::new(sink::Publisher::new(service, settings, self.client(&settings.connection)?)))
    }

    fn client(&mut self, connection: &DiffusionConnection) -> anyhow::Result<Client> {
        Ok(match self.0.entry(connection.clone()) {
            Entry::Occupied(session) => session.get().clone(),
            Entry::Vacant(session) => session.insert(Client::start(options(connection)?)?).clone(),
        })
    }

    pub async fn close(self) {
        for client in self.0.into_values() {
            client.close().await;
        }
    }
}

fn options(connection: &DiffusionConnection) -> anyhow::Result<Options> {
    let text = |setting: &Option<Setting>| setting.as_ref().map(Setting::text);
    let mut options = Options::new(connection.url.text());
    options.principal = text(&connection.principal);
    options.password = text(&connection.password);
    options.ca = text(&connection.ca).map(Into::into);
    options.session_properties =
        connection.session_properties.iter().map(|(name, value)| (name.clone(), value.text())).collect();
    if let Some(setting) = &connection.reconnect_interval_ms {
        options.reconnect_interval = Duration::from_millis(number(setting, "reconnectIntervalMs")?);
    }
    if let Some(setting) = &connection.maximum_message_size {
        options.max_message_size = number(setting, "maximumMessageSize")?;
    }
    Ok(options)
}

fn number<T: FromStr>(setting: &Setting, name: &str) -> anyhow::Result<T> {
    setting.text().trim().parse().ok().with_context(|| format!("`{name}` must be a whole number"))
}
