//! A whole session, under any frames, calls and passing of time.

#![no_main]

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use gateway_diffusion::protocol::{
    ConnectionResponse, Frame, NEWEST_VERSION, ONE_WAY, Request, Response, ServiceError, SessionInfo,
    TopicFrame,
};
use gateway_diffusion::session::{Action, Limits, Session};
use gateway_diffusion::{
    DataType, Delivery, Loss, Outage, Reason, Selector, Spec, Status, Subscriber, Topic, Update,
};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

const LIMITS: Limits = Limits {
    reconnect_interval: Duration::from_secs(5),
    connect_timeout: Duration::from_secs(10),
    max_message_size: 64,
};
const PATHS: [&str; 4] = ["a", "a/b", "a/c", "d"];
static SELECTORS: LazyLock<[Selector; 4]> =
    LazyLock::new(|| ["?.*//", "?a/", "a/b", "#a////d"].map(|text| Selector::parse(text).unwrap()));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut input, now) = (Unstructured::new(input), Instant::now());
    let mut driver = Driver { session: Session::new(LIMITS, 0, now), now, subscriptions: 0 };
    while !input.is_empty() && driver.step(&mut input).is_ok() {
        driver.settle();
    }
    driver.session.close(driver.now);
    driver.session.advance(driver.now + Duration::from_secs(60));
    assert!(driver.session.is_closed());
});

struct Driver {
    session: Session,
    now: Instant,
    subscriptions: u64,
}

impl Driver {
    fn step(&mut self, input: &mut Unstructured<'_>) -> Result<()> {
        let session = &mut self.session;
        let (kind, small) = (input.choose_index(16)?, input.arbitrary::<u8>()?);
        let selector = || SELECTORS[usize::from(small >> 6)].clone();
        match kind {
            0 => {
                session.subscribe(self.subscriptions, selector(), Box::new(Checker { room: small }));
                self.subscriptions += 1;
            }
            1 => session.extend((small % 8).into(), selector()),
            2 => session.unsubscribe((small % 8).into()),
            3 => session.resume((small % 8).into()),
            4 => session.listen(input.choose(&PATHS)?, Box::new(|_| {})),
            5 => _ = session.call(Request::UserPing.service(), &[], Box::new(|_| {})),
            6 => self.now += Duration::from_secs(small.into()),
            7 if small == 0 => session.close(self.now),
            7 => session.fail(Outage::Ended, self.now),
            _ => session.receive(&message(kind, small, input)?, self.now),
        }
        Ok(())
    }

    /// A session that always asks to be called again at once would spin.
    fn settle(&mut self) {
        assert!((0..100).any(|_| self.session.advance(self.now).is_none_or(|next| next > self.now)));
        while let Some(action) = self.session.next_action() {
            let Action::Send(frame) = action else { continue };
            if let Frame::Request { service, body, .. } = Frame::decode(&frame).unwrap() {
                assert!(matches!(Request::decode(service, body), Ok(Some(_))));
            }
        }
    }
}

/// Mostly well formed, since any other message ends the connection.
fn message(kind: usize, small: u8, input: &mut Unstructured<'_>) -> Result<Vec<u8>> {
    let (id, choice) = (u32::from(small % 4), usize::from(small >> 6));
    let bytes = |input: &mut Unstructured<'_>| {
        let length = input.choose_index(80)?;
        input.bytes(length).map(<[u8]>::to_vec)
    };
    Ok(match kind {
        8 => {
            let ping_period = Duration::from_secs(small.into());
            let info = SessionInfo { id: 1, ping_period, max_message_size: Some(small.into()) };
            ConnectionResponse { version: NEWEST_VERSION, outcome: Ok(info) }.encode()
        }
        9 => {
            let spec = match choice {
                0 => Spec::of(DataType::Json),
                1 => Spec::of(DataType::Binary).with(Spec::DONT_RETAIN_VALUE, "true"),
                _ => Spec::time_series(DataType::Int64),
            };
            Request::Subscribed { id, path: input.choose(&PATHS)?, spec }.frame(ONE_WAY, NEWEST_VERSION)
        }
        10 => {
            let reason = [Reason::Requested, Reason::Removed, Reason::Control, Reason::BackPressure][choice];
            Request::Unsubscribed { id, reason }.frame(ONE_WAY, NEWEST_VERSION)
        }
        11 | 12 => {
            let (is_delta, is_compressed) = (kind == 12, choice == 3);
            Frame::Topic(TopicFrame { id, is_delta, is_compressed, payload: &bytes(input)? }).encode()
        }
        13 => Response::Done.frame(small.into()),
        14 => {
            let error = ServiceError::new(ServiceError::ACCESS_DENIED, "");
            Frame::Error { conversation: small.into(), error }.encode()
        }
        _ => bytes(input)?,
    })
}

struct Checker {
    /// Its lowest bit says whether the next value is taken.
    room: u8,
}

impl Subscriber for Checker {
    fn offer(&mut self, topic: &Topic) -> Option<u64> {
        (self.room != 0).then_some(topic.path.len() as u64)
    }

    fn value(&mut self, topic: &Topic, tag: u64, update: Update<'_>) -> Delivery {
        assert_eq!(tag, topic.path.len() as u64);
        assert!(update.value.unwrap_or_default().len() <= LIMITS.max_message_size);
        self.room = self.room.rotate_right(1);
        if self.room & 1 == 1 { Delivery::Taken } else { Delivery::Full }
    }

    fn lost(&mut self, _: &Topic, _: Loss) {}
    fn unsubscribed(&mut self, _: &Topic, _: Reason) {}
    fn status(&mut self, _: Status<'_>) {}
    fn flush(&mut self) {}
}
