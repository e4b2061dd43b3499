//! `<Messages>` documents.

use std::fs;

use gateway_dev::kafka::Record;

use crate::http_support::{post, send, url_of};
use crate::world::{Gateway, Launch, World, texts, until};

async fn publish(launch: Launch, document: impl AsRef<[u8]>, code: i32) -> Gateway {
    let mut gateway = launch.spawn();
    gateway.write(document.as_ref());
    assert_eq!(gateway.finish().await, code);
    gateway
}

fn sorted(world: &mut World) -> Vec<Record> {
    let mut records = world.new_records();
    records.sort_by(|a, b| a.value.cmp(&b.value));
    records
}

#[tokio::test(flavor = "multi_thread")]
async fn both_body_forms_mix_and_the_input_is_echoed() {
    let document = "\u{feff}<?xml version=\"1.0\" encoding=\"UTF-8\"?>\r
<Messages>\r
<!-- With headers -->
    <Message key=\"k\">
        <Headers>
            <Header key=\"h\">value 1</Header>
            <Header key=\"h\">value 2</Header>
        </Headers>
        <Body>1 &amp; more</Body>
    </Message>
    <Message key=\"k\">
        <Body><two a=\"&lt;\"/></Body>
    </Message>
    <Message>
        <Body>3</Body>
    </Message>
\t<Message>\n\t\t<!-- Only a comment. -->\n\t</Message>
</Messages>";
    let mut world = World::new().await;
    let gateway = publish(world.launch(&["publish"]), document, 0).await;
    assert_eq!(gateway.output(), document);
    assert!(gateway.log().contains("\nstatus 1\n"));
    let records = sorted(&mut world);
    let wanted = [r"null \n\t\t\n\t", "k 1 & more", "null 3", r#"k <two a="&lt;"/>"#];
    assert_eq!(texts(&records), wanted.map(|text| format!("published {text}")));
    assert_eq!(records[1].headers, ["value 1", "value 2"].map(|value| ("h".into(), Some(value.into()))));
}

#[tokio::test(flavor = "multi_thread")]
async fn every_type_has_javas_bytes() {
    let cases: [(&str, &str, &[u8]); 9] = [
        ("BYTES", " /wA B ", b"\xff\0\x01"),
        ("BYTEARRAY", "/w", b"\xff"),
        ("DOUBLE", " 1.5 ", b"\x3f\xf8\0\0\0\0\0\0"),
        ("FLOAT", "1.5", b"\x3f\xc0\0\0"),
        ("INTEGER", " 5428 ", b"\0\0\x15\x34"),
        ("LONG", "-2", b"\xff\xff\xff\xff\xff\xff\xff\xfe"),
        ("SHORT", "5428", b"\x15\x34"),
        ("STRING", " é ", b" \xc3\xa9 "),
        ("UUID", " 055B93A8-4eda-41d8-8b73-b852a1d4da1e", b"055b93a8-4eda-41d8-8b73-b852a1d4da1e"),
    ];
    let mut world = World::new().await;
    for (name, text, _) in cases {
        let document = format!("<Messages><Message key='{text}'>{text}</Message></Messages>");
        publish(world.launch(&[&format!("publish{name}")]), document, 0).await;
    }
    let mut wanted = cases.map(|(_, _, bytes)| (Some(bytes.to_vec()), Some(bytes.to_vec())));
    wanted.sort();
    assert_eq!(
        sorted(&mut world).into_iter().map(|record| (record.key, record.value)).collect::<Vec<_>>(),
        wanted
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn none_leaves_a_key_out_with_a_warning() {
    let mut world = World::new().await;
    for (message, warns) in [("<Message key='k'>a</Message>", true), ("<Message>b</Message>", false)] {
        let gateway =
            publish(world.launch(&["publishNoKeys"]), format!("<Messages>{message}</Messages>"), 0).await;
        assert_eq!(gateway.log().contains("keys are left out"), warns);
    }
    assert_eq!(texts(&sorted(&mut world)), ["published null a", "published null b"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn one_bad_message_keeps_the_whole_document_back() {
    let mut world = World::new().await;
    let huge = format!("<Message>{}</Message>", "x".repeat(1 << 20));
    for (service, second, cause) in [
        ("publishSHORT", "<Message>2</Message>", "it has no `key` attribute"),
        ("publishSHORT", "<Message key='2'>40000</Message>", "not a valid SHORT: the number is out of range"),
        ("publishSHORT", "<Message key='x'>2</Message>", "key: not a valid SHORT"),
        ("publish", "<Message>", "not well-formed XML"),
        ("publish", &huge, "larger than Kafka's"),
        ("publishConverted", "<Message>{</Message>", "at $Object_to_JSON"),
    ] {
        let document = format!("<Messages><Message key='1'>1</Message>{second}</Messages>");
        let gateway = publish(world.launch(&[service]), document, 1).await;
        assert!(gateway.log().contains(&format!("\nstatus -1: message 2: {cause}")), "{cause}");
        assert!(gateway.output().is_empty() && !gateway.log().contains("dead_letters"));
    }
    assert_eq!(world.new_records(), []);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_document_is_read_in_its_own_encoding() {
    let document = "<Messages><Message>\"é\"</Message></Messages>";
    let utf16: Vec<u8> = format!("\u{feff}{document}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 =
        format!("<?xml version='1.0' encoding='ISO-8859-1'?>{document}").chars().map(|c| c as u8).collect();
    for input in [utf16, latin1] {
        assert_eq!(publish(Launch::new(&["publishConverted"]), input, 0).await.output(), "\"é\"\n");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn there_is_no_echo_while_kafka_is_down() {
    let world = World::new().await;
    world.broker_down();
    let mut gateway = world.launch(&["publish"]).env("GATEWAY_DRAIN_SECONDS", "0").spawn();
    gateway.write(b"<Messages><Message>a</Message></Messages>");
    // This only ends its input.
    let _ = tokio::time::timeout(std::time::Duration::ZERO, gateway.finish()).await;
    gateway.logs("Connection refused").await;
    assert_eq!(gateway.terminate().await, 1);
    assert!(gateway.output().is_empty() && gateway.log().contains("status -1: the sink has not confirmed"));
}

#[tokio::test(flavor = "multi_thread")]
async fn over_http_the_echo_is_the_body_and_the_status_a_header() {
    let mut world = World::new().await;
    let gateway = world.launch(&["publishOverHttp"]).spawn();
    let url = url_of(&gateway).await;
    let answer = send(post(&url, "<Messages><Message>1</Message><Message>x</Message></Messages>")).await;
    assert!(answer.status == 400 && answer.headers["gateway-status"] == "-1");
    assert!(answer.body.contains("message 2: not a valid LONG"), "{}", answer.body);
    let document = "<Messages>\n\t<Message>5428</Message>\n</Messages>\n";
    let answer = send(post(&url, document).header("x-other", "1")).await;
    assert!(answer.status == 200 && answer.headers["gateway-status"] == "1" && answer.body == document);
    let records = world.new_records();
    assert_eq!(texts(&records), [r"published null \x00\x00\x00\x00\x00\x00\x154"]);
    assert_eq!(records[0].headers, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_document_in_a_folder_is_one_dead_letter() {
    let gateway = Launch::new(&["publishFolder"]).spawn();
    gateway.logs("started").await;
    let bad = "<Messages><Message>1</Message><Message>x</Message></Messages>";
    for (name, document) in [("bad.xml", bad), ("good.xml", &bad.replace('x', "2"))] {
        fs::write(gateway.work_folder().join("in").join(name), document).unwrap();
    }
    let done = || fs::read_dir(gateway.work_folder().join("done")).ok().map(Iterator::count);
    assert!(until(|| done().filter(|count| *count == 2)).await.is_some());
    assert_eq!(gateway.output(), "1\n2\n");
    let letter = &gateway.dead_letters("publishFolder", 1).await[0];
    assert!(letter["value"] == bad && letter["reason"].to_string().contains("message 2"), "{letter}");
}
