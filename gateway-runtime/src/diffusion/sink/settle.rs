//! Acts on the server's answers to one topic's requests.

use std::time::Duration;

use gateway_codec::Error;
use gateway_diffusion::{CallError, ServiceError};
use gateway_manifest::UpdateMode;

use super::Publisher;
use super::topic::Presence;

pub type Outcome = Result<Option<Presence>, CallError>;

/// A topic that keeps changing under one update is treated as a passing error.
const MOST_SURPRISES: usize = 4;
const PAUSE_WHEN_DENIED: Duration = Duration::from_secs(1);

impl Publisher {
    /// `outcomes` are those of the topic's first jobs. Gives the pause before its next request.
    ///
    /// Whatever follows a failure is sent again, so the topic always ends on its latest value.
    pub(super) fn settle(&mut self, slot: usize, outcomes: &[Outcome]) -> Option<Duration> {
        let topic = &mut self.topics.all[slot];
        if topic.is_adding_series() && outcomes[0].is_ok() {
            topic.presence = Presence::Exists;
            return None;
        }
        let keeps_values =
            self.restores_values || self.spares_values || self.settings.update_mode == UpdateMode::Streaming;
        let confirmed = outcomes.iter().take_while(|outcome| outcome.is_ok()).count();
        if let Some(last) = confirmed.checked_sub(1) {
            let job = topic.jobs[last];
            topic.published = job.kind;
            topic.presence = outcomes[last].clone().ok().flatten().unwrap_or(topic.presence);
            if let Some(ticket) = job.ticket.filter(|_| keeps_values && !topic.is_series()) {
                self.cargo.value(ticket).clone_into(&mut topic.last_value);
            }
        }
        for ticket in (0..confirmed).filter_map(|_| topic.finish_job()?.ticket) {
            self.cargo.deliver(ticket);
        }
        self.recover(slot, outcomes.get(confirmed)?.as_ref().err()?)
    }

    fn recover(&mut self, slot: usize, error: &CallError) -> Option<Duration> {
        let topic = &mut self.topics.all[slot];
        if matches!(topic.presence, Presence::Streamed { .. }) {
            topic.presence = Presence::Exists;
        }
        let code = match error {
            CallError::NotConnected | CallError::Interrupted => return None,
            CallError::TooLarge(_) => return self.give_up(slot, error.to_string()),
            CallError::Malformed(_) => ServiceError::COMMUNICATION_FAILURE,
            CallError::Refused(refusal) => refusal.code,
        };
        let presence = match code {
            // `topicProperties` are for a topic that is added, so one of the right type will do.
            ServiceError::OTHER_SPECIFICATION => Some(Presence::Exists),
            ServiceError::CONSTRAINT_NOT_MET if topic.presence == Presence::Unknown => Some(Presence::Exists),
            ServiceError::CONSTRAINT_NOT_MET => {
                return self.give_up(
                    slot,
                    "the topic has a value that may be newer; `replay --overwrite` replaces it".into(),
                );
            }
            ServiceError::INVALID_STREAM | ServiceError::DELTA_WITHOUT_VALUE => Some(Presence::Exists),
            ServiceError::NO_SUCH_TOPIC | ServiceError::MISSING_TOPIC => Some(Presence::Unknown),
            ServiceError::COMMUNICATION_FAILURE
            | ServiceError::SESSION_CLOSED
            | ServiceError::TIMED_OUT
            | ServiceError::REPARTITIONING
            | ServiceError::ROUTING_FAILED => None,
            ServiceError::ACCESS_DENIED => {
                tracing::error!(
                    service = self.service.name(),
                    topic = &*topic.path,
                    "holding updates: {error}"
                );
                self.denial.note(error);
                return Some(PAUSE_WHEN_DENIED);
            }
            ServiceError::WRONG_DATA_TYPE | ServiceError::NOT_A_TIME_SERIES => {
                // What is there is not this service's to remove.
                topic.published = None;
                let reason = format!("the topic {:?} is of another type: {error}", topic.path);
                return self.give_up(slot, reason);
            }
            _ => return self.give_up(slot, error.to_string()),
        };
        if let Some(presence) = presence {
            topic.presence = presence;
            topic.surprises += 1;
            if topic.surprises <= MOST_SURPRISES {
                return None;
            }
        }
        if topic.failures >= self.settings.retries {
            return self.give_up(slot, format!("after {} retries, {error}", self.settings.retries));
        }
        topic.failures += 1;
        self.service.counters.retries.add(1);
        tracing::warn!(service = self.service.name(), topic = &*topic.path, "trying again: {error}");
        Some(Duration::from_millis(self.settings.retry_interval_ms as u64))
    }

    fn give_up(&mut self, slot: usize, reason: String) -> Option<Duration> {
        let topic = &mut self.topics.all[slot];
        let job = topic.finish_job()?;
        match job.ticket {
            Some(ticket) => self.cargo.reject(ticket, Error::new(reason)),
            None => {
                let action = if job.kind.is_some() { "restore" } else { "remove" };
                tracing::error!(
                    service = self.service.name(),
                    topic = &*topic.path,
                    "cannot {action} a topic: {reason}"
                );
            }
        }
        None
    }
}
