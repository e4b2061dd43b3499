//! Topics and their values, among several subscribers.

use gateway_diffusion::TopicType;

use super::*;

#[test]
fn a_full_subscriber_catches_up_in_steps_on_just_what_it_dropped() {
    let (mut simulation, slow) = Simulation::subscribed();
    let fast = simulation.subscribe("?t//");
    slow.set_room(1);
    (1..=5).for_each(|id| simulation.topic(id, 0));
    simulation.value(2, 7);
    assert_eq!(slow.take(), ["1 0"]);
    assert_eq!(fast.take().len(), 6);

    slow.set_room(2);
    simulation.value(3, 8);
    simulation.session.resume(0);
    simulation.session.advance(simulation.now);
    assert_eq!(slow.take(), ["3 8", "2 7"]);

    slow.set_room(9);
    simulation.session.resume(0);
    simulation.session.advance(simulation.now);
    assert_eq!(slow.take(), ["5 0", "4 0"]);
    assert_eq!(fast.take(), ["3 8"]);
}

#[test]
fn a_late_subscriber_catches_up_in_bounded_bursts() {
    let (mut simulation, _) = Simulation::subscribed();
    (0..3000).for_each(|id| simulation.topic(id, 0));
    simulation.announce(3000, "t/fleeting", Spec::of(DataType::Int64).with(Spec::DONT_RETAIN_VALUE, "true"));
    simulation.value(3000, 0);
    let late = simulation.subscribe("?t//");
    let first_burst = late.take().len();
    while simulation.session.advance(simulation.now) == Some(simulation.now) {}
    assert!(first_burst < 3000 && first_burst + late.take().len() == 3000);
}

#[test]
fn a_topic_announced_twice_is_no_repeat() {
    let (mut simulation, recorder) = Simulation::subscribed();
    simulation.topic(1, 5);
    simulation.topic(1, 5);
    simulation.value(1, 5);
    simulation.topic(1, 6);
    assert_eq!(recorder.take(), ["1 5", "1 5", "1 6"]);
}

#[test]
fn only_topics_that_nobody_takes_are_given_up() {
    let (mut simulation, _) = Simulation::subscribed();
    let staying = simulation.subscribe("t/1");
    simulation.actions();
    simulation.announce(
        9,
        "t/(old",
        Spec { topic_type: TopicType::Other(20), properties: Default::default() },
    );
    simulation.topic(1, 0);
    simulation.topic(2, 0);
    simulation.session.unsubscribe(0);
    simulation.withdraw(2, Reason::Requested);
    simulation.value(1, 1);
    assert_eq!(simulation.actions(), ["unsubscribe >t/(old", "unsubscribe >t/2"]);
    assert_eq!(staying.take(), ["1 0", "1 1"]);
}

#[test]
fn the_last_subscriber_takes_its_selector_with_it() {
    let (mut simulation, _) = Simulation::subscribed();
    (1..=3).for_each(|id| simulation.topic(id, 0));
    simulation.session.unsubscribe(0);
    (1..=3).for_each(|id| simulation.withdraw(id, Reason::Requested));
    assert_eq!(simulation.actions(), ["unsubscribe ?t//"]);
}

#[test]
fn a_topic_shed_under_back_pressure_is_asked_for_again() {
    let (mut simulation, _) = Simulation::subscribed();
    for (id, reason) in [(1, Reason::BackPressure), (2, Reason::Unauthorised), (3, Reason::Removed)] {
        simulation.topic(id, 0);
        simulation.withdraw(id, reason);
    }
    assert_eq!(simulation.actions(), ["subscribe >t/1"]);
}

#[test]
fn a_bad_delta_costs_one_topic_a_paced_resubscription() {
    let (mut simulation, recorder) = Simulation::subscribed();
    simulation.topic(2, 0);
    recorder.take();
    for pause in [Duration::ZERO, INTERVAL, INTERVAL] {
        simulation.topic(1, 0);
        simulation.receive(Frame::delta(1, b"\x00\x09").encode());
        simulation.receive(Frame::delta(1, b"\x00\x01").encode());
        simulation.value(2, 1);
        assert_eq!(simulation.wait(), (pause, vec!["unsubscribe >t/1".into()]));
        simulation.withdraw(1, Reason::Requested);
        assert_eq!(simulation.actions(), ["subscribe >t/1"]);
        let lost = [
            "1 lost: a copy reaches beyond the previous value",
            "1 lost: a delta follows a value that was lost",
        ];
        assert_eq!(recorder.take(), ["1 0", lost[0], lost[1], "2 1", "1 ended: Requested"]);
    }
}

#[test]
fn replayed_events_are_skipped_but_a_new_series_is_not() {
    let (mut simulation, recorder) = Simulation::subscribed();
    let mut replay = |events: &[(u64, u64)]| {
        simulation.reconnect();
        simulation.announce(1, "t/s", Spec::time_series(DataType::Int64));
        events.iter().for_each(|&(sequence, timestamp)| simulation.event(1, sequence, timestamp));
        recorder.take()
    };
    assert_eq!(replay(&[(0, 100), (1, 100)]), ["s #0 0", "s #1 0"]);
    assert_eq!(replay(&[(0, 100), (1, 100)]), NOTHING);
    assert_eq!(replay(&[]), NOTHING);
    assert_eq!(replay(&[(0, 100), (1, 100), (2, 100)]), ["s #2 0"]);
    assert_eq!(replay(&[(0, 200), (1, 200)]), ["s #0 0", "s #1 0"]);
}

#[test]
fn a_path_that_the_selector_cannot_decide_is_reported() {
    let (mut simulation, _) = Simulation::subscribed();
    let recorder = simulation.subscribe(r"?t/(a|aa)+\1(?=b)");
    simulation.announce(1, &format!("t/{}", "a".repeat(200)), Spec::of(DataType::Json));
    assert!(recorder.take()[0].contains("backtracks too much"));
}
