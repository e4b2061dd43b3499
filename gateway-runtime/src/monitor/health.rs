//! Each service's state, and why it is in it.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::spine::{Part, Phase, Service};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Running,
    Paused,
    /// Another replica is the active one.
    Passive,
    /// An outage is being ridden out.
    Holding,
    Ending,
    /// Its source had no more, and all was dealt with.
    Ended,
    /// By `onError: STOP`.
    Stopped,
    Failed,
}

impl Health {
    pub const ALL: [Self; 8] = [
        Self::Running,
        Self::Paused,
        Self::Passive,
        Self::Holding,
        Self::Ending,
        Self::Ended,
        Self::Stopped,
        Self::Failed,
    ];

    pub fn of(service: &Service) -> Self {
        match (service.failure(), service.phase()) {
            (Some(failure), _) if failure.is_stop => Self::Stopped,
            (Some(_), _) => Self::Failed,
            (None, Phase::Ended) => Self::Ended,
            (None, Phase::Draining | Phase::Saving) => Self::Ending,
            _ if service.is_paused() => Self::Paused,
            _ if Part::ALL.iter().any(|part| service.outages.of(*part).is_some()) => Self::Holding,
            _ if service.is_passive() => Self::Passive,
            _ => Self::Running,
        }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// False where a restart may help.
    pub fn is_alive(&self) -> bool {
        *self != Self::Failed
    }

    /// Whether it does what was asked of it.
    pub fn is_ready(&self) -> bool {
        matches!(self, Self::Running | Self::Paused | Self::Passive | Self::Ended)
    }
}

/// Whether every service passes, and the account of each.
pub fn report(services: &[Arc<Service>], passes: fn(&Health) -> bool) -> (bool, Value) {
    let (mut all_pass, mut accounts) = (true, Map::new());
    for service in services {
        let health = Health::of(service);
        all_pass &= passes(&health);
        let mut account = json!({ "state": health.name() });
        if let Some(failure) = service.failure() {
            account["cause"] = failure.cause.as_str().into();
        }
        for part in Part::ALL.into_iter().filter(|_| service.phase() < Phase::Ended) {
            if let Some(cause) = service.outages.of(part) {
                account[part.name()] = cause.into();
            }
        }
        accounts.insert(service.name().to_owned(), account);
    }
    (all_pass, json!({ "ok": all_pass, "services": accounts }))
}
