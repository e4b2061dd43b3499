//! The HTTP source.

use std::fs;

use apache_avro::types::Value as Avro;
use apache_avro::{Codec, Schema, Writer};
use gateway_dev::tls::Certificates;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::http_support::{Recorder, client_builder, post, send, url_of, with_tls};
use crate::world::{Launch, World, texts};

const TOKEN: &str = "token-s3cret";

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Sends `start`, and nothing more, and gives the answer's status.
async fn status_after(url: &str, start: &str) -> String {
    let mut stream = TcpStream::connect(url.strip_prefix("http://").unwrap()).await.unwrap();
    stream.write_all(start.as_bytes()).await.unwrap();
    let mut line = [0; "HTTP/1.1 200".len()];
    stream.read_exact(&mut line).await.unwrap();
    String::from_utf8_lossy(&line["HTTP/1.1 ".len()..]).into_owned()
}

#[tokio::test(flavor = "multi_thread")]
async fn each_fault_has_its_status() {
    let mut world = World::new().await;
    let mut gateway = world.launch(&["httpToKafka"]).env("TOKEN", TOKEN).spawn();
    let base = url_of(&gateway).await;
    let url = format!("{base}/a/b");
    let signed = |body: &str| post(&url, body.to_owned()).bearer_auth(TOKEN);
    for (request, status) in [
        (post(&url, "1"), 401),
        (post(&url, "1").bearer_auth("token-s3creT"), 401),
        (client_builder().build().unwrap().get(&url).bearer_auth(TOKEN), 405),
        (signed(""), 400),
        (signed(&"1".repeat(4 << 20)), 413),
        (signed("1").header("content-encoding", "gzip"), 415),
        (signed("1").header("x-long", "x".repeat(20_000)), 431),
    ] {
        assert_eq!(send(request).await.status, status);
    }
    let head = format!("POST /a HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer {TOKEN}\r\n");
    assert_eq!(status_after(&base, &format!("{head}Content-Length: 1001\r\n\r\n")).await, "413");
    let chunk = format!("{head}Transfer-Encoding: chunked\r\n\r\nffff\r\n{}", "1".repeat(1001));
    assert_eq!(status_after(&base, &chunk).await, "413");

    let answer = send(signed("{\"a\":1}\n\n{oops\n{\"a\":3}")).await;
    let body = parse(&answer.body);
    assert_eq!((answer.status, &body["messages"], &body["failed"]), (400, &json!(3), &json!(1)));
    assert_eq!((&body["failures"][0]["message"], &body["failures"][0]["offset"]), (&json!(2), &json!(3)));
    let mut arrived = texts(&world.new_records());
    arrived.sort();
    assert_eq!(arrived, [r#"web.a.b null {"a":1}"#, r#"web.a.b null {"a":3}"#]);
    assert_eq!(gateway.terminate().await, 0);
    assert!(!gateway.log().contains(TOKEN) && !gateway.log().contains("dead_letters"));
}

#[tokio::test(flavor = "multi_thread")]
async fn no_success_comes_before_kafka_has_confirmed() {
    let mut world = World::new().await;
    let gateway = world.launch(&["httpToKafka"]).env("TOKEN", TOKEN).spawn();
    let url = format!("{}/t", url_of(&gateway).await);
    world.broker_down();
    let answer = send(post(&url, "1").bearer_auth(TOKEN)).await;
    assert_eq!((answer.status, &answer.headers["retry-after"]), (503, &"1".parse().unwrap()));
    let waiting = tokio::spawn(send(post(&url, "2").bearer_auth(TOKEN)));
    world.broker_up();
    assert_eq!(waiting.await.unwrap().status, 200);
    assert!(texts(&world.new_records()).contains(&"web.t null 2".to_owned()));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_path_is_the_topic_and_credentials_are_no_headers() {
    let gateway = Launch::new(&["httpEnvelope"]).env("LISTEN", "0").spawn();
    let url = format!("{}/a%20b/c?q=1", url_of(&gateway).await);
    let mut request = client_builder().build().unwrap().put(&url).body("\u{feff}one\r\ntwo\r\n");
    for name in ["X-Kept", "x-kept", "authorization", "cookie", "x-api-key", "x-hop"] {
        request = request.header(name, name);
    }
    assert_eq!(send(request.header("connection", "x-hop")).await.body, "{\"messages\":2}\n");
    let lines: Vec<_> = gateway.output().lines().map(parse).collect();
    assert_eq!([&lines[0]["MSG"], &lines[1]["MSG"], &lines[1]["TOPIC"]], ["one", "two", "a b/c"]);
    assert_eq!(lines[1]["HEADERS"], json!({"x-kept": ["X-Kept", "x-kept"]}));
    assert_eq!(send(post(&url, "x").header("origin", "https://page.test")).await.status, 403);
}

#[tokio::test(flavor = "multi_thread")]
async fn requests_that_share_batches_each_get_their_own_answer() {
    const ROWS: usize = 900;
    let gateway = Launch::new(&["httpCsv"]).spawn();
    let url = url_of(&gateway).await;
    let requests = (0..40).map(|bad| {
        let rows = (0..ROWS).map(|row| if bad % 2 == 1 && row == bad * 20 { "x\n" } else { "1\n" });
        tokio::spawn(send(post(&url, format!("id\n{}", rows.collect::<String>()))))
    });
    for (bad, request) in requests.collect::<Vec<_>>().into_iter().enumerate() {
        let answer = request.await.unwrap();
        let body = parse(&answer.body);
        assert_eq!((answer.status, &body["messages"]), (200 + bad as u16 % 2 * 200, &json!(ROWS)));
        if bad % 2 == 1 {
            let failure = &body["failures"][0];
            assert_eq!(
                [&body["failed"], &failure["message"], &failure["row"]],
                [1, bad * 20 + 1, bad * 20 + 2]
            );
            assert_eq!(failure["step"], "$JSON_to_Avro");
        }
    }
    let file = fs::read_to_string(gateway.work_folder().join("orders.jsonl")).unwrap();
    assert_eq!(file.lines().count(), 40 * ROWS - 20);
    let first = parse(file.lines().next().unwrap());
    assert_eq!([&first["MSG"], &first["CONTENT_TYPE"]], ["AgA=", "avro/binary"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_full_or_ending_service_says_so() {
    let server = Recorder::start(&[], None).await;
    let mut gateway =
        Launch::new(&["httpRelay"]).env("URL", &server.url).env("GATEWAY_DRAIN_SECONDS", "60").spawn();
    let url = format!("{}/held", url_of(&gateway).await);
    let mut requests = tokio::task::JoinSet::new();
    let held = tokio::spawn(send(post(&url, "small")));
    server.sees(1).await;
    for _ in 0..5 {
        requests.spawn(post(&url, vec![0; 15 << 20]).send());
    }
    let first = requests.join_next().await.unwrap().unwrap().unwrap();
    assert!(first.status() == 503 && first.text().await.unwrap().contains("full"));
    gateway.signal();
    gateway.logs("shutting down").await;
    assert_eq!(send(post(&url, "late")).await.status, 503);
    assert_eq!(gateway.terminate().await, 1);
    assert_eq!(held.await.unwrap().status, 503);
    assert!(!gateway.log().contains("dead_letters"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stalled_body_is_given_up() {
    let gateway = Launch::new(&["httpEnvelope"]).env("LISTEN", "0").spawn();
    let start = "POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 9\r\n\r\nhalf\n";
    assert_eq!(status_after(&url_of(&gateway).await, start).await, "408");
    assert_eq!(gateway.output(), "");
}

#[tokio::test(flavor = "multi_thread")]
async fn only_a_client_with_a_certificate_gets_in() {
    let (ours, other) = (Certificates::generate().unwrap(), Certificates::generate().unwrap());
    let gateway = with_tls(Launch::new(&["httpMutual"]), &ours.server, &ours.ca_pem).spawn();
    let url = url_of(&gateway).await;
    for (identity, is_let_in) in [(None, false), (Some(&other.client), false), (Some(&ours.client), true)] {
        let ca = reqwest::Certificate::from_pem(ours.ca_pem.as_bytes()).unwrap();
        let mut client = client_builder().tls_certs_only([ca]);
        if let Some(identity) = identity {
            let pem = format!("{}{}", identity.cert_pem, identity.key_pem);
            client = client.identity(reqwest::Identity::from_pem(pem.as_bytes()).unwrap());
        }
        assert_eq!(client.build().unwrap().post(&url).body("1").send().await.is_ok(), is_let_in);
    }
    assert_eq!(gateway.output(), "1\n");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unsafe_or_impossible_listener_stops_start_up() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let listen = |address: &str| Launch::new(&["httpEnvelope"]).env("LISTEN", address);
    let tls = Certificates::generate().unwrap();
    let mutual = || with_tls(Launch::new(&["httpMutual"]), &tls.server, &tls.ca_pem);
    for (launch, cause) in [
        (listen(&taken.local_addr().unwrap().to_string()), "cannot listen on"),
        (listen("0.0.0.0:0"), "needs a `token`"),
        (listen("somewhere"), "`listen` must be"),
        (
            Launch::new(&["httpToKafka"])
                .env("KAFKA", &taken.local_addr().unwrap().to_string())
                .env("TOKEN", " "),
            "`token` is empty",
        ),
        (mutual().file("KEY", &tls.client.key_pem), "does not fit"),
        (mutual().file("CA", ""), "`tls.ca` holds no"),
    ] {
        let mut gateway = launch.spawn();
        assert_eq!(gateway.finish().await, 2);
        assert!(gateway.log().contains(cause), "{cause}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_avro_file_of_another_version_of_the_schema_is_resolved() {
    let fields = json!([{"name": "note", "type": "string"}, {"name": "id", "type": ["null", "int"]}]);
    let schema = Schema::parse(json!({"type": "record", "name": "test.Order", "fields": fields})).unwrap();
    let mut writer = Writer::with_codec(&schema, Vec::new(), Codec::Null).unwrap();
    for (branch, id) in [(1, Avro::Int(1)), (0, Avro::Null), (1, Avro::Int(3))] {
        let fields = vec![("note".into(), "n".into()), ("id".into(), Avro::Union(branch, id.into()))];
        writer.append_value(Avro::Record(fields)).unwrap();
    }
    let gateway = Launch::new(&["httpAvro"]).spawn();
    let body = parse(&send(post(&url_of(&gateway).await, writer.into_inner().unwrap())).await.body);
    assert_eq!([&body["messages"], &body["failed"], &body["failures"][0]["message"]], [3, 1, 2]);
    assert_eq!(gateway.output(), "{\"id\":1,\"items\":[]}\n{\"id\":3,\"items\":[]}\n");
}
