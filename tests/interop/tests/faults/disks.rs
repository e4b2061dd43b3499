//! A data folder that fails. It is a small file system in a mount namespace of its own.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use gateway_interop_tests::process::Process;
use tokio::time::sleep;

use crate::ends::{From, To};
use crate::rig::Rig;
use crate::tally::Row;

#[derive(Clone, Copy)]
pub enum Fault {
    Full,
    ReadOnly,
}

struct Disk {
    /// Keeps the namespace.
    holder: Process,
    folder: PathBuf,
}

impl Disk {
    async fn mount(folder: PathBuf) -> Self {
        fs::create_dir(&folder).unwrap();
        let script = "mount -t tmpfs -o size=32m none \"$0\" && echo true && exec cat";
        let mut holder =
            Process::start(Command::new("unshare").args(["-Urm", "sh", "-c", script]).arg(&folder));
        holder.receive().await;
        Self { holder, folder }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["-U", "-m", "--preserve-credentials", "-t", &self.holder.id().to_string(), program]);
        command
    }

    fn seen_from_here(&self) -> PathBuf {
        format!("/proc/{}/root{}", self.holder.id(), self.folder.display()).into()
    }

    fn set(&self, fault: Fault, is_on: bool) {
        let ballast = self.seen_from_here().join("ballast");
        match (fault, is_on) {
            (Fault::Full, true) => drop(
                io::copy(&mut io::repeat(1).take(1 << 30), &mut File::create(ballast).unwrap()).unwrap_err(),
            ),
            (Fault::Full, false) => fs::remove_file(ballast).unwrap(),
            (Fault::ReadOnly, _) => {
                let options = if is_on { "remount,bind,ro" } else { "remount,bind,rw" };
                assert!(
                    self.command("mount").args(["-o", options]).arg(&self.folder).status().unwrap().success()
                );
            }
        }
    }
}

/// The gateway is killed while it cannot keep its letters, so any that it had acknowledged would be lost.
pub async fn under_dead_letters(fault: Fault) -> Row {
    let mut rig = Rig::new(From::File, To::Kafka).await;
    rig.bad_every = 10;
    let disk = Disk::mount(rig.data_dir(0)).await;
    let start = async || rig.start_with(disk.command(&Rig::binary()), 0).await;
    let cause = if matches!(fault, Fault::Full) { "No space left" } else { "Read-only file system" };
    let mut gateway = start().await;
    for is_killed in [false, true] {
        disk.set(fault, true);
        rig.send(2000).await;
        gateway.reports("/readyz", cause).await;
        sleep(Duration::from_secs(1)).await;
        let survivor = (!is_killed).then_some(gateway);
        disk.set(fault, false);
        gateway = match survivor {
            Some(gateway) => gateway,
            None => start().await,
        };
        gateway.reports("/metrics", "gateway_dead_letters_total{service=\"File-Kafka\"} 200\n").await;
        gateway.reports("/readyz", "200 OK").await;
        // The file's own record is written just after.
        sleep(Duration::from_millis(500)).await;
    }
    rig.finish_in(&disk.seen_from_here(), [gateway], format!("Health: \"{cause}\"")).await
}

pub async fn under_the_queue() -> Row {
    let rig = Rig::new(From::Diffusion, To::Kafka).await;
    let disk = Disk::mount(rig.data_dir(0)).await;
    rig.switch.is_on.send_replace(false);
    let gateway = rig.start_with(disk.command(&Rig::binary()), 0).await;
    rig.send(10_000).await;
    sleep(Duration::from_secs(1)).await;
    disk.set(Fault::Full, true);
    rig.send(10_000).await;
    gateway.reports("/readyz", "disk is full").await;
    disk.set(Fault::Full, false);
    gateway.reports("/metrics", "part=\"storage\"} 1").await;
    drop(gateway);
    rig.switch.is_on.send_replace(true);
    let gateway = rig.start_with(disk.command(&Rig::binary()), 0).await;
    rig.finish_in(
        &disk.seen_from_here(),
        [gateway],
        "Health: \"disk is full\"; killed after it recovered".into(),
    )
    .await
}

/// Both files end in half of what was being written.
pub async fn torn_records() -> Row {
    let mut rig = Rig::new(From::Diffusion, To::Kafka).await;
    rig.bad_every = 10;
    rig.switch.is_on.send_replace(false);
    let gateway = rig.start(0).await;
    rig.send(10_000).await;
    sleep(Duration::from_millis(1500)).await;
    drop(gateway);
    for (file, half) in [
        ("dead-letters/Diffusion-Kafka.jsonl", "{\"version\":1,\"ti".into()),
        ("queues/Diffusion-Kafka.sqlite", "\x0d".repeat(5000)),
    ] {
        File::options()
            .append(true)
            .open(rig.data_dir(0).join(file))
            .unwrap()
            .write_all(half.as_bytes())
            .unwrap();
    }
    rig.switch.is_on.send_replace(true);
    rig.finish([rig.start(0).await], "Of the queue, and of the dead letters".into()).await
}
