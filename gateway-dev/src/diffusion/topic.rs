//! One topic: its value and its subscribers.

use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;
use gateway_diffusion::protocol::{
    EventMeta, Frame, NEWEST_VERSION, ONE_WAY, Request, StreamFlags, StreamId, TOPIC_HEADER_SIZE,
    TimeSeriesEvent, delta,
};
use gateway_diffusion::{DataType, Reason, ServiceError, Spec, TopicType};

use super::history::History;
use super::outbox::Outbox;

/// How a frame is queued: [`Outbox::push_update`] or [`Outbox::push_answer`].
pub(super) type Push = fn(&Outbox, Bytes);

pub(super) struct Topic {
    pub id: u32,
    pub path: Arc<str>,
    pub spec: Spec,
    data_type: DataType,
    retains_value: bool,
    sends_deltas: bool,
    /// The frame that carries the current value whole. Every subscriber's queue shares it.
    current: Option<Bytes>,
    history: Option<History>,
    subscribers: Vec<Subscriber>,
    /// Counts what makes an update stream invalid: another stream, or an update from elsewhere.
    stream_instance: u32,
}

struct Subscriber {
    outbox: Arc<Outbox>,
    has_current: bool,
}

impl Topic {
    pub fn new(id: u32, path: Arc<str>, spec: Spec) -> Result<Self, ServiceError> {
        let data_type = spec.data_type().ok_or_else(|| {
            ServiceError::new(
                ServiceError::INVALID_SPECIFICATION,
                "the topic's value type is missing or unsupported",
            )
        })?;
        let retains_value = !spec.is_set(Spec::DONT_RETAIN_VALUE);
        let is_number = matches!(data_type, DataType::Int64 | DataType::Double);
        Ok(Self {
            id,
            path,
            data_type,
            retains_value,
            sends_deltas: !is_number && !spec.is_set(Spec::PUBLISH_VALUES_ONLY),
            current: None,
            history: (spec.topic_type == TopicType::TimeSeries).then(|| History::new(&spec)).transpose()?,
            spec,
            subscribers: Vec::new(),
            stream_instance: 0,
        })
    }

    /// A time series takes the type of its events.
    pub fn check_type(&self, topic_type: TopicType) -> Result<(), ServiceError> {
        if topic_type == TopicType::Value(self.data_type) {
            return Ok(());
        }
        Err(ServiceError::new(
            ServiceError::WRONG_DATA_TYPE,
            format!("the topic holds {}", self.data_type.name()),
        ))
    }

    /// The current value, without an event's metadata.
    pub fn value(&self) -> Option<&[u8]> {
        let payload = &self.current.as_ref()?[TOPIC_HEADER_SIZE..];
        match self.history {
            None => Some(payload),
            Some(_) => TimeSeriesEvent::decode(payload).ok().map(|event| event.value),
        }
    }

    pub fn set(&mut self, value: &[u8], author: &str) {
        self.invalidate_stream();
        self.write(value, author);
    }

    /// An update that leaves the topic's update stream valid.
    pub fn write(&mut self, value: &[u8], author: &str) {
        match &self.history {
            Some(history) => self.publish_event(next_event(history, author), value),
            None => self.publish(Frame::value(self.id, value).encode().into()),
        }
    }

    pub fn append<'a>(
        &mut self,
        value: &[u8],
        author: &'a str,
        timestamp: Option<u64>,
    ) -> Result<EventMeta<'a>, ServiceError> {
        let Some(history) = &self.history else {
            return Err(ServiceError::new(ServiceError::NOT_A_TIME_SERIES, "the topic is not a time series"));
        };
        let mut meta = next_event(history, author);
        meta.timestamp = timestamp.unwrap_or(meta.timestamp);
        if meta.timestamp < history.latest_timestamp {
            return Err(ServiceError::new(ServiceError::INVALID_DATA, "the event is older than the latest"));
        }
        self.invalidate_stream();
        self.publish_event(meta, value);
        Ok(meta)
    }

    fn publish_event(&mut self, meta: EventMeta<'_>, value: &[u8]) {
        let event = TimeSeriesEvent { meta, original: None, value }.encode();
        let frame = Bytes::from(Frame::value(self.id, &event).encode());
        if let Some(history) = &mut self.history {
            history.push(meta.timestamp, frame.clone());
        }
        self.publish(frame);
    }

    fn publish(&mut self, whole: Bytes) {
        let old = self.current.as_ref().filter(|_| self.sends_deltas && !self.subscribers.is_empty());
        let delta = old.and_then(|old| delta::diff(&old[TOPIC_HEADER_SIZE..], &whole[TOPIC_HEADER_SIZE..]));
        let delta = delta.map(|delta| Bytes::from(Frame::delta(self.id, &delta).encode()));
        for subscriber in &mut self.subscribers {
            subscriber
                .outbox
                .push_update(delta.as_ref().filter(|_| subscriber.has_current).unwrap_or(&whole).clone());
            subscriber.has_current = true;
        }
        self.current = self.retains_value.then_some(whole);
    }

    fn invalidate_stream(&mut self) {
        self.stream_instance = self.stream_instance.wrapping_add(1);
    }

    pub fn open_stream(&mut self) -> (StreamId, StreamFlags) {
        self.invalidate_stream();
        let may_conflate = self.retains_value && self.history.is_none();
        (self.stream(), StreamFlags { retains_value: self.retains_value, may_conflate })
    }

    /// The only stream that is valid.
    pub fn stream(&self) -> StreamId {
        StreamId { topic: self.id, instance: self.stream_instance, partition: 0, generation: 0 }
    }

    pub fn outboxes(&self) -> impl Iterator<Item = &Arc<Outbox>> {
        self.subscribers.iter().map(|subscriber| &subscriber.outbox)
    }

    /// A session hears of a topic once, however many of its selectors match.
    pub fn subscribe(&mut self, outbox: &Arc<Outbox>, push: Push) {
        if self.outboxes().any(|known| Arc::ptr_eq(known, outbox)) {
            return;
        }
        let notice = Request::Subscribed { id: self.id, path: &self.path, spec: self.spec.clone() };
        push(outbox, notice.frame(ONE_WAY, NEWEST_VERSION).into());
        let frames: Vec<_> = match &self.history {
            Some(history) if self.retains_value => history.replay().collect(),
            _ => self.current.iter().collect(),
        };
        self.subscribers.push(Subscriber { outbox: outbox.clone(), has_current: !frames.is_empty() });
        frames.into_iter().for_each(|frame| push(outbox, frame.clone()));
    }

    /// Says whether the session was subscribed.
    pub fn forget(&mut self, outbox: &Arc<Outbox>) -> bool {
        self.subscribers.extract_if(.., |subscriber| Arc::ptr_eq(&subscriber.outbox, outbox)).count() > 0
    }

    pub fn unsubscribed(&self, reason: Reason) -> Bytes {
        Request::Unsubscribed { id: self.id, reason }.frame(ONE_WAY, NEWEST_VERSION).into()
    }
}

fn next_event<'a>(history: &History, author: &'a str) -> EventMeta<'a> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
    EventMeta { sequence: history.next_sequence, timestamp: now.max(history.latest_timestamp), author }
}
