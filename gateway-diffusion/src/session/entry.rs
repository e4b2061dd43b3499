//! One subscribed topic, and its current value.

use std::mem;

use super::member::Taker;
use crate::protocol::{Malformed, PayloadError, TimeSeriesEvent, TopicFrame, cbor, delta, inflate};
use crate::{DataType, Event, Loss, Topic, TopicType, Update};

pub(super) struct Entry {
    pub topic: Topic,
    pub takers: Vec<Taker>,
    pub current: Current,
    /// The server announced the topic a second time, and may repeat its value.
    pub announced_again: bool,
}

/// The exact bytes of a topic's last payload, which the next delta refers to.
#[derive(Default)]
pub(super) struct Current {
    payload: Vec<u8>,
    is_known: bool,
}

impl Current {
    pub fn payload(&self) -> Option<&[u8]> {
        self.is_known.then_some(&self.payload)
    }

    /// Allocates only when a value outgrows those before it.
    pub fn advance(
        &mut self,
        frame: TopicFrame<'_>,
        limit: usize,
        scratch: &mut Vec<u8>,
    ) -> Result<(), Loss> {
        let was_known = mem::take(&mut self.is_known);
        if frame.payload.len() > limit {
            return Err(PayloadError::TooLarge.into());
        }
        let inflated = frame.is_compressed.then(|| inflate(frame.payload, limit)).transpose()?;
        let mut payload = inflated.as_deref().unwrap_or(frame.payload);
        if frame.is_delta {
            if !was_known {
                return Err(Loss::DeltaWithoutValue);
            }
            delta::apply(&self.payload, payload, limit, scratch)?;
            payload = scratch;
        }
        // Copied, not swapped: swapping would in time give every topic the largest one's capacity.
        self.payload.clear();
        self.payload.extend_from_slice(payload);
        self.is_known = true;
        Ok(())
    }

    pub fn update(&self, topic: &Topic, catch_up: bool) -> Result<Update<'_>, Malformed> {
        let (value, event) = if topic.spec.topic_type == TopicType::TimeSeries {
            let TimeSeriesEvent { meta, value, .. } = TimeSeriesEvent::decode(&self.payload)?;
            (value, Some(Event { sequence: meta.sequence, timestamp: meta.timestamp }))
        } else {
            (self.payload.as_slice(), None)
        };
        let is_null = value == cbor::NULL && topic.data_type != Some(DataType::Binary);
        Ok(Update { value: (!is_null).then_some(value), event, catch_up })
    }
}
