//! Kafka to Kafka: the suites `pipeline` and `limit`.

use std::process::Command;

use anyhow::{Result, ensure};
use gateway_interop_tests::process::Process;
use serde_json::Value;

use super::world::{World, cost};
use crate::avro::is_same;
use crate::messages::{SHAPES, Shape};
use crate::report::Report;
use crate::{Arguments, java};

const COMPARED: usize = 5000;

pub async fn run(arguments: &Arguments, report: &mut Report) -> Result<()> {
    for (shape, count) in [(&SHAPES[0], 6_000_000), (&SHAPES[1], 2_400_000)] {
        let cases = ["json-to-avro", "avro-to-json"].map(|job| format!("{}-{job}", shape.name));
        if !cases.iter().any(|case| arguments.picks("pipeline", case) || arguments.picks("limit", case)) {
            continue;
        }
        let (mut world, count) = (World::new(shape.schema).await?, count * arguments.scale);
        let mut from = world.filled_topic(&shape.texts(arguments.seed), count).await?;
        // The way back reads what the way there has written.
        for case in cases {
            from = Race { world: &mut world, shape, case: &case, from: &from, count }
                .run(arguments, report)
                .await?;
        }
        world.delete(&[&from]).await?;
    }
    Ok(())
}

struct Race<'a> {
    world: &'a mut World,
    shape: &'a Shape,
    case: &'a str,
    from: &'a str,
    count: usize,
}

impl Race<'_> {
    /// Gives the topic that ours has written.
    async fn run(self, arguments: &Arguments, report: &mut Report) -> Result<String> {
        let Self { world, shape, case, from, count } = self;
        let (written, is_to_avro) = (world.new_topic().await, case.ends_with("avro"));
        let mut gateway = world.gateway(case, &[("FROM", from), ("TO", &written)]).await?;
        let ours = cost(&gateway.process, count, || world.length(&written)).await?;
        gateway.stop().await;
        let expected = world.sample(&written, COMPARED)?;

        let races = [("pipeline", &["java-loop", "java-streams"][..]), ("limit", &["rust-rdkafka"])];
        for (suite, peers) in races.into_iter().filter(|(suite, _)| arguments.picks(suite, case)) {
            let (mut times, mut memory) =
                (vec![(ours.nanoseconds, "ours")], format!("MiB: ours {}", ours.peak_mib));
            for name in peers.iter().copied().filter(|_| !arguments.alone) {
                let (to, kind) = (world.new_topic().await, name.strip_prefix("java-"));
                let peer = Process::start(&mut match kind {
                    Some(kind) => with(
                        java::command("Pipeline"),
                        &[kind, world.broker, from, &to, shape.schema, &is_to_avro.to_string()],
                    ),
                    None => with(
                        Command::new(std::env::current_exe()?),
                        &["--bare-copy", world.broker, from, &to],
                    ),
                });
                let theirs = cost(&peer, count, || world.length(&to)).await?;
                drop(peer);
                let found = world.sample(&to, COMPARED)?;
                let agrees = kind.is_none()
                    || found.iter().zip(&expected).all(|(a, b)| a.0 == b.0 && is_alike(&a.1, &b.1));
                ensure!(agrees, "{name} and ours differ in {case}");
                world.delete(&[&to]).await?;
                times.push((theirs.nanoseconds, name));
                memory += &format!(", {} {}", kind.unwrap_or("rdkafka"), theirs.peak_mib);
            }
            report.add(suite, case, times, memory);
        }
        world.delete(&[from]).await?;
        Ok(written)
    }
}

fn with(mut command: Command, arguments: &[&str]) -> Command {
    command.args(arguments);
    command
}

fn is_alike(a: &[u8], b: &[u8]) -> bool {
    let json = |bytes| serde_json::from_slice::<Value>(bytes).ok();
    a == b || json(a).zip(json(b)).is_some_and(|(a, b)| is_same(&a, &b))
}
