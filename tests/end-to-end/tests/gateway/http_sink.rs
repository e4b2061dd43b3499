//! The HTTP sink.

use std::io::{BufRead, BufReader, Write};
use std::time::Duration;

use gateway_dev::tls::Certificates;
use serde_json::{Value, json};

use crate::http_support::{ANSWER_BODY, Recorder, post, send, url_of, with_tls};
use crate::world::{Gateway, Launch};

const SECRET: &str = "url-s3cret";

async fn run(launch: Launch, url: &str, input: &str) -> Gateway {
    let mut gateway = launch.env("URL", url).env("SECRET", SECRET).spawn();
    gateway.write(input.as_bytes());
    assert_eq!(gateway.finish().await, 0);
    gateway
}

fn ids(count: usize) -> String {
    (0..count).map(|id| format!("{{\"id\":{id}}}\n")).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn what_a_message_supplies_stays_data() {
    let server = Recorder::start(&[], None).await;
    let input = "{\"id\":\"a/b?c#\\r\\nX-Added: 1\"}\n{\"id\":\"..\"}\n";
    let gateway = run(Launch::new(&["httpPost"]), &server.url, input).await;
    let [seen] = &server.seen()[..] else { panic!("not one request") };
    assert_eq!(seen.target, format!("/items/a%2Fb%3Fc%23%0D%0AX-Added%3A%201?secret={SECRET}"));
    assert_eq!(seen.headers["x-id"], "a/b?c#%0D%0AX-Added: 1");
    assert_eq!(seen.headers["content-type"], "application/json");
    assert_eq!(Some(&*seen.body), input.lines().next());
    assert!(gateway.dead_letters("httpPost", 1).await[0]["reason"].to_string().contains("`..`"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_refused_row_is_a_dead_letter_and_the_rest_go_on_in_order() {
    let server = Recorder::start(&[400, 200, 413, 415, 422], None).await;
    let gateway = run(Launch::new(&["httpPost"]), &server.url, &ids(200)).await;
    assert_eq!(server.seen().iter().map(|seen| seen.body.clone() + "\n").collect::<String>(), ids(200));
    let letters = gateway.dead_letters("httpPost", 4).await;
    assert_eq!(letters.iter().map(|letter| letter["offset"].clone()).collect::<Vec<_>>(), [1, 3, 4, 5]);
    assert_eq!(letters[0]["reason"], "the server answered 400 Bad Request");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_outage_holds_the_row_and_no_redirect_is_followed() {
    let outages = [429, 302, 307, 401, 403, 404, 408, 500, 503];
    let server = Recorder::start(&outages.map(|status| [status, 200]).concat(), None).await;
    let gateway = run(Launch::new(&["httpPost"]), &server.url, &ids(outages.len())).await;
    let seen = server.seen();
    let wanted = (0..2 * outages.len()).map(|attempt| format!("/items/{}?secret={SECRET}", attempt / 2));
    assert!(seen.iter().map(|seen| seen.target.clone()).eq(wanted));
    assert!(seen[1].at - seen[0].at >= Duration::from_secs(1), "Retry-After is honoured");
    let log = gateway.log();
    assert!(log.contains("redirects are not followed") && !log.contains("dead_letters"));
    assert!(!log.contains(SECRET) && !log.contains(ANSWER_BODY));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_path_holds_back_only_its_own_messages() {
    let server = Recorder::start(&[], None).await;
    let gateway = Launch::new(&["httpRelay"]).env("URL", &server.url).spawn();
    let url = url_of(&gateway).await;
    let first = tokio::spawn(send(post(&format!("{url}/held"), "1")));
    server.sees(1).await;
    let others = ["held", "free"].map(|path| tokio::spawn(send(post(&format!("{url}/{path}"), "2"))));
    server.sees(2).await;
    assert_eq!(server.seen()[1].target, "/free");
    assert!(!first.is_finished());
    server.holds.send_replace(false);
    for request in others.into_iter().chain([first]) {
        assert_eq!(request.await.unwrap().status, 200);
    }
    assert_eq!(server.seen()[2].headers["content-type"], "application/octet-stream");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_content_type_may_be_set_or_be_an_envelopes() {
    let server = Recorder::start(&[], None).await;
    run(Launch::new(&["httpPostTyped"]), &server.url, "note\n").await;
    run(Launch::new(&["httpPostEnvelope"]), &server.url, "7\n").await;
    let seen = server.seen();
    assert!(seen[0].headers.get_all("content-type").iter().eq(["text/x-note"]));
    assert_eq!(seen[1].headers["content-type"], "application/json");
    let wanted = json!({
        "MSG": 7, "KEY": null, "HEADERS": {}, "TIMESTAMP": null, "TOPIC": "stdin", "PARTITION": null, "OFFSET": 1,
        "CONTENT_TYPE": "text/plain; charset=utf-8",
    });
    assert_eq!(serde_json::from_str::<Value>(&seen[1].body).unwrap(), wanted);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_servers_certificate_and_name_are_verified() {
    let launch = |ca: &Certificates| with_tls(Launch::new(&["httpPostCsv"]), &ca.client, &ca.ca_pem);
    let (ours, misnamed) =
        (Certificates::generate().unwrap(), Certificates::for_hosts(&["other.test"]).unwrap());
    let server = Recorder::start(&[], Some(&ours)).await;
    run(launch(&ours), &server.url, &ids(1)).await;
    assert_eq!(server.seen()[0].body, "id\n0\n");
    assert_eq!(server.seen()[0].headers["content-type"], "text/csv; charset=utf-8");

    for presented in [&ours, &misnamed] {
        let server = Recorder::start(&[], Some(presented)).await;
        let mut gateway = launch(&misnamed).env("URL", &format!("{}/{SECRET}", server.url)).spawn();
        gateway.write(ids(1).as_bytes());
        gateway.logs("invalid peer certificate").await;
        assert!(server.seen().is_empty() && !gateway.log().contains(SECRET));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_sink_presents_its_certificate() {
    let tls = Certificates::generate().unwrap();
    let receiver = with_tls(Launch::new(&["httpMutual"]), &tls.server, &tls.ca_pem).spawn();
    let sender = with_tls(Launch::new(&["httpPostMutual"]), &tls.client, &tls.ca_pem);
    run(sender, &url_of(&receiver).await, &ids(3)).await;
    assert_eq!(receiver.output(), ids(3));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_login_in_the_url_is_basic_authentication() {
    let server = Recorder::start(&[], None).await;
    run(Launch::new(&["httpPostTyped"]), &server.url.replace("//", "//me:p%40ss@"), "note\n").await;
    let headers = &server.seen()[0].headers;
    assert_eq!(headers["authorization"], "Basic bWU6cEBzcw==");
    assert_eq!(Some(headers["host"].to_str().unwrap()), server.url.strip_prefix("http://"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_closes_each_connection_is_no_outage() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        for mut stream in listener.incoming().take(20).map(Result::unwrap) {
            BufReader::new(&stream).skip_until(b'}').unwrap();
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok").unwrap();
        }
    });
    let log = run(Launch::new(&["httpPost"]), &url, &ids(20)).await.log();
    server.join().unwrap();
    assert!(log.contains("delivered=20") && !log.contains("holding"), "{log}");
}
