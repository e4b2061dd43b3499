//! One service of a compiled gateway, with its log kept.

use std::fs::{self, File};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::broker::{broker, certificates};
use crate::process::{Process, until, within_time};

pub struct Gateway {
    pub process: Process,
    folder: TempDir,
}

impl Gateway {
    /// It runs among the certificates, so a store needs only its name.
    pub async fn start(binary: &str, service: &str, settings: &[(&str, &str)]) -> Self {
        Self::start_with(Command::new(binary), service, settings).await
    }

    pub async fn start_with(mut command: Command, service: &str, settings: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let process = Process::start(
            command
                .args(["--service", service])
                .current_dir(certificates())
                .env("GATEWAY_DATA_DIR", folder.path())
                .env("OPEN", broker().await.address("OPEN"))
                .envs(settings.iter().copied())
                .stderr(File::create(folder.path().join("log")).unwrap()),
        );
        Self { process, folder }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub async fn logs(&self, text: &str) {
        until(|| self.log().contains(text)).await;
    }

    /// Waits until the answer from its monitor, with its head, holds `text`.
    pub async fn reports(&self, path: &str, text: &str) {
        self.logs("url=http://").await;
        let address = self.log().split("url=http://").nth(1).unwrap().lines().next().unwrap().to_owned();
        within_time(async {
            while !request(&address, &format!("GET {path}"), "").await.unwrap().contains(text) {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        })
        .await;
    }

    /// Gives it all of its input, and expects success.
    pub async fn take(&mut self, input: &str) {
        self.process.send_text(input);
        self.process.close_input();
        assert_eq!(self.process.ended().await, Some(0));
    }

    /// Asks it to stop, and gives its exit code.
    pub async fn stop(&mut self) -> Option<i32> {
        let signal = format!("kill -TERM {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &signal]).status().unwrap().success());
        self.process.ended().await
    }
}

/// One HTTP request, such as `GET /`, and all of its answer.
pub async fn request(address: &str, start: &str, body: &str) -> std::io::Result<String> {
    let (mut stream, mut answer) = (tokio::net::TcpStream::connect(address).await?, String::new());
    let head =
        format!("{start} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\nContent-Length: {}", body.len());
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).await?;
    stream.read_to_string(&mut answer).await.map(|_| answer)
}

impl Drop for Gateway {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The gateway's log:\n{}", self.log());
        }
    }
}
