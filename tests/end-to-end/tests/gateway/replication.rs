//! Diffusion as a target, in each of the vendor's service types.

use gateway_dev::kafka::Record;
use gateway_diffusion::{DataType, Selector, Spec};

use crate::listener_support::{record, with_header};
use crate::replication_support::{Watcher, set_long, start};

#[tokio::test(flavor = "multi_thread")]
async fn a_replica_has_its_sources_types_nulls_and_removals() {
    let (world, remote) = start().await;
    let watcher = Watcher::start(&remote, "?fromLocal//").await;
    let mut gateway = world.launch_with(&remote, &["toRemote"]).subscribed().await;
    world.set("trade/b", DataType::Binary, vec![0xf6]).await;
    world.set_json("trade/j", r#"{"a":[1.5]}"#).await;
    world.set_string("trade/s é%", "text").await;
    let replicated =
        |lines: &[&str]| Vec::from_iter(lines.iter().map(|it| format!("fromLocal/replicated/trade/{it}")));
    assert_eq!(
        watcher.next(3).await,
        replicated(&[r"b binary \xf6", r#"j json {"a":[1.5]}"#, r#"s é% string "text""#])
    );
    world.set("trade/s é%", DataType::String, vec![0xf6]).await;
    assert_eq!(watcher.next(1).await, replicated(&["s é% string null"]));
    world.diffusion.remove(&Selector::path("trade/j"));
    world.set_long("trade/j", 7).await;
    assert_eq!(watcher.next(2).await, replicated(&["j removed", "j int64 7"]));
    assert_eq!(gateway.terminate().await, 0);
    assert!(remote.topic("fromLocal/replicated/trade/b").is_some());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_topic_type_converts_and_equal_connections_share_a_session() {
    let (world, remote) = start().await;
    let _gateway = world
        .launch_with(&remote, &["toOwnRemote", "doublesAsStrings", "doubledAsStrings"])
        .subscribed()
        .await;
    world.set_double("doubles", 1.5).await;
    let lines = Watcher::start(&remote, "*.*").await;
    assert_eq!(
        lines.next_sorted(3).await,
        [r#"doubled string "3.0""#, "doubles double 1.5", r#"strings string "1.5""#]
    );
    assert_eq!((world.diffusion.sessions(), remote.sessions()), (1, 2));
}

#[tokio::test(flavor = "multi_thread")]
async fn streaming_sends_deltas_and_recovers_from_another_writer() {
    let (world, remote) = start().await;
    let watcher = Watcher::start(&remote, "?fromLocal//").await;
    let _gateway = world.launch_with(&remote, &["toRemote"]).subscribed().await;
    let (path, padding) = ("fromLocal/replicated/trade", "x".repeat(10_000));
    let document = |number: usize| format!(r#"{{"n":{number},"padding":"{padding}"}}"#);
    for number in 0..200 {
        world.set_json("trade", &document(number)).await;
    }
    assert!(
        watcher
            .next(200)
            .await
            .into_iter()
            .eq((0..200).map(|number| format!("{path} json {}", document(number))))
    );
    assert!(remote.update_bytes() < 20_000, "{}", remote.update_bytes());
    remote.set(path, DataType::Json, &[1]).await.unwrap();
    world.set_json("trade", &document(200)).await;
    assert_eq!(watcher.next(2).await, [format!("{path} json 1"), format!("{path} json {}", document(200))]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_topic_goes_with_its_last_source_or_its_session() {
    let (world, remote) = start().await;
    let watcher = Watcher::start(&world.diffusion, "?out//").await;
    let mut gateway = world.launch_with(&remote, &["merged"]).subscribed().await;
    world.set_long("in/a/1", 1).await;
    world.set_long("in/a/2", 2).await;
    world.diffusion.remove(&Selector::path("in/a/2"));
    world.set_long("in/a/1", 3).await;
    world.diffusion.remove(&Selector::path("in/a/1"));
    assert_eq!(watcher.next(4).await, ["out/a int64 1", "out/a int64 2", "out/a int64 3", "out/a removed"]);
    world.set_long("in", 4).await;
    world.set_long("in/b", 5).await;
    assert_eq!(gateway.dead_letters("merged", 1).await[0]["topic"], "in");
    assert_eq!(gateway.terminate().await, 0);
    assert_eq!(watcher.next(2).await, ["out/b int64 5", "out/b removed"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_demand_brings_what_was_asked_for_once_and_nothing_outside_the_branch() {
    let (world, remote) = start().await;
    for path in ["fx/a", "fx/b", "bonds/c", "secret"] {
        set_long(&remote, path, 1).await;
    }
    let _gateway = world.launch_with(&remote, &["fromRemoteOnDemand", "allOnDemand"]).spawn();
    world.diffusion.handled("fx").await;
    assert!(!remote.is_subscribed("fx/a") && !remote.is_subscribed("bonds/c"));
    let all = Watcher::start(&world.diffusion, "*.*").await;
    let _first = Watcher::start(&world.diffusion, "fx/a").await;
    assert_eq!(all.next_sorted(2).await, ["bonds/c int64 1", "fx/a int64 1"]);
    assert!(!remote.is_subscribed("fx/b"));
    let _second = Watcher::start(&world.diffusion, "*fx/b|secret").await;
    assert_eq!(all.next(1).await, ["fx/b int64 1"]);
    set_long(&remote, "fx/a", 2).await;
    assert_eq!(all.next(1).await, ["fx/a int64 2"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn kafka_records_become_topics_and_offsets_follow_the_server() {
    let (world, remote) = start().await;
    let watcher = Watcher::start(&world.diffusion, "?kafka//").await;
    let keyed = |key: &str, value: Option<&str>| Record {
        key: Some(key.into()),
        value: value.map(Into::into),
        ..record("")
    };
    let forged = with_header(keyed("a/b", Some("[2]")), "diffusion.removed", "true");
    world.write([keyed("a/b", Some("1")), forged, keyed("a/b", None), record("3")]);
    let gateway = world.launch_with(&remote, &["subscription"]).spawn();
    assert_eq!(
        watcher.next(3).await,
        ["kafka/in/a%2Fb json 1", "kafka/in/a%2Fb json [2]", "kafka/in/a%2Fb removed"]
    );
    assert!(gateway.dead_letters("subscription", 1).await[0]["reason"].as_str().unwrap().contains("${key}"));
    world.group("Diffusion_Kafka_Adapter_ConsumerGroup").reaches(0, 4).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_topic_that_was_there_keeps_its_properties_and_one_of_another_type_is_left_alone() {
    let (world, remote) = start().await;
    let [same, other] = ["same", "other"].map(|name| format!("fromLocal/replicated/trade/{name}"));
    remote.add(&same, Spec::of(DataType::Int64).with(Spec::PUBLISH_VALUES_ONLY, "true")).unwrap();
    remote.add(&other, Spec::of(DataType::String)).unwrap();
    let watcher = Watcher::start(&remote, "?fromLocal//").await;
    let mut gateway = world.launch_with(&remote, &["toRemote"]).subscribed().await;
    world.set_long("trade/other", 1).await;
    world.diffusion.remove(&Selector::path("trade/other"));
    world.set_long("trade/same", 2).await;
    assert_eq!(watcher.next(1).await, [format!("{same} int64 2")]);
    assert!(
        gateway.dead_letters("toRemote", 1).await[0]["reason"].as_str().unwrap().contains("another type")
    );
    assert_eq!(gateway.terminate().await, 0);
    assert!(remote.topic(&other).is_some());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_service_may_follow_neither_type_nor_series_nor_nulls_nor_removals() {
    let (world, remote) = start().await;
    remote.add("kept/series", Spec::time_series(DataType::Int64)).unwrap();
    let watcher = Watcher::start(&world.diffusion, "?kept//").await;
    let _gateway = world.launch_with(&remote, &["keptAsJson"]).subscribed().await;
    set_long(&remote, "kept/series", 1).await;
    remote.set("kept/series", DataType::Int64, &[0xf6]).await.unwrap();
    remote.remove(&Selector::path("kept/series"));
    set_long(&remote, "kept/series", 2).await;
    assert_eq!(watcher.next(2).await, ["kept/series json 1", "kept/series json 2"]);
    let spec = Spec::of(DataType::Json).with(Spec::DONT_RETAIN_VALUE, "true");
    assert_eq!(world.diffusion.topic("kept/series"), Some((spec, None)));
}
