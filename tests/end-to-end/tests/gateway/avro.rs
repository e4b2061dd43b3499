//! JSON to Avro, through the schema registry.

use apache_avro::Schema;
use apache_avro::reader::datum::GenericDatumReader;
use gateway_dev::kafka::Record;
use gateway_dev::registry::{Options, Registry};
use gateway_dev::tls::Certificates;
use serde_json::{Value, json};

use crate::world::{PASSWORD, World, texts};

const LOGIN: &str = "me:p@ss:w/d";

/// Reads a record with another Avro library, by the schema that the registry has for it.
fn decode(world: &World, record: &Record) -> Value {
    let [0, a, b, c, d, datum @ ..] = record.value.as_deref().unwrap() else { panic!("not framed") };
    let schema = world.registry.schema(u32::from_be_bytes([*a, *b, *c, *d])).unwrap();
    let schema = Schema::parse_str(&schema).unwrap();
    GenericDatumReader::builder(&schema)
        .build()
        .unwrap()
        .read_value(&mut &*datum)
        .unwrap()
        .try_into()
        .unwrap()
}

fn ids(world: &World, records: &[Record]) -> Vec<i64> {
    records.iter().map(|record| decode(world, record)["id"].as_i64().unwrap()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_message_is_a_dead_letter_and_the_service_goes_on() {
    let mut world = World::new().await;
    let mut gateway = world.run(&["orders"]).await;
    let good = json!({"id": 1, "items": [{"quantity": 2}]});
    let bad = json!({"id": 2, "items": [{"quantity": 1}, {"quantity": "confidential"}]});
    for order in [&good, &bad, &json!({"id": 3})] {
        world.set_json("orders/eu", &order.to_string()).await;
    }
    let records = world.records(2).await;
    assert_eq!(decode(&world, &records[0]), good);
    assert_eq!(ids(&world, &records), [1, 3]);
    assert_eq!((world.registry.subjects(), world.registry.requests()), (vec!["orders-value".to_owned()], 1));
    assert!(world.registry.schema(1).unwrap().contains("\"default\""));

    let letter = &gateway.dead_letters("orders", 1).await[0];
    assert_eq!(letter["converter"]["name"], "$JSON_to_Avro");
    assert_eq!(letter["field"], "items[1].quantity");
    assert_eq!((&letter["topic"], &letter["key"]), (&json!("orders/eu"), &json!("orders/eu")));
    assert_eq!(letter["preview"], bad);
    assert_eq!(gateway.terminate().await, 0);
    assert!(gateway.log().contains("items[1].quantity") && !gateway.log().contains("confidential"));
}

#[tokio::test(flavor = "multi_thread")]
async fn templates_fill_the_topic_the_key_and_headers() {
    let mut world = World::new().await;
    let gateway = world.launch(&["templates"]).env("SITE", "${topic}").subscribed().await;
    world.set_json("orders", r#"{"id": 1}"#).await;
    world.set_json("orders/eu/7", r#"{"id": 258}"#).await;
    let record = world.records(1).await.remove(0);
    assert_eq!((record.topic.as_str(), record.key), ("by.eu", Some(258_i64.to_be_bytes().to_vec())));
    let header = |name: &str, value: &str| (name.to_owned(), Some(value.as_bytes().to_vec()));
    assert_eq!(record.headers, [header("path", "orders/eu/7"), header("site", "${topic}")]);
    assert!(gateway.dead_letters("templates", 1).await[0]["reason"].to_string().contains("<path(1,1)>"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_schema_of_bytes_has_no_length_on_the_wire() {
    let mut world = World::new().await;
    let _gateway = world.run(&["avroBytes"]).await;
    world.set_json("blobs", "\"ab\"").await;
    assert_eq!(texts(&world.records(1).await), [r"blobs blobs \x00\x00\x00\x00\x01ab"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_registry_that_is_down_or_refuses_the_schema_holds_messages() {
    let mut world = World::new().await;
    world.registry.fail_with(Some(503));
    let gateway = world.run(&["orders"]).await;
    for id in 0..20 {
        world.set_json("orders/eu", &json!({"id": id}).to_string()).await;
    }
    gateway.logs("it answered 503").await;
    world.registry.fail_with(Some(409));
    gateway.logs("it refused the schema (409").await;
    assert_eq!(world.new_records(), []);

    world.registry.fail_with(None);
    let records = world.records(20).await;
    assert_eq!(ids(&world, &records), Vec::from_iter(0..20));
    world.registry.fail_with(Some(503));
    world.set_json("orders/eu", r#"{"id": 20}"#).await;
    world.records(1).await;
    gateway.dead_letters("orders", 0).await;
}

async fn secure_world() -> (World, String) {
    let Certificates { ca_pem, server_config, .. } = Certificates::generate().unwrap();
    let options =
        Options { tls: Some(server_config), user_info: Some(LOGIN.into()), path_prefix: Some("/sr".into()) };
    (World::with_registry(options).await, ca_pem)
}

#[tokio::test(flavor = "multi_thread")]
async fn https_with_a_login_from_a_file_a_prefix_and_a_second_url() {
    let (mut world, ca) = secure_world().await;
    let first = Registry::start(Options::default()).await.unwrap();
    first.fail_with(Some(500));
    let launch = (world.launch(&["secureRegistry"]))
        .env("REGISTRY", &format!("{}, {}", first.url(), world.registry.url()))
        .env("REGISTRY_CA", "ca.pem")
        .file("ca.pem", &ca)
        .file("registry-login", &format!("{LOGIN}\r\n"));
    let _gateway = launch.subscribed().await;
    world.set_json("orders/eu", r#"{"id": 1}"#).await;
    world.set_json("orders/us", r#"{"id": 2}"#).await;
    let records = world.records(2).await;
    assert_eq!(ids(&world, &records), [1, 2]);
    assert_eq!(world.registry.subjects(), ["d.orders.eu-value", "d.orders.us-value"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wrong_login_or_authority_is_logged_without_any_secret() {
    let (world, ca) = secure_world().await;
    let stranger = Certificates::generate().unwrap().ca_pem;
    world.set_json("orders/eu", r#"{"id": 1}"#).await;
    for (ca, cause) in [(ca, "it refused the credentials"), (stranger, "invalid peer certificate")] {
        let launch = (world.launch(&["secureRegistry"]))
            .env("REGISTRY", &world.registry.url().replace("://", "://me:url-s3cret@"))
            .env("REGISTRY_CA", "ca.pem")
            .env("GATEWAY_LOG", "debug")
            .file("ca.pem", &ca)
            .file("registry-login", "me:file-s3cret");
        let gateway = launch.subscribed().await;
        gateway.logs(cause).await;
        assert!(PASSWORD.contains("s3cret") && !gateway.log().contains("s3cret"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn user_info_in_the_url_logs_in() {
    let mut world =
        World::with_registry(Options { user_info: Some(LOGIN.into()), ..Options::default() }).await;
    let url = world.registry.url().replace("://", "://me:p%40ss%3Aw%2Fd@");
    let _gateway = world.launch(&["orders"]).env("REGISTRY", &url).subscribed().await;
    world.set_json("orders/eu", r#"{"id": 1}"#).await;
    let records = world.records(1).await;
    assert_eq!(ids(&world, &records), [1]);
}
