//! The session alone, with a scripted server and simulated time.

mod connection;
mod sharing;

use std::iter;
use std::time::{Duration, Instant};

use gateway_diffusion::protocol::{
    ConnectionResponse, EventMeta, Frame, ONE_WAY, Request, SessionInfo, TimeSeriesEvent,
};
use gateway_diffusion::session::{Action, Limits, Session};
use gateway_diffusion::{DataType, Outage, Reason, Selector, Spec};

use crate::recorder::Recorder;

const INTERVAL: Duration = Duration::from_secs(5);
const PING_PERIOD: Duration = Duration::from_secs(60);
const INFO: SessionInfo = SessionInfo { id: 1, ping_period: PING_PERIOD, max_message_size: Some(100) };
const NOTHING: [&str; 0] = [];

struct Simulation {
    session: Session,
    now: Instant,
    subscriptions: u64,
}

impl Simulation {
    fn new() -> Self {
        let limits =
            Limits { reconnect_interval: INTERVAL, connect_timeout: INTERVAL * 2, max_message_size: 50 };
        let now = Instant::now();
        Self { session: Session::new(limits, 1, now), now, subscriptions: 0 }
    }

    /// An open session, with subscription 0 to `?t//`.
    fn subscribed() -> (Self, Recorder) {
        let mut simulation = Self::new();
        let recorder = simulation.subscribe("?t//");
        simulation.connect();
        (simulation, recorder)
    }

    fn subscribe(&mut self, selector: &str) -> Recorder {
        let recorder = Recorder::default();
        self.session.subscribe(
            self.subscriptions,
            Selector::parse(selector).unwrap(),
            Box::new(recorder.clone()),
        );
        self.subscriptions += 1;
        self.session.advance(self.now);
        recorder
    }

    /// Accepts the next attempt, and skips what the session then sends.
    fn connect(&mut self) {
        while self.wait().1 != ["connect 29"] {}
        self.receive(ConnectionResponse { version: 29, outcome: Ok(INFO) }.encode());
        self.actions();
    }

    fn reconnect(&mut self) {
        self.session.fail(Outage::Ended, self.now);
        self.connect();
    }

    /// Lets time pass until the session acts.
    fn wait(&mut self) -> (Duration, Vec<String>) {
        let start = self.now;
        loop {
            let deadline = self.session.advance(self.now);
            let actions = self.actions();
            if !actions.is_empty() {
                return (self.now - start, actions);
            }
            self.now = deadline.unwrap();
        }
    }

    fn actions(&mut self) -> Vec<String> {
        iter::from_fn(|| self.session.next_action()).map(describe).collect()
    }

    fn receive(&mut self, message: Vec<u8>) {
        self.session.receive(&message, self.now);
        self.session.advance(self.now);
    }

    fn announce(&mut self, id: u32, path: &str, spec: Spec) {
        self.receive(Request::Subscribed { id, path, spec }.frame(ONE_WAY, 29));
    }

    fn withdraw(&mut self, id: u32, reason: Reason) {
        self.receive(Request::Unsubscribed { id, reason }.frame(ONE_WAY, 29));
    }

    /// An int64 topic `t/<id>`, with its first value.
    fn topic(&mut self, id: u32, value: u8) {
        self.announce(id, &format!("t/{id}"), Spec::of(DataType::Int64));
        self.value(id, value);
    }

    fn value(&mut self, id: u32, value: u8) {
        self.receive(Frame::value(id, &[value]).encode());
    }

    fn event(&mut self, id: u32, sequence: u64, timestamp: u64) {
        let event = TimeSeriesEvent {
            meta: EventMeta { sequence, timestamp, author: "" },
            original: None,
            value: &[0],
        };
        self.receive(Frame::value(id, &event.encode()).encode());
    }
}

fn describe(action: Action) -> String {
    let frame = match &action {
        Action::Connect { version } => return format!("connect {version}"),
        Action::Disconnect => return "disconnect".into(),
        Action::Send(frame) => Frame::decode(frame).unwrap(),
    };
    match frame {
        Frame::Request { service, body, .. } => match Request::decode(service, body).unwrap().unwrap() {
            Request::Subscribe { selector } => format!("subscribe {selector}"),
            Request::Unsubscribe { selector } => format!("unsubscribe {selector}"),
            other => format!("{other:?}"),
        },
        Frame::Response { conversation, .. } => format!("reply {conversation}"),
        Frame::Error { conversation, error } => format!("error {} to {conversation}", error.code),
        other => format!("{other:?}"),
    }
}
