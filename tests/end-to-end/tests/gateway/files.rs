//! Files as sources and sinks, and `convert`.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use apache_avro::types::Value as Avro;
use apache_avro::{Codec, Reader, Schema, Writer};
use serde_json::json;

use crate::world::{Gateway, Launch, until};

fn watch(inbox: &Path, data: &Path) -> Gateway {
    Launch::new(&["inbox"])
        .env("IN", inbox.to_str().unwrap())
        .env("GATEWAY_DATA_DIR", data.to_str().unwrap())
        .spawn()
}

fn ids(gateway: &Gateway) -> Vec<i64> {
    gateway
        .output()
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["id"].as_i64().unwrap())
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_watched_file_is_read_once_when_it_is_complete() {
    let (inbox, data) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let file = |name| inbox.path().join(name);
    let mut gateway = watch(inbox.path(), data.path());
    let mut slow = File::create(file("slow.csv")).unwrap();
    slow.write_all(b"id\n2").unwrap();
    for (name, contents) in
        [("a.csv.part", "id\n8"), (".b.csv", "id\n9"), ("c.txt", "id\n7"), ("QUICK.CSV", "ID\r\n1\r\n")]
    {
        fs::write(file(name), contents).unwrap();
    }
    // The later file has settled, so only its open writer holds the earlier one back.
    gateway.prints("\"id\":1,").await;
    slow.write_all(b"2\n").unwrap();
    drop(slow);
    gateway.prints("\"id\":22,").await;
    assert_eq!((gateway.terminate().await, ids(&gateway)), (0, vec![1, 22]));

    fs::write(file("QUICK.CSV"), "id\r\n3\r\n").unwrap();
    let mut tomorrow = watch(inbox.path(), data.path());
    tomorrow.prints("\"id\":3,").await;
    assert_eq!((tomorrow.terminate().await, ids(&tomorrow)), (0, vec![3]));
}

#[tokio::test(flavor = "multi_thread")]
async fn each_csv_row_fails_alone_and_says_where_it_stood() {
    let utf16: Vec<u8> =
        "\u{feff}id;\r\n1;\r\n\r\nmany;\r\n2;3\r\n4;".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let input = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input, utf16).unwrap();
    let mut gateway = Launch::new(&["inbox"]).env("IN", input.path().to_str().unwrap()).spawn();
    assert_eq!((gateway.finish().await, ids(&gateway)), (0, vec![1, 4]));
    let letters = gateway.dead_letters("inbox", 2).await;
    assert_eq!(letters[0]["element"], json!({"index": 1, "nextConverter": 2}));
    assert_eq!((&letters[0]["preview"], &letters[0]["row"]), (&json!({"id": "many"}), &json!(4)));
    assert_eq!(letters[1]["value"], "sep=;\nid;\r\n2;3");
    assert!(letters[1]["reason"].to_string().contains("row 5 has 2 cells"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stopped_file_goes_on_where_it_was() {
    let (inbox, data) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    const ROWS: i64 = 150_000;
    fs::write(
        inbox.path().join("a.csv"),
        (0..ROWS).fold("id\n".to_owned(), |text, id| text + &format!("{id}\n")),
    )
    .unwrap();
    let mut first = watch(inbox.path(), data.path());
    first.prints("\"id\":0,").await;
    assert_eq!(first.terminate().await, 0);
    fs::write(inbox.path().join("b.csv"), format!("id\n{ROWS}")).unwrap();
    let mut second = watch(inbox.path(), data.path());
    second.prints(&format!("\"id\":{ROWS},")).await;
    assert_eq!(second.terminate().await, 0);
    assert!([ids(&first), ids(&second)].concat().into_iter().eq(0..=ROWS));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_sink_s_files_stay_in_its_folder_and_have_one_header() {
    let mut gateway = Launch::new(&["sort"]).spawn();
    let work = gateway.work_folder();
    let json = "{\n  \"kind\": \"a\",\n  \"note\": \"=1+1\"\n}\n{\"kind\": \"../../b\"}\n{\"kind\": \"a\"}\n";
    until(|| work.join("in").is_dir().then_some(())).await.unwrap();
    for moved in ["done/x.json", "done/x-2.json"] {
        fs::write(work.join("in/x.json"), json).unwrap();
        until(|| work.join(moved).exists().then_some(())).await.unwrap();
    }
    assert_eq!(gateway.terminate().await, 0);
    assert_eq!(fs::read_to_string(work.join("out/a.csv")).unwrap(), "kind,note\na,'=1+1\na,\na,'=1+1\na,\n");
    assert!(work.join("out/%2E.%2F..%2Fb.csv").is_file());
    assert_eq!(fs::read_dir(work.join("in")).unwrap().count(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_avro_file_is_a_container_that_survives_a_torn_block() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/orders.avro");
    for id in 1..=2 {
        let mut gateway = Launch::new(&["toAvroFile"]).env("OUT", path.to_str().unwrap()).spawn();
        gateway.write(format!("{{\"id\": {id}}}").as_bytes());
        assert_eq!(gateway.finish().await, 0);
        if id == 1 {
            File::options().append(true).open(&path).unwrap().write_all(b"\x02\x04\x06").unwrap();
        }
    }
    let read = Reader::new(File::open(path).unwrap())
        .unwrap()
        .map(|value| serde_json::Value::try_from(value.unwrap()).unwrap());
    assert_eq!(read.collect::<Vec<_>>(), [json!({"id": 1, "items": []}), json!({"id": 2, "items": []})]);
}

#[tokio::test(flavor = "multi_thread")]
async fn avro_is_read_from_others_containers_or_bare() {
    let schema = Schema::parse_str(include_str!("../../deployment/order.avsc")).unwrap();
    let container = |codec| {
        let mut writer = Writer::with_codec(&schema, Vec::new(), codec).unwrap();
        for id in 1..=2 {
            writer
                .append_value(Avro::Record(vec![
                    ("id".into(), Avro::Long(id)),
                    ("items".into(), Avro::Array(Vec::new())),
                ]))
                .unwrap();
            writer.flush().unwrap();
        }
        writer.into_inner().unwrap()
    };
    let cut_short = [container(Codec::Null), b"\x02\x40".into()].concat();
    let whole =
        [container(Codec::Deflate(Default::default())), container(Codec::Snappy), b"\x02\x00\x04\x00".into()];
    for (bytes, letters) in whole.map(|bytes| (bytes, 0)).into_iter().chain([(cut_short, 1)]) {
        let input = tempfile::NamedTempFile::new().unwrap();
        fs::write(&input, bytes).unwrap();
        let mut gateway = Launch::new(&["fromAvroFile"]).env("IN", input.path().to_str().unwrap()).spawn();
        assert_eq!((gateway.finish().await, ids(&gateway)), (0, vec![1, 2]));
        gateway.dead_letters("fromAvroFile", letters).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_input_is_named_at_start_up() {
    let mut gateway = Launch::new(&["fromAvroFile"]).env("IN", "nowhere.avro").spawn();
    assert_eq!(gateway.finish().await, 2);
    assert!(gateway.log().contains("nowhere.avro"));
}

#[tokio::test(flavor = "multi_thread")]
async fn convert_needs_no_connection_and_leaves_nothing_behind() {
    for (service, input, code, output, log) in [
        ("orders", "\u{feff}{\"id\": 1}\r\n", 0, "\x02\0", ""),
        (
            "orders",
            "{\"id\": true}",
            1,
            "",
            "error: at $JSON_to_Avro: id: expected a long, found a boolean\n",
        ),
        ("inbox", "id\n1\n2", 0, "{\"id\":1,\"items\":[]}\n{\"id\":2,\"items\":[]}\n", ""),
        (
            "inbox",
            "id\n1\n1.5",
            1,
            "",
            "error: at $JSON_to_Avro: [1].id: expected a long, but the number has a fraction\n",
        ),
    ] {
        let mut gateway = Launch::new(&[]).args(&["convert", service]).spawn();
        gateway.write(input.as_bytes());
        assert_eq!(
            (gateway.finish().await, gateway.output(), gateway.log()),
            (code, output.into(), log.into())
        );
        assert_eq!(fs::read_dir(gateway.work_folder()).unwrap().count(), 0);
    }
}
