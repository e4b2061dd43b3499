//! Asks a gateway how it is.

use std::time::{Duration, Instant};

use prometheus_parse::{Scrape, Value};

use crate::http_support::{Answer, client_builder, send};
use crate::world::{Gateway, Launch, until};

impl Launch {
    pub fn monitored(self) -> Self {
        self.env("GATEWAY_MONITOR", "0")
    }
}

impl Gateway {
    pub async fn get(&self, path: &str) -> Answer {
        let url =
            until(|| Some(self.log().split_once("url=")?.1.split_once('\n')?.0.to_owned())).await.unwrap();
        send(client_builder().build().unwrap().get(url + path)).await
    }

    /// Waits for an answer that has `status` and holds `text`.
    pub async fn answers(&self, path: &str, status: u16, text: &str) {
        let deadline = Instant::now() + Duration::from_secs(30);
        loop {
            let answer = self.get(path).await;
            if answer.status == status && answer.body.contains(text) {
                return;
            }
            assert!(Instant::now() < deadline, "{path} lacks {text}: {} {}", answer.status, answer.body);
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    pub async fn counts(&self, service: &str, metric: &str, count: usize) {
        self.answers("/metrics", 200, &format!("gateway_{metric}{{service=\"{service}\"}} {count}\n")).await;
    }

    /// As another project's parser reads it.
    pub async fn metric(&self, name: &str) -> Value {
        let page = self.get("/metrics").await.body;
        let scrape = Scrape::parse(page.lines().map(|line| Ok(line.to_owned()))).unwrap();
        scrape.samples.into_iter().find(|sample| sample.metric == name).unwrap().value
    }
}
