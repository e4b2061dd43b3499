//! Whether a producer reaches any broker, even while it has nothing to send.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;

use crate::spine::{Outage, Part, Service};

/// The library opens an idle connection again within two of its reports.
const MOST_MISSES: usize = 2;

#[derive(Deserialize)]
struct Statistics {
    brokers: HashMap<String, Broker>,
}

#[derive(Deserialize)]
struct Broker {
    state: String,
}

pub struct Reach {
    outage: Outage,
    misses: usize,
    pub last_error: String,
}

impl Reach {
    pub fn new(service: &Arc<Service>) -> Self {
        let outage = Outage::new(service, Part::Sink);
        outage.note("not connected yet");
        Self { outage, misses: 0, last_error: "no broker answers".into() }
    }

    /// Takes the library's report, which comes each second.
    pub fn learn(&mut self, statistics: &[u8]) {
        let Ok(Statistics { brokers }) = serde_json::from_slice(statistics) else { return };
        let is_reached = brokers.values().any(|broker| broker.state == "UP");
        self.misses = if is_reached { 0 } else { self.misses + 1 };
        if is_reached {
            self.outage.end();
        } else if self.misses > MOST_MISSES {
            self.outage.note(format_args!("Kafka is unreachable: {}", self.last_error));
        }
    }
}
