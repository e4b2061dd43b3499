//! Times the compiled chains beside other libraries, after checking that all give the same values.

mod contender;
mod evolution;
mod messages;
mod spelling;
mod text;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use fastrand::Rng;
use gateway_bench_peers::{self as peers, Job};
use gateway_runtime::codec::ValueType;
use serde_json::Value;

use contender::{Contender, batches, race};
use messages::{SHAPES, Shape};
use spelling::Spelling;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Prints CPU nanoseconds per message.
#[derive(Parser)]
struct Arguments {
    /// Run only the cases whose name contains this.
    #[arg(default_value = "")]
    filter: String,
    /// Timed passes over each case's messages; the median counts.
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u32).range(1..))]
    passes: u32,
    /// Another seed gives other messages.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Time only ours, as for a profile.
    #[arg(long)]
    alone: bool,
}

const JSON_TO_AVRO: Job = Job { is_cbor: false, is_to_avro: true };
const CBOR_TO_AVRO: Job = Job { is_cbor: true, is_to_avro: true };
const AVRO_TO_JSON: Job = Job { is_cbor: false, is_to_avro: false };
const AVRO_TO_CBOR: Job = Job { is_cbor: true, is_to_avro: false };

const SUITES: [(Spelling, &[Job]); 5] = [
    (Spelling::Tidy, &[JSON_TO_AVRO, CBOR_TO_AVRO, AVRO_TO_JSON, AVRO_TO_CBOR]),
    (Spelling::Sorted, &[JSON_TO_AVRO, CBOR_TO_AVRO]),
    (Spelling::Spaced, &[JSON_TO_AVRO]),
    (Spelling::Sparse, &[JSON_TO_AVRO, CBOR_TO_AVRO]),
    (Spelling::Shuffled, &[JSON_TO_AVRO, CBOR_TO_AVRO]),
];

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    println!("| Case | Bytes | Ours | Best derived | Library | apache-avro | Best ÷ ours |");
    println!("|---|--:|--:|--:|---|--:|--:|");
    for (spelling, jobs) in SUITES {
        let mut ratios = Vec::new();
        for (job, shape) in jobs.iter().flat_map(|job| SHAPES.iter().map(move |shape| (*job, shape))) {
            let case = Case { shape, job, spelling };
            if case.name().contains(&arguments.filter) {
                ratios.extend(case.run(&arguments).with_context(|| case.name())?);
            }
        }
        if !ratios.is_empty() {
            let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            println!(
                "| **{}, geometric mean** | | | | | | **{mean:.1}** |",
                format!("{spelling:?}").to_lowercase()
            );
        }
    }
    text::run(&arguments)?;
    evolution::run(&arguments)
}

struct Case {
    shape: &'static Shape,
    job: Job,
    spelling: Spelling,
}

impl Case {
    fn service(&self) -> String {
        let (shape, json) = (self.shape.name, if self.job.is_cbor { "cbor" } else { "json" });
        if self.job.is_to_avro {
            format!("{shape}-{json}-to-avro")
        } else {
            format!("{shape}-avro-to-{json}")
        }
    }

    fn name(&self) -> String {
        format!("{:?} {}", self.spelling, self.service()).to_lowercase()
    }

    /// The values, and the messages that hold them. Avro input is written by `apache-avro`.
    fn messages(&self, seed: u64) -> Result<(Vec<Value>, Vec<Vec<u8>>)> {
        let mut random = Rng::with_seed(seed);
        let values: Vec<_> = (0..self.shape.count).map(|_| (self.shape.message)(&mut random)).collect();
        let spell = |value: &Value| self.spelling.write(value.clone(), self.job.is_cbor, &mut random);
        let mut messages = values.iter().map(spell).collect::<Result<Vec<_>>>()?;
        if !self.job.is_to_avro {
            messages = self
                .apache(Job { is_to_avro: true, ..self.job })?
                .outputs(&batches(&messages, ValueType::Json))?;
        }
        Ok((values, messages))
    }

    fn apache(&self, job: Job) -> Result<Contender> {
        Ok(Contender::peer(peers::apache(self.shape.schema, job)?))
    }

    /// Libraries differ in the order of a map and the spelling of a number, so values are compared.
    fn check(&self, mut outputs: Vec<Vec<u8>>, values: &[Value]) -> Result<()> {
        if self.job.is_to_avro {
            outputs = self.apache(AVRO_TO_CBOR)?.outputs(&batches(&outputs, ValueType::Bytes))?;
        }
        ensure!(outputs.len() == values.len(), "the number of messages differs");
        for (index, (output, expected)) in outputs.iter().zip(values).enumerate() {
            let is_text = self.job == AVRO_TO_JSON;
            let found: Value =
                if is_text { serde_json::from_slice(output)? } else { ciborium::from_reader(&output[..])? };
            ensure!(is_same(&found, expected), "message {index} differs");
        }
        Ok(())
    }

    /// Prints the case's row, and gives the best peer's time over ours.
    fn run(&self, arguments: &Arguments) -> Result<Option<f64>> {
        let (values, messages) = self.messages(arguments.seed)?;
        let input = batches(&messages, if self.job.is_to_avro { ValueType::Json } else { ValueType::Bytes });
        let mut contenders = vec![Contender::ours(&self.service())?];
        if !arguments.alone {
            contenders.push(self.apache(self.job)?);
            contenders.extend(
                peers::derived(self.shape.name, self.shape.schema, self.job)?
                    .into_iter()
                    .map(Contender::peer),
            );
        }
        for contender in &mut contenders {
            self.check(contender.outputs(&input)?, &values).context(contender.name)?;
        }

        let times = race(&mut contenders, &input, arguments.passes)?;
        let bytes = messages.iter().map(Vec::len).sum::<usize>() / messages.len();
        let (name, ours) = (self.name(), times[0].0);
        let Some((best, library)) = times.iter().skip(2).min_by(|a, b| a.0.total_cmp(&b.0)) else {
            println!("| {name} | {bytes} | {ours:.0} | | | | |");
            return Ok(None);
        };
        let (apache, ratio) = (times[1].0, best.min(times[1].0) / ours);
        println!("| {name} | {bytes} | {ours:.0} | {best:.0} | {library} | {apache:.0} | {ratio:.1} |");
        Ok(Some(ratio))
    }
}

/// Equal, but for a double's last bits: by default `serde_json` does not read the nearest one.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ if b.is_f64() => {
            a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| a.to_bits().abs_diff(b.to_bits()) <= 2)
        }
        _ => a == b,
    }
}
