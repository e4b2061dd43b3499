//! The Java peers. Each case gets a JVM of its own, so that it is compiled for that case alone.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use gateway_bench_peers::Job;

pub fn command(class: &str) -> Command {
    let mut java = Command::new("java");
    java.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/java/.built"));
    java.args(["-XX:+UseSerialGC", "-Xmx1g", "-Xmn96m", "-cp", "classes:lib/*", class]);
    java
}

/// Each message's output, and the time for one.
pub fn convert(schema: &str, job: Job, messages: &[Vec<u8>], passes: u32) -> Result<(Vec<Vec<u8>>, f64)> {
    let mut java = command("Conversion");
    java.args([schema, &job.is_cbor.to_string(), &job.is_to_avro.to_string(), &passes.to_string()]);
    let mut java = java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot run Java")?;
    let mut input = (messages.len() as u32).to_be_bytes().to_vec();
    messages
        .iter()
        .for_each(|message| input.extend((message.len() as u32).to_be_bytes().iter().chain(message)));
    java.stdin.take().context("Java has no input")?.write_all(&input)?;
    let done = java.wait_with_output()?;
    ensure!(done.status.success(), "Java has failed");
    let (mut rest, time) = done.stdout.split_last_chunk().context("Java gave no time")?;
    let next = || {
        let length = u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?);
        rest.split_off(..length as usize).map(<[u8]>::to_vec)
    };
    Ok((std::iter::from_fn(next).collect(), f64::from_be_bytes(*time)))
}
