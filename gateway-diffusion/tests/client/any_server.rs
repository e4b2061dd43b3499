//! Tests that need only a URL and a login, so that they can run against a real server too.
//!
//! Each waits for an update before it makes the next, since a real server may conflate.

use gateway_diffusion::protocol::{Constraint, Request, Target};
use gateway_diffusion::{CallError, Client, DataType, Options, Scalar, ServiceError, Spec, TopicType};

use crate::recorder::{Recorder, text};
use crate::servers::{Branch, on_any_server};

#[tokio::test]
async fn every_value_type_and_null_arrives() {
    on_any_server(|branch| async move {
        let recorder = Recorder::default();
        let _subscription = branch.subscribe("/", &recorder).await;
        for (data_type, value, expected) in [
            (DataType::Json, b"\xa1\x61k\x01".to_vec(), r"json <\xa1ak\x01>"),
            (DataType::Json, vec![0xf6], "json null"),
            (DataType::String, text("é"), "string é"),
            (DataType::String, text(""), "string "),
            (DataType::String, vec![0xf6], "string null"),
            (DataType::Int64, Scalar::Int64(i64::MIN).encode(), "int64 -9223372036854775808"),
            (DataType::Int64, vec![0xf6], "int64 null"),
            (DataType::Double, Scalar::Double(0.1).encode(), "double 0.1"),
            (DataType::Double, vec![0xf6], "double null"),
            (DataType::Binary, vec![0xf6], r"binary <\xf6>"),
            (DataType::Binary, vec![], "binary <>"),
        ] {
            branch.set(data_type.name(), data_type, &value).await;
            recorder.expect(&[expected]).await;
        }
    })
    .await;
}

#[tokio::test]
async fn every_selector_form_gets_its_topics() {
    on_any_server(|branch| async move {
        for path in ["a", "a/b", "a/b/c", "b", "x.y"] {
            branch.set_text(path, "1").await;
        }
        for (selector, expected) in [
            ("@/a/b", &["a/b 1"][..]),
            (">@/x.y", &["x.y 1"]),
            ("?@/[ab]", &["a 1", "b 1"]),
            ("?@/a/", &["a/b 1", "a/b/c 1"]),
            ("?@/a/b//", &["a/b 1", "a/b/c 1"]),
            ("*@/.*b", &["a/b 1", "b 1"]),
            ("#?@/a/b/////>@/b", &["a/b/c 1", "b 1"]),
        ] {
            let recorder = Recorder::default();
            let _subscription = branch.select(&selector.replace('@', &branch.name), &recorder).await;
            recorder.expect_unordered(expected).await;
        }
    })
    .await;
}

#[tokio::test]
async fn small_changes_to_a_large_value_arrive_whole() {
    on_any_server(|branch| async move {
        let recorder = Recorder::default();
        let _subscription = branch.subscribe("/", &recorder).await;
        let mut random = fastrand::Rng::with_seed(3);
        let mut value: String = (0..2000).map(|_| random.alphanumeric()).collect();
        for _ in 0..50 {
            let start = random.usize(..value.len() - 10);
            value.replace_range(start..start + random.usize(..10), &random.u32(..).to_string());
            branch.set_text("a", &value).await;
            recorder.expect(&[&format!("a {value}")]).await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_removed_topic_is_reported_and_can_come_back() {
    on_any_server(|branch| async move {
        let recorder = Recorder::default();
        branch.set_text("a", "1").await;
        let _subscription = branch.subscribe("/", &recorder).await;
        recorder.expect(&["a 1"]).await;
        branch.remove("a").await;
        branch.set("a", DataType::Int64, &[2]).await;
        recorder.expect(&["a ended: Removed", "a 2"]).await;
    })
    .await;
}

#[tokio::test]
async fn subscribers_join_and_leave_without_disturbing_each_other() {
    on_any_server(|branch| async move {
        let (first, second) = (Recorder::default(), Recorder::default());
        for path in ["a", "b", "c"] {
            branch.set_text(path, "1").await;
        }
        let leaving = branch.subscribe("a|b", &first).await;
        first.expect_unordered(&["a 1", "b 1"]).await;

        let _staying = branch.subscribe("b|c", &second).await;
        second.expect_unordered(&["b 1", "c 1"]).await;
        branch.set_text("b", "2").await;
        first.expect(&["b 2"]).await;
        second.expect(&["b 2"]).await;

        drop(leaving);
        let third = Recorder::default();
        let _returning = branch.subscribe("a", &third).await;
        third.expect(&["a 1"]).await;
        branch.set_text("b", "3").await;
        second.expect(&["b 3"]).await;
        assert!(first.take().is_empty());
    })
    .await;
}

#[tokio::test]
async fn a_declined_topic_takes_no_other_with_it() {
    on_any_server(|branch| async move {
        let (picky, open) = (Recorder::declining(DataType::Int64), Recorder::default());
        branch.set(".*", DataType::Int64, &[1]).await;
        branch.set_text("a", "1").await;
        let _picky = branch.subscribe("/", &picky).await;
        picky.expect(&["a 1"]).await;

        let _open = branch.subscribe(r"\.\*", &open).await;
        open.expect(&[".* 1"]).await;
        branch.set_text("a", "2").await;
        picky.expect(&["a 2"]).await;
    })
    .await;
}

#[tokio::test]
async fn a_time_series_replays_its_range_and_goes_on() {
    on_any_server(|branch| async move {
        let (recorder, path) = (Recorder::default(), &branch.path("a"));
        let spec = Spec::time_series(DataType::String).with(Spec::SUBSCRIPTION_RANGE, "limit 2");
        branch.call(Request::AddTopic { path, spec }).await;
        let values = ["zero", "one", "two", "three"].map(text);
        let append =
            |value| branch.call(Request::Append { path, data_type: "string", value, timestamp: None });
        for value in &values[..3] {
            append(value).await;
        }
        let _subscription = branch.subscribe("/", &recorder).await;
        append(&values[3]).await;
        recorder.expect(&["a #1 one", "a #2 two", "a #3 three"]).await;
    })
    .await;
}

#[tokio::test]
async fn an_oversized_value_is_lost_alone() {
    on_any_server(|branch| async move {
        let client = Client::start(Options { max_message_size: 1000, ..branch.options.clone() }).unwrap();
        let (branch, recorder) = (Branch { client, ..branch }, Recorder::default());
        branch.set_text("a", &"x".repeat(1_500_000)).await;
        branch.set_text("b", "1").await;
        let _subscription = branch.subscribe("/", &recorder).await;
        recorder
            .expect_unordered(&["a lost: the value is larger than the maximum message size", "b 1"])
            .await;

        // It shrinks by a delta, against a value that the client never had.
        let small = "x".repeat(900);
        branch.set_text("a", &small).await;
        while recorder.next(1).await != [format!("a {small}")] {}
        assert!(recorder.take_statuses().is_empty());
    })
    .await;
}

#[tokio::test]
async fn a_refused_call_gives_its_code() {
    on_any_server(|branch| async move {
        let target = Target::Existing(TopicType::Value(DataType::Int64));
        let request =
            Request::Set { path: &branch.path("a"), target, value: &[1], constraint: Constraint::None };
        let outcome = branch.publisher.call(&request, |_| ()).await;
        assert!(
            matches!(
                outcome,
                Err(CallError::Refused(ServiceError { code: ServiceError::NO_SUCH_TOPIC, .. }))
            ),
            "{outcome:?}"
        );
    })
    .await;
}
