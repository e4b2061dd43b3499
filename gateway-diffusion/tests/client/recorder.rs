//! A subscriber that writes down what it is told, a line each.

use std::mem;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gateway_diffusion::{DataType, Delivery, Loss, Reason, Scalar, Status, Subscriber, Topic, Update};

#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    declines: Option<DataType>,
    /// How many more values fit. `None` is any number.
    room: Option<usize>,
    /// Shown only after a flush, so that every test checks the flushes too.
    unflushed: Vec<String>,
    lines: Vec<String>,
    statuses: Vec<String>,
}

impl Recorder {
    pub fn declining(data_type: DataType) -> Self {
        Self(Arc::new(Mutex::new(State { declines: Some(data_type), ..State::default() })))
    }

    pub fn set_room(&self, room: usize) {
        self.0.lock().unwrap().room = Some(room);
    }

    pub fn take(&self) -> Vec<String> {
        mem::take(&mut self.0.lock().unwrap().lines)
    }

    pub fn take_statuses(&self) -> Vec<String> {
        mem::take(&mut self.0.lock().unwrap().statuses)
    }

    /// Waits for the next lines.
    pub async fn next(&self, count: usize) -> Vec<String> {
        until(|| self.0.lock().unwrap().lines.len() >= count).await;
        self.0.lock().unwrap().lines.drain(..count).collect()
    }

    pub async fn expect(&self, lines: &[&str]) {
        assert_eq!(self.next(lines.len()).await, lines);
    }

    /// For topics, whose order among each other is the server's choice.
    pub async fn expect_unordered(&self, sorted: &[&str]) {
        let mut lines = self.next(sorted.len()).await;
        lines.sort();
        assert_eq!(lines, sorted);
    }

    /// Waits for a status that contains the text, and gives it.
    pub async fn status(&self, text: &str) -> String {
        let mut found = None;
        until(|| {
            found = self.take_statuses().into_iter().find(|status| status.contains(text));
            found.is_some()
        })
        .await;
        found.unwrap()
    }

    /// Paths are written without their first part, which is the test's branch.
    fn note(&self, topic: &Topic, what: String) {
        let path = topic.path.split_once('/').map_or("", |(_, rest)| rest);
        self.0.lock().unwrap().unflushed.push(format!("{path} {what}"));
    }
}

impl Subscriber for Recorder {
    fn offer(&mut self, topic: &Topic) -> Option<u64> {
        let declines = self.0.lock().unwrap().declines;
        topic.data_type.filter(|&offered| Some(offered) != declines).map(|_| topic.path.len() as u64)
    }

    fn value(&mut self, topic: &Topic, tag: u64, update: Update<'_>) -> Delivery {
        assert_eq!(tag, topic.path.len() as u64);
        match &mut self.0.lock().unwrap().room {
            Some(0) => return Delivery::Full,
            Some(room) => *room -= 1,
            None => {}
        }
        let value = match (update.value, topic.data_type.unwrap()) {
            (None, _) => "null".to_owned(),
            (Some(bytes), DataType::Binary | DataType::Json) => format!("<{}>", bytes.escape_ascii()),
            (Some(cbor), data_type) => match Scalar::decode(data_type, cbor).unwrap() {
                Scalar::String(text) => text.into(),
                Scalar::Int64(number) => number.to_string(),
                Scalar::Double(number) => number.to_string(),
            },
        };
        let sequence = update.event.map(|event| format!("#{} ", event.sequence)).unwrap_or_default();
        self.note(topic, sequence + &value);
        Delivery::Taken
    }

    fn lost(&mut self, topic: &Topic, loss: Loss) {
        self.note(topic, format!("lost: {loss}"));
    }

    fn unsubscribed(&mut self, topic: &Topic, reason: Reason) {
        self.note(topic, format!("ended: {reason:?}"));
    }

    fn status(&mut self, status: Status<'_>) {
        let status = match status {
            Status::Subscribed => "subscribed".to_owned(),
            Status::Refused(error) => format!("refused: {error}"),
            Status::Disconnected(outage) => format!("down: {outage}"),
        };
        eprintln!("{status}");
        self.0.lock().unwrap().statuses.push(status);
    }

    fn flush(&mut self) {
        let State { unflushed, lines, .. } = &mut *self.0.lock().unwrap();
        lines.append(unflushed);
    }
}

pub async fn until(mut holds: impl FnMut() -> bool) {
    within_time(async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    })
    .await;
}

pub async fn within_time<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(30), future).await.expect("waited too long")
}

pub fn text(text: &str) -> Vec<u8> {
    Scalar::String(text.into()).encode()
}
