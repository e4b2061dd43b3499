//! The events that a time series retains.

use std::collections::VecDeque;

use bytes::Bytes;
use gateway_diffusion::{ServiceError, Spec};

/// Some of the latest events.
#[derive(Clone, Copy)]
struct Range {
    count: usize,
    milliseconds: u64,
}

impl Range {
    /// Reads `limit 5`, `last 10s`, or both.
    fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let mut words = text.split_whitespace().peekable();
        words.peek()?;
        let mut range = Self { count: usize::MAX, milliseconds: u64::MAX };
        while let Some(word) = words.next() {
            let argument = words.next()?;
            match word {
                "limit" => range.count = argument.parse().ok()?,
                "last" => {
                    let number = argument.trim_end_matches(char::is_alphabetic);
                    let unit = match &argument[number.len()..] {
                        "ms" => 1,
                        "s" => 1000,
                        "h" => 3_600_000,
                        _ => return None,
                    };
                    range.milliseconds = number.parse::<u64>().ok()?.saturating_mul(unit);
                }
                _ => return None,
            }
        }
        Some(range)
    }

    fn of(spec: &Spec, property: &str, default: &str) -> Result<Self, ServiceError> {
        Self::parse(spec.properties.get(property).map_or(default, String::as_str)).ok_or_else(|| {
            let text = format!("{property} must be like `limit 5`, `last 10s`, or both");
            ServiceError::new(ServiceError::INVALID_SPECIFICATION, text)
        })
    }

    /// How many of the events, oldest first, lie before the range.
    fn start(self, events: &VecDeque<(u64, Bytes)>) -> usize {
        let earliest = events.back().map_or(0, |(latest, _)| latest.saturating_sub(self.milliseconds));
        events
            .partition_point(|&(timestamp, _)| timestamp < earliest)
            .max(events.len().saturating_sub(self.count))
    }
}

pub(super) struct History {
    retained: Range,
    replayed: Range,
    /// Each event's timestamp and value frame, oldest first.
    events: VecDeque<(u64, Bytes)>,
    pub next_sequence: u64,
    pub latest_timestamp: u64,
}

impl History {
    pub fn new(spec: &Spec) -> Result<Self, ServiceError> {
        Ok(Self {
            retained: Range::of(spec, Spec::RETAINED_RANGE, "limit 10")?,
            replayed: Range::of(spec, Spec::SUBSCRIPTION_RANGE, "limit 1")?,
            events: VecDeque::new(),
            next_sequence: 0,
            latest_timestamp: 0,
        })
    }

    pub fn push(&mut self, timestamp: u64, frame: Bytes) {
        self.next_sequence += 1;
        self.latest_timestamp = timestamp;
        self.events.push_back((timestamp, frame));
        self.events.drain(..self.retained.start(&self.events));
    }

    /// The frames for a new subscriber.
    pub fn replay(&self) -> impl Iterator<Item = &Bytes> {
        self.events.range(self.replayed.start(&self.events)..).map(|(_, frame)| frame)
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
