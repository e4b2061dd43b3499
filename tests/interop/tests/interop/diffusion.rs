//! The vendor's JavaScript client on our server, with our client beside it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use gateway_dev::diffusion::{self, Server};
use gateway_dev::tls::Certificates;
use gateway_diffusion::protocol::{Request, Response, SessionLock};
use gateway_diffusion::{
    Client, DataType, Delivery, Loss, Options, Reason, Scalar, Selector, Status, Subscriber, Subscription,
    Topic, Update,
};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;

use crate::process::{until, within_time};
use crate::vendor_client::{PASSWORD, PRINCIPAL, VendorClient};

async fn start() -> (Server, VendorClient) {
    let login = Some((PRINCIPAL.into(), PASSWORD.into()));
    let server = Server::start(diffusion::Options { login, ..Default::default() }).await.unwrap();
    let vendor = VendorClient::connect(server.url()).await;
    (server, vendor)
}

/// Our client, subscribed to everything. It reports values in the vendor client's form.
struct Ours {
    events: mpsc::UnboundedReceiver<Value>,
    _subscription: Subscription,
}

impl Ours {
    async fn subscribe(server: &Server) -> Self {
        let (principal, password) = (Some(PRINCIPAL.into()), Some(PASSWORD.into()));
        let client = Client::start(Options { principal, password, ..Options::new(server.url()) }).unwrap();
        let (sender, events) = mpsc::unbounded_channel();
        let _subscription = client.subscribe(Selector::parse("?.*//").unwrap(), Reporter(sender));
        let mut ours = Self { events, _subscription };
        assert_eq!(ours.event().await, "Subscribed");
        ours
    }

    async fn event(&mut self) -> Value {
        within_time(self.events.recv()).await.unwrap()
    }
}

struct Reporter(mpsc::UnboundedSender<Value>);

impl Subscriber for Reporter {
    fn offer(&mut self, _: &Topic) -> Option<u64> {
        Some(0)
    }

    fn value(&mut self, topic: &Topic, _: u64, update: Update<'_>) -> Delivery {
        let value = update.value.map(|bytes| match topic.data_type.unwrap() {
            DataType::Binary => bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into(),
            DataType::Json => ciborium::from_reader::<Value, _>(bytes).unwrap(),
            scalar => match Scalar::decode(scalar, bytes).unwrap() {
                Scalar::String(text) => text.into(),
                Scalar::Int64(number) => number.to_string().into(),
                Scalar::Double(number) => number.into(),
            },
        });
        let mut event = json!({"path": *topic.path, "value": value});
        if let Some(meta) = update.event {
            event["sequence"] = meta.sequence.into();
        }
        self.0.send(event).ok();
        Delivery::Taken
    }

    fn lost(&mut self, _: &Topic, loss: Loss) {
        self.0.send(loss.to_string().into()).ok();
    }

    fn unsubscribed(&mut self, topic: &Topic, reason: Reason) {
        self.0.send(json!({"path": *topic.path, "ended": format!("{reason:?}").to_uppercase()})).ok();
    }

    fn status(&mut self, status: Status<'_>) {
        self.0.send(format!("{status:?}").into()).ok();
    }

    fn flush(&mut self) {}
}

#[tokio::test]
async fn both_clients_read_every_type_null_and_removal() {
    let (server, mut vendor) = start().await;
    let mut ours = Ours::subscribe(&server).await;
    vendor.run(json!({"do": "select", "selector": "?.*//"})).await;
    let values = [
        ("json", json!([{"a": [1, -2.5, {"b": null}], "é": "😀"}, [], "text", null])),
        ("string", json!(["é😀", "", null])),
        ("int64", json!(["5", "-9223372036854775808", "9223372036854775807", null])),
        ("double", json!([1.5, -0.1, 1e100, null])),
        ("binary", json!(["00ff", "f6", ""])),
    ];
    for way in ["set", "stream"] {
        for (name, values) in &values {
            let path = format!("{way}/{name}");
            for value in values.as_array().unwrap() {
                // That client's streams throw on null, other than JSON's.
                let way = if value.is_null() && *name != "json" { "set" } else { way };
                vendor.run(json!({"do": way, "path": path, "type": name, "value": value})).await;
                let expected = json!({"path": path, "value": value});
                assert_eq!((vendor.event().await, ours.event().await), (expected.clone(), expected));
            }
            assert_eq!(vendor.run(json!({"do": "remove", "selector": path})).await, 1);
            let expected = json!({"path": path, "ended": "REMOVED"});
            assert_eq!((vendor.event().await, ours.event().await), (expected.clone(), expected));
        }
    }
    vendor.close().await;
    until(|| server.sessions() == 1).await;
}

#[tokio::test]
async fn the_vendor_client_reads_our_scalars() {
    let (server, mut vendor) = start().await;
    vendor.run(json!({"do": "select", "selector": "?.*//"})).await;
    for (data_type, scalar, value) in [
        (DataType::String, Scalar::String("é".repeat(200).into()), json!("é".repeat(200))),
        (DataType::Int64, Scalar::Int64(-70_000), json!("-70000")),
        (DataType::Double, Scalar::Double(0.1), json!(0.1)),
    ] {
        server.set(data_type.name(), data_type, &scalar.encode()).await.unwrap();
        assert_eq!(vendor.event().await, json!({"path": data_type.name(), "value": value}));
    }
}

#[tokio::test]
async fn the_server_selects_what_the_vendor_client_expects() {
    let (server, mut vendor) = start().await;
    let paths = ["a", "a/b", "a/b/c", "a/c", "ab", "b", "b/c", "n/42"];
    for path in paths {
        server.set(path, DataType::Int64, &[1]).await.unwrap();
    }
    let selectors = r"a/b /a/b/ >a/ ?a ?a/ ?a// ?/a/b ?a/.* ?a/.*/ ?.*// ?.*/c ?a. ?n/\d+ ?(?!a).*//
        *a.* *a/ *a// *a/[^/]+ *.*/c #a////b/c #?a/////>b #?a//////?b/";
    for selector in selectors.split_whitespace() {
        let expected = vendor.run(json!({"do": "selects", "selector": selector, "paths": paths})).await;
        assert_ne!(expected, json!([]), "{selector}");
        for (action, key) in [("select", "value"), ("unsubscribe", "ended")] {
            vendor.run(json!({"do": action, "selector": selector})).await;
            let events = vendor.events_so_far().into_iter().filter(|event| event.get(key).is_some());
            assert_eq!(
                events.map(|mut event| event["path"].take()).collect::<Value>(),
                expected,
                "{selector}"
            );
        }
    }
}

/// Relays one connection to the server. Gives its URL, and the bytes that went to it and came from it.
async fn metered(server: &Server) -> (String, Arc<[AtomicUsize; 2]>) {
    async fn relay(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, count: &AtomicUsize) {
        let mut buffer = [0; 4096];
        while let Ok(size @ 1..) = from.read(&mut buffer).await
            && to.write_all(&buffer[..size]).await.is_ok()
        {
            count.fetch_add(size, Ordering::Relaxed);
        }
    }
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let meter = (format!("ws://{}", listener.local_addr().unwrap()), Arc::<[AtomicUsize; 2]>::default());
    let (upstream, count) =
        (TcpStream::connect(&server.url()["ws://".len()..]).await.unwrap(), meter.1.clone());
    tokio::spawn(async move {
        let (client, server) = (listener.accept().await.unwrap().0.into_split(), upstream.into_split());
        tokio::join!(relay(client.0, server.1, &count[0]), relay(server.0, client.1, &count[1]));
    });
    meter
}

#[tokio::test]
async fn deltas_go_both_ways() {
    let server = Server::start(Default::default()).await.unwrap();
    let (url, bytes) = metered(&server).await;
    let (mut vendor, mut ours) = (VendorClient::connect(&url).await, Ours::subscribe(&server).await);
    vendor.run(json!({"do": "select", "selector": "?.*//"})).await;
    let mut random = fastrand::Rng::with_seed(5);
    let mut digits: String = (0..4000).map(|_| random.digit(16)).collect();
    let mut whole_values = 0;
    for update in 0..60 {
        let start = random.usize(..digits.len() - 20);
        let inserted: String = (0..2 * random.usize(..8)).map(|_| random.digit(16)).collect();
        digits.replace_range(start..start + 2 * random.usize(..8), &inserted);
        let name = ["json", "string", "binary"][update % 3];
        whole_values += if name == "binary" { digits.len() / 2 } else { digits.len() };
        let value = if name == "json" { json!({"list": [digits]}) } else { json!(digits) };
        vendor.run(json!({"do": "stream", "path": name, "type": name, "value": value})).await;
        let expected = json!({"path": name, "value": value});
        assert!(vendor.event().await == expected && ours.event().await == expected, "update {update}");
    }
    // That client sends deltas for JSON and binary, but strings whole.
    let [sent, received] = bytes.each_ref().map(|count| count.load(Ordering::Relaxed));
    assert!(sent < whole_values / 2 && received < whole_values / 10, "{bytes:?} of {whole_values}");
}

#[tokio::test]
async fn time_series_events_reach_both_clients() {
    let (server, mut vendor) = start().await;
    let mut ours = Ours::subscribe(&server).await;
    let topic = json!({"path": "series", "type": "string", "timeSeries": true});
    let command = |action: &str, value: &str| {
        let mut command = topic.clone();
        (command["do"], command["value"]) = (action.into(), value.into());
        command
    };
    assert_eq!(vendor.run(command("add", "")).await, true);
    vendor.run(command("watchEvents", "")).await;
    vendor.run(json!({"do": "select", "selector": "series"})).await;
    for (sequence, way) in ["append", "append", "stream", "stream", "stream"].into_iter().enumerate() {
        let value = format!("an event that is long enough for a delta: {sequence}");
        vendor.run(command(way, &value)).await;
        let mut expected = json!({"path": "series", "sequence": sequence, "value": value});
        assert_eq!(ours.event().await, expected);
        expected["author"] = PRINCIPAL.into();
        assert_eq!(vendor.event().await, expected);
    }
    let mut dated = command("append", "dated");
    dated["timestamp"] = 4_000_000_000_000_u64.into();
    assert_eq!(vendor.run(dated).await, 5);
}

#[tokio::test]
async fn the_vendor_client_understands_refusals() {
    let (_server, mut vendor) = start().await;
    vendor.run(json!({"do": "stream", "path": "a", "type": "string", "value": "1"})).await;
    vendor.run(json!({"do": "set", "path": "a", "type": "string", "value": "2", "add": false})).await;
    for (command, cause) in [
        (json!({"do": "stream", "path": "a", "type": "string", "value": "3"}), "no longer valid"),
        (json!({"do": "set", "path": "b", "type": "string", "value": "", "add": false}), "no such topic"),
        (json!({"do": "set", "path": "a", "type": "double", "value": 1, "add": false}), "holds string"),
        (json!({"do": "add", "path": "a", "type": "json"}), "different details"),
    ] {
        let error = vendor.try_run(&command).await.unwrap_err();
        assert!(error.contains(cause), "{error}");
    }

    let login = Some((PRINCIPAL.into(), "another".into()));
    let strict = Server::start(diffusion::Options { login, ..Default::default() }).await.unwrap();
    let error = VendorClient::start(&mut VendorClient::command(strict.url())).await.err().unwrap();
    assert!(error.contains("rejected"), "{error}");
}

/// That client gives a connection up after two periods without a ping.
#[tokio::test]
async fn pings_keep_a_session_over_tls() {
    let Certificates { ca_pem, server_config, .. } = Certificates::generate().unwrap();
    let ca = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&ca, ca_pem).unwrap();
    let options = diffusion::Options {
        tls: Some(server_config),
        ping_period: Duration::from_secs(1),
        ..Default::default()
    };
    let server = Server::start(options).await.unwrap();
    let mut command = VendorClient::command(server.url());
    let mut vendor = VendorClient::start(command.env("NODE_EXTRA_CA_CERTS", ca.path())).await.unwrap();
    until(|| server.pings_answered() >= 3).await;
    vendor.run(json!({"do": "ping"})).await;
    vendor.close().await;
}

#[tokio::test]
async fn a_session_lock_is_held_by_one_session_at_a_time() {
    let (server, mut vendor) = start().await;
    assert_eq!(vendor.run(json!({"do": "lock", "name": "a/é"})).await, 1);
    let options = Options {
        principal: Some(PRINCIPAL.into()),
        password: Some(PASSWORD.into()),
        ..Options::new(server.url())
    };
    let ours = Client::start(options).unwrap();
    ours.connected().await;
    let lock = Request::Lock(SessionLock { name: "a/é", number: 9, ends_with_connection: true });
    let mut granted =
        Box::pin(ours.call(&lock, |response| matches!(response, Response::Locked(it) if it.number == 2)));
    assert!(tokio::time::timeout(Duration::from_millis(200), &mut granted).await.is_err());
    assert_eq!(vendor.run(json!({"do": "unlock"})).await, true);
    assert_eq!(granted.await, Ok(true));
    ours.close().await;
    assert_eq!(vendor.run(json!({"do": "lock", "name": "a/é"})).await, 3);
}

#[tokio::test]
async fn an_update_can_depend_on_the_present_value() {
    let (server, mut vendor) = start().await;
    server.set("a", DataType::String, &Scalar::String("old".into()).encode()).await.unwrap();
    let set = json!({"do": "set", "path": "a", "type": "string", "value": "new", "ifValue": "old"});
    vendor.run(set.clone()).await;
    assert!(vendor.try_run(&set).await.unwrap_err().contains("constraint is not met"));
}
