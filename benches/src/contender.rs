//! Ours and the peers behind one interface: each reads the same batches and fills the same rows.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use cpu_time::ThreadTime;
use gateway_bench_peers::Peer;
use gateway_manifest::Manifest;
use gateway_runtime::codec::batch::Batch;
use gateway_runtime::codec::message::Message;
use gateway_runtime::codec::rows::Rows;
use gateway_runtime::codec::{Limits, ValueType};

use crate::report::Times;

gateway_macros::deployment!("deployment");

const BATCH: usize = 256;

type Run = Box<dyn FnMut(&Batch, &mut Rows) -> Result<()>>;

pub struct Contender {
    pub name: &'static str,
    run: Run,
    rows: Rows,
}

pub fn batches(messages: &[Vec<u8>], value_type: ValueType) -> Vec<Batch> {
    let batch = |messages: &[Vec<u8>]| {
        let mut batch = Batch::default();
        for message in messages {
            batch.push(&Message { value: Some(message), value_type, ..Message::default() });
        }
        batch
    };
    messages.chunks(BATCH).map(batch).collect()
}

/// Each contender's median nanoseconds per message, and its name.
pub fn race(contenders: &mut [Contender], input: &[Batch], passes: u32) -> Result<Times> {
    // In turn, so that a busy moment of the machine falls on all alike.
    let mut times = vec![Vec::new(); contenders.len()];
    for _ in 0..passes {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            times.push(contender.time(input)?);
        }
    }
    let messages: usize = input.iter().map(Batch::len).sum();
    let medians = times.iter_mut().map(|times| {
        times.sort();
        times[times.len() / 2].as_nanos() as f64 / messages as f64
    });
    Ok(medians.zip(contenders.iter().map(|contender| contender.name)).collect())
}

impl Contender {
    /// The compiled chain of a service, called as a lane calls it.
    pub fn ours(service: &str) -> Result<Self> {
        let manifest: Manifest = Manifest::parse(DEPLOYMENT.manifest)?;
        let index = manifest.services.iter().position(|it| it.name == service).context("no such service")?;
        let mut chain = DEPLOYMENT.chains[index](Limits::default(), &[]);
        let run = move |batch: &Batch, rows: &mut Rows| {
            chain.run(batch, rows);
            match rows.failures() {
                [] => Ok(()),
                [first, ..] => bail!("{}", first.fault.error),
            }
        };
        Ok(Self { name: "ours", run: Box::new(run), rows: Rows::default() })
    }

    pub fn peer(Peer { name, mut convert }: Peer) -> Self {
        let run = move |batch: &Batch, rows: &mut Rows| {
            for index in 0..batch.len() {
                convert(batch.value(index).1.unwrap_or_default(), rows.out())?;
                rows.commit(ValueType::Bytes);
            }
            Ok(())
        };
        Self { name, run: Box::new(run), rows: Rows::default() }
    }

    fn convert(&mut self, batch: &Batch) -> Result<()> {
        self.rows.clear();
        (self.run)(batch, &mut self.rows).context(self.name)
    }

    pub fn outputs(&mut self, batches: &[Batch]) -> Result<Vec<Vec<u8>>> {
        let mut outputs = Vec::new();
        for batch in batches {
            self.convert(batch)?;
            outputs.extend(self.rows.iter().map(|row| row.value.unwrap_or_default().to_vec()));
        }
        Ok(outputs)
    }

    /// The thread's CPU time for one pass over all messages.
    pub fn time(&mut self, batches: &[Batch]) -> Result<Duration> {
        let start = ThreadTime::now();
        for batch in batches {
            self.convert(batch)?;
        }
        Ok(start.elapsed())
    }
}
