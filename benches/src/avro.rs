//! JSON and CBOR to Avro and back: the suites `avro`, `untidy` and `shuffled`.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use gateway_bench_peers::{self as peers, Job};
use gateway_runtime::codec::ValueType;
use serde_json::Value;

use crate::contender::{Contender, batches, race};
use crate::messages::{FOREIGN, SHAPES, Shape};
use crate::report::{Report, Times};
use crate::spelling::Spelling;
use crate::{Arguments, java};

pub const JSON_TO_AVRO: Job = Job { is_cbor: false, is_to_avro: true };
const CBOR_TO_AVRO: Job = Job { is_cbor: true, is_to_avro: true };
pub const AVRO_TO_JSON: Job = Job { is_cbor: false, is_to_avro: false };
const AVRO_TO_CBOR: Job = Job { is_cbor: true, is_to_avro: false };

const SUITES: [(Spelling, &[Job]); 5] = [
    (Spelling::Tidy, &[JSON_TO_AVRO, CBOR_TO_AVRO, AVRO_TO_JSON, AVRO_TO_CBOR]),
    (Spelling::Sorted, &[JSON_TO_AVRO, CBOR_TO_AVRO]),
    (Spelling::Spaced, &[JSON_TO_AVRO]),
    (Spelling::Sparse, &[JSON_TO_AVRO, CBOR_TO_AVRO]),
    (Spelling::Shuffled, &[JSON_TO_AVRO, CBOR_TO_AVRO]),
];

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<()> {
    for (spelling, jobs) in SUITES {
        for (job, shape) in
            jobs.iter().flat_map(|job| SHAPES.iter().chain(&FOREIGN).map(move |shape| (*job, shape)))
        {
            let case = Case { shape, job, spelling };
            let (suite, name) = match spelling {
                Spelling::Tidy => ("avro", case.service()),
                Spelling::Shuffled => ("shuffled", case.service()),
                _ => ("untidy", format!("{spelling:?} {}", case.service()).to_lowercase()),
            };
            if arguments.picks(suite, &name) {
                let (times, bytes) = case.run(arguments).with_context(|| name.clone())?;
                report.add(suite, &name, times, format!("{bytes} B"));
            }
        }
    }
    Ok(())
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

    /// The values, and the messages that hold them. Avro input is written by `apache-avro`.
    fn messages(&self, arguments: &Arguments) -> Result<(Vec<Value>, Vec<Vec<u8>>)> {
        let (values, mut random) =
            (self.shape.values(arguments.seed, arguments.scale), Rng::with_seed(arguments.seed));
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

    /// Also gives a message's mean size.
    fn run(&self, arguments: &Arguments) -> Result<(Times, usize)> {
        let (values, messages) = self.messages(arguments)?;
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

        let mut times = race(&mut contenders, &input, arguments.passes)?;
        if !arguments.alone {
            let (outputs, time) = java::convert(self.shape.schema, self.job, &messages, arguments.passes)?;
            self.check(outputs, &values).context("Java")?;
            times.push((time, "java-jackson"));
        }
        Ok((times, messages.iter().map(Vec::len).sum::<usize>() / messages.len()))
    }
}

/// Equal, but for a double's last bits: by default `serde_json` does not read the nearest one.
pub fn is_same(a: &Value, b: &Value) -> bool {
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
