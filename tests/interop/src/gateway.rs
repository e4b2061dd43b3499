//! One service of a compiled gateway, with its log kept.

use std::fs::{self, File};
use std::process::Command;

use tempfile::TempDir;

use crate::broker::{broker, certificates};
use crate::process::{Process, until};

pub struct Gateway {
    pub process: Process,
    folder: TempDir,
}

impl Gateway {
    /// It runs among the certificates, so a store needs only its name.
    pub async fn start(binary: &str, service: &str, settings: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let process = Process::start(
            Command::new(binary)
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

impl Drop for Gateway {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The gateway's log:\n{}", self.log());
        }
    }
}
