//! `PUBLISHING_SERVICE`, in the vendor's shape.

use gateway_dev::registry::Options;

use crate::world::{World, texts};

#[tokio::test(flavor = "multi_thread")]
async fn the_topic_and_the_key_default_to_the_path() {
    let mut world = World::new().await;
    let _gateway = world.run(&["vendorDefaults", "vendorKeyed"]).await;
    world.set_json("users/a/b", r#"{"name": "Ada"}"#).await;
    assert_eq!(
        texts(&world.records(2).await),
        [r#"diffusion.users.a.b key {"name":"Ada"}"#, r#"users.a.b users/a/b {"name":"Ada"}"#]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_service_overrides_a_shared_property() {
    let mut world = World::new().await;
    let gateway = world.run(&["vendorDefaults", "vendorKeyed"]).await;
    world.set_string("users/a", &"x".repeat(5000)).await;
    assert_eq!(world.records(1).await[0].topic, "diffusion.users.a");
    assert_eq!(gateway.dead_letters("vendorDefaults", 1).await[0]["stage"], "sink");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_value_type_picks_the_converter() {
    let mut world = World::new().await;
    let _gateway = world.run(&["vendorDoubles", "vendorDoublesAsText"]).await;
    world.set_double("doubles", 2.0).await;
    assert_eq!(
        texts(&world.records(2).await),
        [r"doubles doubles @\x00\x00\x00\x00\x00\x00\x00", "texts doubles 2.0"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn json_becomes_avro_with_a_login_to_the_registry() {
    let mut world =
        World::with_registry(Options { user_info: Some("key:secret".into()), ..Options::default() }).await;
    let _gateway = world.launch(&["vendorAvro"]).env("REGISTRY_LOGIN", "key:secret").subscribed().await;
    world.set_json("orders/eu", r#"{"id": 1}"#).await;
    assert_eq!(texts(&world.records(1).await), [r"diffusion.orders.eu key \x00\x00\x00\x00\x01\x02\x00"]);
    assert_eq!(world.registry.subjects(), ["diffusion.orders.eu-value"]);
}
