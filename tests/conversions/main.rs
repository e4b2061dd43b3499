//! Generated converters, driven as a lane drives them.

mod agreement;
mod generate;
mod limits;
mod rules;

use gateway_manifest::Manifest;
use gateway_runtime::codec::batch::Batch;
use gateway_runtime::codec::chain::Chain;
use gateway_runtime::codec::message::Message;
use gateway_runtime::codec::rows::Rows;
use gateway_runtime::codec::{Limits, Result, ValueType};
use serde_json::Value;

gateway_macros::deployment!("deployment");

/// One chain, which keeps its scratch space from message to message.
struct Service {
    chain: Box<dyn Chain>,
    value_type: ValueType,
    batch: Batch,
    rows: Rows,
}

impl Service {
    fn new(name: &str) -> Self {
        Self::with_limits(name, Limits::default())
    }

    fn with_limits(name: &str, limits: Limits) -> Self {
        let manifest: Manifest = serde_json::from_str(DEPLOYMENT.manifest).unwrap();
        let index = manifest.services.iter().position(|service| service.name == name).expect(name);
        let value_type = if name.contains("-from-") { ValueType::Json } else { ValueType::Bytes };
        Self {
            chain: DEPLOYMENT.chains[index](limits, &[]),
            value_type,
            batch: Batch::default(),
            rows: Rows::default(),
        }
    }

    fn run(&mut self, input: &[u8]) -> Result<&[u8]> {
        self.batch.clear();
        self.batch.push(&Message { value: Some(input), value_type: self.value_type, ..Message::default() });
        self.rows.clear();
        self.chain.run(&self.batch, &mut self.rows);
        match self.rows.failures() {
            [] => Ok(self.rows.get(0).value.unwrap()),
            [failure, ..] => Err(failure.fault.error.clone()),
        }
    }
}

fn convert(service: &str, input: impl AsRef<[u8]>) -> Result<Vec<u8>> {
    Service::new(service).run(input.as_ref()).map(<[u8]>::to_vec)
}

fn cbor(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).unwrap();
    bytes
}

/// The buffer must hold the longest key.
fn read_cbor(bytes: &[u8]) -> Value {
    ciborium::de::from_reader_with_buffer(bytes, &mut vec![0; bytes.len()]).unwrap()
}
