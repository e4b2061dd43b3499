//! The servers that tests run against.

use std::env;
use std::time::Duration;

use gateway_dev::diffusion::{self, Server};
use gateway_dev::tls::Certificates;
use gateway_diffusion::protocol::{Constraint, Request, Target};
use gateway_diffusion::{Client, DataType, Options, Selector, Spec, Subscription};
use tempfile::NamedTempFile;

use crate::recorder::{Recorder, text, within_time};

pub fn quick_options(url: &str) -> Options {
    Options { reconnect_interval: Duration::from_millis(50), ..Options::new(url) }
}

pub fn ca_file(pem: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, pem).unwrap();
    file
}

pub async fn tls_server(certificates: &Certificates) -> Server {
    let tls = Some(certificates.server_config.clone());
    Server::start(diffusion::Options { tls, ..Default::default() }).await.unwrap()
}

/// Runs a test on the server that the environment names, or else on the embedded one over ws and wss.
pub async fn on_any_server<F: Future<Output = ()> + Send + 'static>(test: impl Fn(Branch) -> F) {
    if let Ok(url) = env::var("TEST_DIFFUSION_URL") {
        let options = Options {
            principal: env::var("TEST_DIFFUSION_PRINCIPAL").ok(),
            password: env::var("TEST_DIFFUSION_PASSWORD").ok(),
            ca: env::var_os("TEST_DIFFUSION_CA").map(Into::into),
            ..Options::new(url)
        };
        return run(options, &test).await;
    }
    let plain = Server::start(Default::default()).await.unwrap();
    run(quick_options(plain.url()), &test).await;

    let certificates = Certificates::generate().unwrap();
    let (secure, ca) = (tls_server(&certificates).await, ca_file(&certificates.ca_pem));
    run(Options { ca: Some(ca.path().into()), ..quick_options(secure.url()) }, &test).await;
}

async fn run<F: Future<Output = ()> + Send + 'static>(options: Options, test: impl Fn(Branch) -> F) {
    let name = format!("gatewayc-test-{:016x}", fastrand::u64(..));
    let publisher = Client::start(options.clone()).unwrap();
    let branch = Branch { name, client: Client::start(options.clone()).unwrap(), publisher, options };
    // A subscription, unlike `connected`, prints why a server cannot be reached.
    drop(branch.subscribe("nothing", &Recorder::default()).await);
    within_time(branch.publisher.connected()).await;
    // On its own task, so that the topics are removed after a failure too.
    let outcome = tokio::spawn(test(branch.clone())).await;
    branch.remove("/").await;
    branch.publisher.close().await;
    branch.client.close().await;
    outcome.unwrap();
}

/// A part of the topic tree that belongs to one test, with a session to write and one to read.
#[derive(Clone)]
pub struct Branch {
    pub name: String,
    pub options: Options,
    pub client: Client,
    pub publisher: Client,
}

impl Branch {
    pub fn path(&self, below: &str) -> String {
        format!("{}/{below}", self.name)
    }

    /// Subscribes with a split-path pattern below the branch: `/` is all of it.
    pub async fn subscribe(&self, pattern: &str, recorder: &Recorder) -> Subscription {
        self.select(&format!("?{}", self.path(pattern)), recorder).await
    }

    pub async fn select(&self, selector: &str, recorder: &Recorder) -> Subscription {
        let subscription = self.client.subscribe(Selector::parse(selector).unwrap(), recorder.clone());
        recorder.status("subscribed").await;
        subscription
    }

    pub async fn call(&self, request: Request<'_>) {
        within_time(self.publisher.call(&request, |_| ())).await.unwrap();
    }

    pub async fn set(&self, below: &str, data_type: DataType, value: &[u8]) {
        let target = Target::Add(Spec::of(data_type));
        self.call(Request::Set { path: &self.path(below), target, value, constraint: Constraint::None })
            .await;
    }

    pub async fn set_text(&self, below: &str, value: &str) {
        self.set(below, DataType::String, &text(value)).await;
    }

    pub async fn remove(&self, pattern: &str) {
        self.call(Request::RemoveTopics { selector: &format!("?{}", self.path(pattern)) }).await;
    }
}
