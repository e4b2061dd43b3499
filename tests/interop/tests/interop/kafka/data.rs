//! What we write Java reads, and the reverse.

use gateway_interop_tests::broker::broker;
use gateway_interop_tests::java::Java;
use serde_json::{Value, json};

use super::{numbered, start};

/// Values as Java prints them.
const TYPES: [(&str, &[&str]); 9] = [
    ("STRING", &["plain", " é語😀 ", ""]),
    ("SHORT", &["-32768", "258", "32767"]),
    ("INTEGER", &["-2147483648", "258", "2147483647"]),
    ("LONG", &["-9223372036854775808", "258", "9223372036854775807"]),
    ("FLOAT", &["-1.5", "0.1", "3.4028235E38"]),
    ("DOUBLE", &["-1.5", "0.1", "1.7976931348623157E308"]),
    ("UUID", &["3f2b8c1e-9d4a-4e7b-a1c5-0b6d8e2f4a79"]),
    ("BYTES", &["AP+A", "AA=="]),
    ("BYTEARRAY", &["AP+A", "AA=="]),
];

fn keyed_by_themselves(texts: &[impl AsRef<str>]) -> (String, Vec<Value>) {
    let texts = texts.iter().map(AsRef::as_ref);
    let messages: String =
        texts.clone().map(|text| format!("<Message key='{text}'>{text}</Message>")).collect();
    let records = texts.map(|text| json!({"partition": 0, "key": text, "value": text, "headers": []}));
    (format!("<Messages>{messages}</Messages>"), records.collect())
}

#[tokio::test]
async fn java_reads_every_type() {
    let mut java = Java::start().await;
    for (name, texts) in TYPES {
        let (topic, (document, records)) = (format!("to-java-{name}"), keyed_by_themselves(texts));
        java.create(&topic, 1).await;
        start(&format!("write-{name}"), &[("TO", &topic)]).await.take(&document).await;
        assert_eq!(java.read(&topic, name, texts.len()).await, records, "{name}");
    }
}

#[tokio::test]
async fn we_read_every_type() {
    let mut java = Java::start().await;
    for (name, texts) in TYPES {
        let topic = format!("from-java-{name}");
        java.create(&topic, 1).await;
        java.write(&topic, name, &[keyed_by_themselves(texts).1, vec![json!({})]].concat()).await;
        let mut gateway = start(&format!("read-{name}"), &[("FROM", &topic)]).await;
        let is_number = ["SHORT", "INTEGER", "LONG", "FLOAT", "DOUBLE"].contains(&name);
        let values = texts.iter().map(|text| if is_number { text.parse().unwrap() } else { json!(text) });
        for value in values.chain([Value::Null]) {
            let envelope = gateway.process.receive().await;
            assert_eq!((&envelope["KEY"], &envelope["MSG"]), (&value, &value), "{name}");
        }
        assert_eq!(gateway.stop().await, Some(0));
    }
}

#[tokio::test]
async fn a_messages_document_arrives_with_its_headers() {
    let mut java = Java::start().await;
    java.create("document", 1).await;
    let document = r#"<Messages>
        <Message key="k"><Headers><Header key="h">1</Header><Header key="h">é</Header></Headers>
            <Body>a &amp; b</Body></Message>
        <Message>bare</Message></Messages>"#;
    start("publish", &[("TO", "document")]).await.take(document).await;
    let expected = [
        json!({"partition": 0, "key": "k", "value": "a & b", "headers": [["h", "1"], ["h", "é"]]}),
        json!({"partition": 0, "key": null, "value": "bare", "headers": []}),
    ];
    assert_eq!(java.read("document", "STRING", 2).await, expected);
}

#[tokio::test]
async fn a_key_goes_to_the_partition_that_java_picks() {
    let mut java = Java::start().await;
    let keys: Vec<_> = (0..200).map(|number| format!("{number}{}", "é".repeat(number % 5))).collect();
    let (document, records) = keyed_by_themselves(&[keys, vec![String::new()]].concat());
    java.create("placed-by-java", 7).await;
    java.create("placed-by-us", 7).await;
    let partitions = java.write("placed-by-java", "STRING", &records).await;
    start("publish", &[("TO", "placed-by-us")]).await.take(&document).await;
    for ours in java.read("placed-by-us", "STRING", records.len()).await {
        let index = records.iter().position(|record| record["key"] == ours["key"]).unwrap();
        assert_eq!(ours["partition"], partitions[index], "{}", ours["key"]);
    }
}

#[tokio::test]
async fn every_codec_works_both_ways() {
    let mut java = Java::start().await;
    let records = numbered(0..100);
    for (number, codec) in (0..).zip(["none", "gzip", "snappy", "lz4", "zstd"]) {
        let (from, to) = (format!("{codec}-from-java"), format!("{codec}-to-java"));
        java.create(&from, 1).await;
        java.create(&to, 1).await;
        java.run(json!({"do": "write", "name": from, "compression": codec, "records": records})).await;
        let mut gateway = start("recompress", &[("FROM", &from), ("TO", &to), ("CODEC", codec)]).await;
        assert_eq!(java.read(&to, "STRING", records.len()).await, records, "{codec}");
        assert_eq!(gateway.stop().await, Some(0));
        for topic in [from, to] {
            assert!(broker().await.stored_codecs(&topic).contains(&number), "{topic}");
        }
    }
}

#[tokio::test]
async fn a_restart_resumes_from_the_committed_offsets() {
    let mut java = Java::start().await;
    java.create("before-restart", 1).await;
    java.create("after-restart", 1).await;
    for end in [50, 100, 150] {
        java.write("before-restart", "STRING", &numbered(end - 50..end)).await;
        let mut gateway = start("restart", &[("FROM", "before-restart"), ("TO", "after-restart")]).await;
        assert_eq!(java.read("after-restart", "STRING", end).await, numbered(0..end));
        assert_eq!(gateway.stop().await, Some(0));
        assert_eq!(java.run(json!({"do": "committed", "name": "restarting"})).await, end);
    }
}
