//! Starting and stopping.

use std::fs;

use crate::world::{Launch, World, longs};

#[tokio::test(flavor = "multi_thread")]
async fn start_up_lists_every_missing_setting_of_the_chosen_services() {
    let mut gateway = Launch::new(&["secureRegistry"]).env("KAFKA", "unused").spawn();
    assert_eq!(gateway.exit_code().await, 2);
    let log = gateway.log();
    for missing in ["DIFFUSION_URL", "DIFFUSION_PASSWORD", "REGISTRY}", "REGISTRY_CA", "registry-login"] {
        assert!(log.contains(missing), "{missing}");
    }
    assert!(!log.contains("KAFKA") && !log.contains("SITE"));
    assert_eq!(fs::read_dir(gateway.work_folder()).unwrap().count(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn start_up_names_what_else_is_wrong() {
    for (launch, cause) in [
        (Launch::new(&["line"]), "there is no service \"line\""),
        (Launch::new(&["lines", "linesToKafka"]), "all read standard input"),
        (Launch::new(&["lines"]).file("gateway-data", ""), "cannot write dead letters"),
    ] {
        let mut gateway = launch.spawn();
        assert_eq!(gateway.exit_code().await, 2);
        assert!(gateway.log().contains(cause));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_refused_login_is_an_outage_and_shows_no_password() {
    let world = World::new().await;
    let mut gateway = world.launch(&["watch"]).env("DIFFUSION_PASSWORD", "wrong-s3cret").spawn();
    gateway.logs_times("no session with Diffusion", 2).await;
    assert_eq!(gateway.terminate().await, 0);
    assert!(!gateway.log().contains("s3cret"));
}

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_waits_for_a_sink_that_comes_back_in_time() {
    let mut world = World::new().await;
    world.broker_down();
    let mut gateway =
        world.launch(&["dynamic", "watch"]).env("GATEWAY_DRAIN_SECONDS", "50").subscribed().await;
    for number in 0..100 {
        world.set_long("data/a", number).await;
    }
    gateway.prints("99\n").await;
    gateway.signal();
    gateway.logs("shutting down").await;
    world.broker_up();
    assert_eq!(gateway.exit_code().await, 0);
    assert_eq!(longs(&world.records(100).await), Vec::from_iter(0..100));
}

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_saves_what_an_unreachable_broker_never_confirmed() {
    let mut world = World::new().await;
    world.broker_down();
    let mut gateway =
        world.launch(&["dynamic", "watch"]).env("GATEWAY_DRAIN_SECONDS", "1").subscribed().await;
    for number in 0..1000 {
        world.set_long("data/a", number).await;
    }
    gateway.prints("999\n").await;
    assert_eq!(gateway.terminate().await, 1);
    world.broker_up();
    gateway.restart();
    assert!(longs(&world.records(1001).await).into_iter().eq((0..1000).chain([999])));
    gateway.dead_letters("dynamic", 0).await;
}
