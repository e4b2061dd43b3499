//! Dead letters, and the way back from them.

use std::fs;

use gateway_dev::kafka::Record;
use gateway_diffusion::Scalar;
use serde_json::{Value, json};

use crate::http_support::Recorder;
use crate::world::{Gateway, Launch, World, until};

async fn failing(service: &str, url: &str, input: &str) -> Gateway {
    let mut gateway = Launch::new(&[service]).env("REFUSED", "bad").env("URL", url).spawn();
    gateway.write(input.as_bytes());
    assert_eq!(gateway.finish().await, 0);
    gateway
}

fn replay(gateway: &mut Gateway, refused: &str, arguments: &[&str]) -> (i32, String) {
    gateway.set_env("REFUSED", refused);
    tokio::task::block_in_place(|| gateway.command(&[&["replay"], arguments].concat()))
}

fn bodies(server: &Recorder) -> Vec<String> {
    server.seen().into_iter().map(|seen| seen.body).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn what_fails_again_stays_and_so_does_what_is_no_letter() {
    let server = Recorder::start(&[], None).await;
    let mut gateway = failing("picky", &server.url, "bad 1\ngood\nbad and worse\nbad 3\n").await;
    let file = gateway.work_folder().join("gateway-data/dead-letters/picky.jsonl");
    let saved_by_an_editor = format!(
        "\u{feff}{}\r\n{{\"version\":2}}\n",
        fs::read_to_string(&file).unwrap().replace('\n', "\r\n")
    );
    fs::write(&file, saved_by_an_editor).unwrap();

    let (code, log) = replay(&mut gateway, "worse", &["picky"]);
    assert!(code == 1 && log.contains("needs a later release"), "{log}");
    assert_eq!(bodies(&server), ["good", "bad 1", "bad 3"]);
    let letters = gateway.dead_letters("picky", 2).await;
    assert_eq!(
        [&letters[0]["value"], &letters[0]["offset"], &letters[1]],
        [&json!("bad and worse"), &json!(3), &json!({"version": 2})]
    );

    fs::write(&file, letters[0].to_string()).unwrap();
    assert_eq!(replay(&mut gateway, "nothing", &["picky"]).0, 0);
    assert_eq!(replay(&mut gateway, "nothing", &["picky"]).0, 0);
    assert_eq!(bodies(&server)[3..], ["bad and worse"]);
    assert_eq!(replay(&mut gateway, "nothing", &["picky", "--data-dir", "elsewhere"]).0, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_interrupted_replay_loses_nothing() {
    let server = Recorder::start(&[200, 200], None).await;
    let all: Vec<String> = (0..2000).map(|number| format!("bad {number}")).collect();
    let mut gateway = failing("picky", &format!("{}/held", server.url), &all.join("\n")).await;
    gateway.set_env("REFUSED", "nothing");
    gateway.set_env("GATEWAY_DRAIN_SECONDS", "0");
    gateway.restart_with(&["replay", "picky"]);
    server.sees(1).await;
    assert!(gateway.command(&["replay", "picky"]).1.contains("another replay"));
    gateway.restart();
    server.sees(2).await;
    assert_eq!(gateway.terminate().await, 1);
    gateway.dead_letters("picky", all.len()).await;

    server.holds.send_replace(false);
    assert_eq!(replay(&mut gateway, "nothing", &["picky"]).0, 0);
    assert_eq!(bodies(&server)[2..], all);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_element_resumes_after_its_split() {
    let mut gateway = failing("pickyRows", "", "a,b\n1,good\n2,bad\n3,bad and worse\n").await;
    let (code, output) = replay(&mut gateway, "worse", &["pickyRows", "--log", "off"]);
    assert_eq!((code, &*output), (1, "{\"a\":\"2\",\"b\":\"bad\"}\n"));
    assert_eq!(
        gateway.dead_letters("pickyRows", 1).await[0]["element"],
        json!({"index": 2, "nextConverter": 2})
    );
    assert_eq!(
        replay(&mut gateway, "nothing", &["pickyRows", "--log", "off"]).1,
        "{\"a\":\"3\",\"b\":\"bad and worse\"}\n"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_refused_document_is_read_again() {
    let document = "<Messages><Message>good</Message><Message>bad</Message></Messages>";
    let mut gateway = Launch::new(&["pickyDocuments"]).env("REFUSED", "bad").file("in.xml", document).spawn();
    assert_eq!((gateway.finish().await, &*gateway.output()), (0, ""));
    assert_eq!(
        replay(&mut gateway, "nothing", &["pickyDocuments", "--log", "off"]),
        (0, "good\nbad\n".into())
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_newer_value_is_overwritten_only_when_asked() {
    let world = World::new().await;
    let mut gateway = world.launch(&["pickyTopics"]).env("REFUSED", "bad").subscribed().await;
    for (path, text) in
        [("words/a", "bad 1"), ("words/a", "newer"), ("words/b", "bad 2"), ("words/b", "bad 3")]
    {
        world.set_string(path, text).await;
    }
    gateway.dead_letters("pickyTopics", 3).await;
    let holds = |path, text: &str| {
        world.diffusion.topic(path).unwrap().1 == Some(Scalar::String(text.into()).encode())
    };

    assert_eq!(replay(&mut gateway, "nothing", &["pickyTopics"]).0, 1);
    assert!(holds("copy/a", "newer") && holds("copy/b", "bad 3"));
    assert!(gateway.dead_letters("pickyTopics", 1).await[0]["reason"].to_string().contains("--overwrite"));
    assert_eq!(replay(&mut gateway, "nothing", &["pickyTopics", "--overwrite"]).0, 0);
    assert!(holds("copy/a", "bad 1"));

    world.set_string("words/a", "newest").await;
    assert!(until(|| holds("copy/a", "newest").then_some(())).await.is_some());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_topic_keeps_letters_and_gives_each_to_one_replay() {
    let mut world = World::new().await;
    ["in", "letters"].into_iter().for_each(|topic| world.kafka.ensure_topic(topic));
    let headers = vec![("h".to_owned(), Some(b"1".to_vec())), ("h".to_owned(), None)];
    let record = |value: &str| Record {
        topic: "in".into(),
        key: Some(b"k".into()),
        headers: headers.clone(),
        value: Some(value.into()),
        ..Record::default()
    };
    world.kafka.write(&["bad", "bad and worse", "good"].map(record)).unwrap();
    let mut gateway = world.launch(&["pickyRecords"]).env("REFUSED", "bad").spawn();
    let letter = world.records(5).await.swap_remove(3);
    assert_eq!(
        (&*letter.topic, letter.key, letter.value),
        ("letters", Some(b"k".into()), Some(b"bad".into()))
    );
    assert!(
        letter.headers.contains(&(
            "gateway.reason".into(),
            Some(b"the converter returned an error: it is refused".into())
        )),
        "{:?}",
        letter.headers
    );
    assert_eq!(gateway.terminate().await, 0);

    let (code, output) = replay(&mut gateway, "worse", &["pickyRecords", "--log", "off"]);
    let replayed: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(
        (code, &replayed["MSG"], &replayed["KEY"], &replayed["OFFSET"]),
        (1, &json!("bad"), &json!("k"), &json!(0))
    );
    assert_eq!(replayed["HEADERS"], serde_json::from_str::<Value>(&gateway.output()).unwrap()["HEADERS"]);
    let (code, output) = replay(&mut gateway, "nothing", &["pickyRecords", "--log", "off"]);
    assert!(code == 0 && output.lines().count() == 1 && output.contains("worse"), "{output}");
    assert_eq!(replay(&mut gateway, "nothing", &["pickyRecords", "--log", "off"]), (0, String::new()));
    gateway.dead_letters("pickyRecords", 0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_full_file_holds_the_source_until_a_replay_makes_room() {
    let server = Recorder::start(&[], None).await;
    let launch = Launch::new(&["picky"]).env("REFUSED", "bad").env("URL", &server.url);
    let mut gateway = launch.env("GATEWAY_DEAD_LETTER_BYTES", "10").monitored().spawn();
    gateway.write(b"bad 1\n");
    gateway.dead_letters("picky", 1).await;
    gateway.write(b"bad 2\n");
    gateway.answers("/readyz", 503, "it is full").await;
    assert_eq!(replay(&mut gateway, "nothing", &["picky"]).0, 0);
    gateway.answers("/readyz", 200, "").await;
    assert_eq!(gateway.dead_letters("picky", 1).await[0]["value"], "bad 2");
}
