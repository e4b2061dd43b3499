//! The HTTP connector.

use std::sync::Arc;

use gateway_manifest::{HttpSink, HttpSource};

use crate::spine::{Service, Sink, Source};

pub fn source(_: &Arc<Service>, _: &HttpSource) -> anyhow::Result<Box<dyn Source>> {
    anyhow::bail!("the HTTP source is being written")
}

pub fn sinks(_: &Arc<Service>, _: &HttpSink, _lanes: usize) -> anyhow::Result<Vec<Box<dyn Sink>>> {
    anyhow::bail!("the HTTP sink is being written")
}
