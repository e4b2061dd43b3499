//! The gateway's CPU time for each message on a real broker. `tests/interop/time-kafka` runs it.

use std::time::Duration;

use gateway_dev::registry::Registry;
use gateway_interop_tests::gateway::Gateway;
use gateway_interop_tests::java::Java;
use serde_json::json;
use tokio::net::TcpListener;

const IN_DOCUMENT: usize = 50_000;
const DOCUMENTS: usize = 40;

#[tokio::main]
async fn main() {
    let binary = std::env::var("BINARY").expect("run this with tests/interop/time-kafka");
    let mut java = Java::start().await;
    for topic in ["few", "many", "avro"] {
        java.create(topic, 4).await;
    }
    let document = document();
    let publish =
        async |topic| Gateway::start(&binary, "xml-to-kafka", &[("TO", topic)]).await.take(&document).await;
    publish("few").await;
    time("xml-to-kafka", DOCUMENTS * IN_DOCUMENT, async {
        for _ in 0..DOCUMENTS {
            publish("many").await;
        }
    })
    .await;

    let registry = Registry::start(Default::default()).await.unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let receiver = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(async |_body: String| ())).into_future());
    for (service, topic, url, count) in [
        ("kafka-to-kafka", "many", registry.url(), DOCUMENTS * IN_DOCUMENT),
        ("kafka-to-http", "few", &receiver, IN_DOCUMENT),
    ] {
        time(service, count, async {
            let mut gateway = Gateway::start(&binary, service, &[("FROM", topic), ("URL", url)]).await;
            gateway.logs("assigned").await;
            while java.run(json!({"do": "committed", "name": service})).await != count {
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
            assert_eq!(gateway.stop().await, Some(0));
            assert!(gateway.log().contains(&format!("delivered={count}")));
        })
        .await;
    }
}

fn document() -> String {
    let message = |number: usize| {
        let order = json!({
            "orderId": format!("order-{number:08}"), "symbol": "ACME", "side": "BUY", "quantity": number % 1000,
            "price": number as f64 / 8.0, "time": 1_700_000_000_000 + number, "note": "leave at the door",
        });
        format!("<Message key=\"{number}\">{order}</Message>\n")
    };
    format!("<Messages>{}</Messages>", (0..IN_DOCUMENT).map(message).collect::<String>())
}

async fn time(name: &str, messages: usize, run: impl Future<Output = ()>) {
    let before = cpu_of_ended_children();
    run.await;
    let each = (cpu_of_ended_children() - before).as_secs_f64() * 1e6 / messages as f64;
    println!("{name}: {each:.2} µs of CPU for each of {messages} messages");
}

/// User and system time. Linux counts them in hundredths of a second.
fn cpu_of_ended_children() -> Duration {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    let fields = stat.rsplit_once(") ").unwrap().1.split(' ');
    fields.skip(13).take(2).map(|ticks| Duration::from_millis(ticks.parse::<u64>().unwrap() * 10)).sum()
}
