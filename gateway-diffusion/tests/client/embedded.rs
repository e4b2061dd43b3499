//! Tests that control the server.

use std::time::Duration;

use gateway_dev::diffusion::{self, Server};
use gateway_dev::tls::Certificates;
use gateway_diffusion::protocol::{Constraint, Request, Target};
use gateway_diffusion::{Client, DataType, Options, Scalar, Selector, Spec, Subscription};
use tokio::net::TcpListener;

use crate::recorder::{Recorder, text, until, within_time};
use crate::servers::{ca_file, quick_options, tls_server};

async fn start() -> Server {
    Server::start(Default::default()).await.unwrap()
}

fn subscribe(options: Options, recorder: &Recorder) -> Subscription {
    Client::start(options).unwrap().subscribe(Selector::parse("?t//").unwrap(), recorder.clone())
}

fn login(url: &str, password: &str) -> Options {
    Options { principal: Some("ann".into()), password: Some(password.into()), ..quick_options(url) }
}

#[tokio::test]
async fn a_reconnection_brings_current_values_and_only_new_events() {
    let (server, recorder) = (start().await, Recorder::default());
    server.add("t/s", Spec::time_series(DataType::Int64).with(Spec::SUBSCRIPTION_RANGE, "limit 5")).unwrap();
    server.set("t/a", DataType::Int64, &[1]).await.unwrap();
    server.set("t/s", DataType::Int64, &[10]).await.unwrap();
    let _subscription = subscribe(quick_options(server.url()), &recorder);
    recorder.expect(&["a 1", "s #0 10"]).await;

    server.drop_connections();
    server.set("t/s", DataType::Int64, &[11]).await.unwrap();
    recorder.status("down").await;
    recorder.expect(&["a 1", "s #1 11"]).await;
}

#[tokio::test]
async fn a_refused_login_is_an_outage_that_says_why() {
    let required = Some(("ann".into(), "s3cret&".into()));
    let server = Server::start(diffusion::Options { login: required, ..Default::default() }).await.unwrap();
    let (refused, admitted) = (Recorder::default(), Recorder::default());
    let _refused = subscribe(login(server.url(), "wrong"), &refused);
    let _admitted = subscribe(login(server.url(), "s3cret&"), &admitted);
    for _attempt in 0..3 {
        refused.status("authentication failed").await;
    }
    admitted.status("subscribed").await;
    assert_eq!(server.sessions(), 1);
}

#[tokio::test]
async fn a_failed_upgrade_does_not_show_the_request() {
    let (listener, recorder) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Recorder::default());
    let url = format!("ws://{}", listener.local_addr().unwrap());
    let _subscription = subscribe(login(&url, "s3cret"), &recorder);
    let (mut echo, _) = within_time(listener.accept()).await.unwrap();
    tokio::spawn(async move {
        let (mut request, mut response) = echo.split();
        tokio::io::copy(&mut request, &mut response).await
    });
    let status = recorder.status("upgrade").await;
    assert!(status.contains(&url) && !status.contains("password") && !status.contains("s3cret"), "{status}");
}

#[tokio::test]
async fn a_server_that_never_answers_times_out() {
    let (listener, recorder) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Recorder::default());
    let url = format!("ws://{}", listener.local_addr().unwrap());
    let options = Options { connect_timeout: Duration::from_millis(20), ..quick_options(&url) };
    let _subscription = subscribe(options, &recorder);
    recorder.status("in time").await;
    recorder.status("in time").await;
}

#[tokio::test]
async fn the_authority_and_the_host_name_are_verified() {
    let (ours, theirs) =
        (Certificates::generate().unwrap(), Certificates::for_hosts(&["other.test"]).unwrap());
    let server = tls_server(&theirs).await;
    for (trusted, cause) in [(&ours, "invalid peer certificate"), (&theirs, "not valid for name")] {
        let (recorder, ca) = (Recorder::default(), ca_file(&trusted.ca_pem));
        let _subscription =
            subscribe(Options { ca: Some(ca.path().into()), ..quick_options(server.url()) }, &recorder);
        recorder.status(cause).await;
    }
    assert_eq!(server.sessions(), 0);
}

#[tokio::test]
async fn a_ca_file_may_come_from_windows() {
    let (certificates, recorder) = (Certificates::generate().unwrap(), Recorder::default());
    let server = tls_server(&certificates).await;
    let ca = ca_file(&format!("\u{feff}{}", certificates.ca_pem.replace('\n', "\r\n")));
    let _subscription =
        subscribe(Options { ca: Some(ca.path().into()), ..quick_options(server.url()) }, &recorder);
    recorder.status("subscribed").await;
}

#[tokio::test]
async fn bad_options_name_their_cause_and_no_secret() {
    let empty = ca_file("nothing");
    let ca = Some(empty.path().to_owned());
    for (options, cause) in [
        (Options::new("127.0.0.1:1"), "must look like"),
        (Options::new("http://127.0.0.1:1"), "must look like"),
        (Options::new("ws://127.0.0.1:99999"), "invalid port"),
        (Options::new("ws://ann:s3cret@127.0.0.1:1"), "cannot hold a login"),
        (Options::new("ws://127.0.0.1:1/?password=s3cret"), "cannot hold a login"),
        (Options { principal: None, ..login("ws://127.0.0.1:1", "s3cret") }, "needs a principal"),
        (Options { ca: ca.clone(), ..Options::new("ws://127.0.0.1:1") }, "needs `wss://`"),
        (Options { ca, ..Options::new("wss://127.0.0.1:1") }, "no PEM certificate"),
        (Options { reconnect_interval: Duration::ZERO, ..Options::new("ws://127.0.0.1:1") }, "at least 1 ms"),
    ] {
        let error = Client::start(options).err().unwrap().to_string();
        assert!(error.contains(cause) && !error.contains("s3cret"), "{error}");
    }
}

#[tokio::test]
async fn pings_are_answered_and_closing_ends_the_session() {
    let options = diffusion::Options { ping_period: Duration::from_millis(10), ..Default::default() };
    let server = Server::start(options).await.unwrap();
    let client = Client::start(quick_options(server.url())).unwrap();
    until(|| server.pings_answered() >= 3).await;
    within_time(client.close()).await;
    assert_eq!(server.sessions(), 0);
}

#[tokio::test]
async fn dropping_the_last_handle_ends_the_session() {
    let server = start().await;
    let subscription = subscribe(quick_options(server.url()), &Recorder::default());
    within_time(server.subscribed("t/a")).await;
    drop(subscription);
    until(|| server.sessions() == 0).await;
}

#[tokio::test]
async fn a_topic_that_all_decline_is_unsubscribed() {
    let server = start().await;
    let _subscription = subscribe(quick_options(server.url()), &Recorder::declining(DataType::Int64));
    within_time(server.subscribed("t/a")).await;
    server.set("t/a", DataType::Int64, &[1]).await.unwrap();
    until(|| !server.is_subscribed("t/a")).await;
    assert!(server.is_subscribed("t/b"));
}

#[tokio::test]
async fn setting_in_process_waits_for_a_small_queue() {
    let server = Server::start(diffusion::Options { queue_limit: 4096, ..Default::default() }).await.unwrap();
    let recorder = Recorder::default();
    let _subscription = subscribe(quick_options(server.url()), &recorder);
    recorder.status("subscribed").await;
    for number in 0..10_000 {
        let (path, value) = (format!("t/{}", number % 3000), Scalar::Int64(number).encode());
        within_time(server.set(&path, DataType::Int64, &value)).await.unwrap();
    }
    let expected: Vec<_> = (0..10_000).map(|number| format!("{} {number}", number % 3000)).collect();
    assert!(recorder.next(10_000).await == expected);

    // Current values that exceed the queue's limit still reach a new subscriber.
    let late = Recorder::default();
    let _late = subscribe(quick_options(server.url()), &late);
    late.next(3000).await;
}

#[tokio::test]
async fn a_session_whose_queue_overflows_is_closed() {
    let server = Server::start(diffusion::Options { queue_limit: 100, ..Default::default() }).await.unwrap();
    let recorder = Recorder::default();
    let _subscription = subscribe(quick_options(server.url()), &recorder);
    recorder.status("subscribed").await;
    let publisher = Client::start(quick_options(server.url())).unwrap();
    within_time(publisher.connected()).await;
    // The notice of the new topic fills the queue, and its value comes before that can be sent.
    let (path, target) = (format!("t/{}", "a".repeat(100)), Target::Add(Spec::of(DataType::String)));
    let request = Request::Set { path: &path, target, value: &text("1"), constraint: Constraint::None };
    within_time(publisher.call(&request, |_| ())).await.unwrap();
    recorder.status("down").await;
    recorder.expect(&[&format!("{} 1", &path[2..])]).await;
}
