//! The events that a time series retains.

use std::collections::VecDeque;

use bytes::Bytes;
use gateway_diffusion::{EventRange, ServiceError, Spec};

fn range_of(spec: &Spec, property: &str, default: &str) -> Result<EventRange, ServiceError> {
    EventRange::parse(spec.properties.get(property).map_or(default, String::as_str)).ok_or_else(|| {
        let text = format!("{property} must be like `limit 5`, `last 10s`, or both");
        ServiceError::new(ServiceError::INVALID_SPECIFICATION, text)
    })
}

/// How many of the events, oldest first, lie before the range.
fn start_of(range: EventRange, events: &VecDeque<(u64, Bytes)>) -> usize {
    let earliest = events.back().map_or(0, |(latest, _)| latest.saturating_sub(range.milliseconds));
    events
        .partition_point(|&(timestamp, _)| timestamp < earliest)
        .max(events.len().saturating_sub(range.count))
}

pub(super) struct History {
    retained: EventRange,
    replayed: EventRange,
    /// Each event's timestamp and value frame, oldest first.
    events: VecDeque<(u64, Bytes)>,
    pub next_sequence: u64,
    pub latest_timestamp: u64,
}

impl History {
    pub fn new(spec: &Spec) -> Result<Self, ServiceError> {
        Ok(Self {
            retained: range_of(spec, Spec::RETAINED_RANGE, "limit 10")?,
            replayed: range_of(spec, Spec::SUBSCRIPTION_RANGE, "limit 1")?,
            events: VecDeque::new(),
            next_sequence: 0,
            latest_timestamp: 0,
        })
    }

    pub fn push(&mut self, timestamp: u64, frame: Bytes) {
        self.next_sequence += 1;
        self.latest_timestamp = timestamp;
        self.events.push_back((timestamp, frame));
        self.events.drain(..start_of(self.retained, &self.events));
    }

    /// The frames for a new subscriber.
    pub fn replay(&self) -> impl Iterator<Item = &Bytes> {
        self.events.range(start_of(self.replayed, &self.events)..).map(|(_, frame)| frame)
    }
}

#[cfg(test)]
mod tests {
    use gateway_diffusion::DataType;

    use super::*;

    fn replayed(range: &str) -> Result<Vec<u8>, ServiceError> {
        let mut history =
            History::new(&Spec::time_series(DataType::Json).with(Spec::SUBSCRIPTION_RANGE, range))?;
        (0..20).for_each(|second| history.push(u64::from(second) * 1000, vec![second].into()));
        Ok(history.replay().map(|frame| frame[0]).collect())
    }

    #[test]
    fn the_narrower_bound_wins() {
        assert_eq!(replayed("limit 2").unwrap(), [18, 19]);
        assert_eq!(replayed("LAST 2500ms limit 5").unwrap(), [17, 18, 19]);
        assert_eq!(replayed("last 1h").unwrap().len(), 10);
        for range in ["", "limit", "last 5", "first 5"] {
            assert_eq!(replayed(range).unwrap_err().code, ServiceError::INVALID_SPECIFICATION);
        }
    }
}
