//! Opening, keeping and closing a connection.

use std::sync::mpsc;

use gateway_diffusion::protocol::{Refusal, Response};
use gateway_diffusion::{CallError, ServiceError};

use super::*;

#[test]
fn pauses_grow_to_the_interval_and_never_end() {
    let mut simulation = Simulation::new();
    simulation.wait();
    let mut pauses = Vec::new();
    for attempt in 0..100 {
        simulation
            .receive(ConnectionResponse { version: 29, outcome: Err(Refusal::AUTHENTICATION) }.encode());
        assert_eq!(simulation.actions(), ["disconnect"]);
        let longest = INTERVAL.min(Duration::from_millis(100 << attempt.min(10)));
        let (pause, actions) = simulation.wait();
        assert!((longest / 2..=longest).contains(&pause) && actions == ["connect 29"]);
        pauses.push(pause);
    }
    assert_ne!(pauses[98], pauses[99]);
    assert!(simulation.subscribe("a").take_statuses()[0].contains("authentication failed"));
}

#[test]
fn only_a_connection_that_lasted_resets_the_pause() {
    let (mut simulation, _) = Simulation::subscribed();
    (0..10).for_each(|_| simulation.reconnect());
    let before = simulation.now;
    simulation.reconnect();
    assert!(simulation.now - before >= INTERVAL / 2);

    simulation.now += INTERVAL;
    let before = simulation.now;
    simulation.reconnect();
    assert!(simulation.now - before <= Duration::from_millis(100));
}

#[test]
fn the_version_is_negotiated() {
    let mut simulation = Simulation::new();
    let recorder = simulation.subscribe("a");
    simulation.receive(ConnectionResponse { version: 15, outcome: Ok(INFO) }.encode());
    assert!(recorder.take_statuses()[0].contains("protocol version 15"));
    simulation.actions();

    assert_eq!(simulation.wait().1, ["connect 29"]);
    simulation.receive(ConnectionResponse { version: 29, outcome: Err(Refusal::VERSION) }.encode());
    assert_eq!(simulation.actions(), ["disconnect", "connect 25"]);
    simulation.receive(ConnectionResponse { version: 25, outcome: Ok(INFO) }.encode());
    assert_eq!(simulation.session.next_action(), Some(Action::Send(b"\x00\x03\x01\x02>a".into())));
}

#[test]
fn pings_keep_a_session_and_silence_ends_it() {
    let (mut simulation, recorder) = Simulation::subscribed();
    for conversation in 0..5 {
        simulation.now += PING_PERIOD;
        simulation.receive(Request::SystemPing.frame(conversation, 29));
        assert_eq!(simulation.actions(), [format!("reply {conversation}")]);
    }
    assert_eq!(simulation.wait(), (PING_PERIOD * 3 / 2, vec!["UserPing".into()]));
    simulation.receive(Response::Done.frame(2));
    assert_eq!(simulation.wait().1, ["UserPing"]);
    assert_eq!(simulation.wait(), (PING_PERIOD / 2, vec!["disconnect".into()]));
    assert_eq!(recorder.take_statuses(), ["down: the server has gone silent"]);
    assert_eq!(simulation.wait().1, ["connect 29"]);
    assert_eq!(simulation.wait(), (INTERVAL * 2, vec!["disconnect".into()]));
}

#[test]
fn an_unknown_service_gets_an_error_and_an_unknown_frame_a_new_session() {
    let (mut simulation, recorder) = Simulation::subscribed();
    for conversation in [ONE_WAY, 7] {
        simulation.receive(Frame::Request { service: 999, conversation, body: &[] }.encode());
    }
    assert_eq!(simulation.actions(), ["error 100 to 7"]);
    simulation.receive(vec![0x55]);
    assert!(recorder.take_statuses()[0].contains("broke the protocol"));
}

#[test]
fn a_refused_selector_is_asked_for_again() {
    let (mut simulation, recorder) = Simulation::subscribed();
    let error = ServiceError::new(ServiceError::ACCESS_DENIED, "denied");
    simulation.receive(Frame::Error { conversation: 1, error }.encode());
    assert_eq!(simulation.wait(), (INTERVAL, vec!["subscribe ?t//".into()]));
    simulation.receive(Response::Done.frame(2));
    assert_eq!(recorder.take_statuses(), ["refused: denied (error 103)", "subscribed"]);
}

#[test]
fn every_call_is_settled() {
    let (mut simulation, _) = Simulation::subscribed();
    let (sender, outcomes) = mpsc::channel();
    let call = |simulation: &mut Simulation, size| {
        let sender = sender.clone();
        let reply = move |outcome: Result<&[u8], _>| sender.send(outcome.map(<[u8]>::to_vec)).unwrap();
        simulation.session.call(56, &vec![0; size], Box::new(reply));
    };
    [0, 0, 100].into_iter().for_each(|size| call(&mut simulation, size));
    simulation.receive(Frame::Response { conversation: 3, body: &[9] }.encode());
    simulation.receive(Frame::SessionEnded.encode());
    call(&mut simulation, 0);
    let expected = [
        Err(CallError::TooLarge(100)),
        Ok(vec![9]),
        Err(CallError::Interrupted),
        Err(CallError::NotConnected),
    ];
    assert_eq!(outcomes.try_iter().collect::<Vec<_>>(), expected);
}

#[test]
fn closing_delivers_what_is_under_way_and_does_not_wait_for_ever() {
    let (mut simulation, recorder) = Simulation::subscribed();
    simulation.session.close(simulation.now);
    assert_eq!(simulation.actions(), ["Close"]);
    simulation.topic(1, 5);
    assert_eq!(recorder.take(), ["1 5"]);
    assert_eq!(simulation.wait().1, ["disconnect"]);
    assert!(simulation.session.is_closed());
}

#[test]
fn damaged_frames_never_panic_or_stop_the_session() {
    let (mut simulation, recorder) = Simulation::subscribed();
    // The recorder would insist on well-formed values.
    recorder.set_room(0);
    let mut random = fastrand::Rng::with_seed(4);
    let frames = [
        Request::Subscribed { id: 1, path: "t/a", spec: Spec::time_series(DataType::Json) }
            .frame(ONE_WAY, 29),
        Frame::value(1, b"\x00\x01\x02\x01a\x02\x61b").encode(),
        Frame::delta(1, b"\x00\x07\x41c").encode(),
        Request::Unsubscribed { id: 1, reason: Reason::Removed }.frame(ONE_WAY, 29),
    ];
    for _ in 0..20_000 {
        let mut frame = frames[random.usize(..frames.len())].clone();
        if random.bool() {
            let position = random.usize(..frame.len());
            frame[position] = random.u8(..);
        }
        simulation.receive(frame);
        if !simulation.session.is_open() {
            simulation.connect();
        }
    }
    assert!(recorder.take().iter().any(|line| line.contains("lost")));
}
