//! The embedded Kafka and registry, and reading back what has reached them.

use std::collections::{HashMap, VecDeque};
use std::fmt::Write;
use std::sync::{Arc, Mutex, PoisonError};

use gateway_codec::wire::Form;
use gateway_codec::{ValueType, registry};
use gateway_dev::kafka::{Kafka, Reader, Record};
use gateway_dev::registry::{Options, Registry};
use gateway_manifest::KafkaSink;
use tokio::sync::mpsc;

use super::show;
use crate::spine::{Shipments, Sink, Task};

pub struct Servers {
    // First, so that it closes while the broker still runs.
    reader: Reader,
    pub broker: Kafka,
    pub registry: Registry,
    sent: Arc<Mutex<Sent>>,
    /// The records that came from samples, and are no sink's, without their offsets.
    unseen: Vec<Record>,
}

/// A record does not say what type its bytes have, nor where it stood among other partitions'.
#[derive(Default)]
struct Sent {
    by_value: HashMap<Option<Vec<u8>>, VecDeque<Label>>,
    count: usize,
}

#[derive(Clone, Copy, Default)]
struct Label {
    number: usize,
    key_type: ValueType,
    value_type: ValueType,
}

impl Servers {
    pub async fn start() -> anyhow::Result<Self> {
        let broker = Kafka::start()?;
        let registry = Registry::start(Options::default()).await?;
        Ok(Self { reader: broker.reader()?, broker, registry, sent: Arc::default(), unseen: Vec::new() })
    }

    /// Notes each row's types on its way to `sink`.
    pub fn tap(&self, sink: Box<dyn Sink>, settings: &KafkaSink) -> Box<dyn Sink> {
        Box::new(Tap {
            sink,
            key_type: settings.key_type.unwrap_or(ValueType::String),
            sent: self.sent.clone(),
        })
    }

    /// Writes records that are not to be shown as arrivals.
    pub fn write_unseen(&mut self, records: &[Record]) -> anyhow::Result<()> {
        self.unseen.extend_from_slice(records);
        tokio::task::block_in_place(|| self.broker.write(records))
    }

    pub fn show_new_records(&mut self) -> anyhow::Result<()> {
        let mut records = tokio::task::block_in_place(|| self.reader.read_new())?;
        records.retain(|record| {
            let unplaced = Record { offset: 0, ..record.clone() };
            let found = self.unseen.iter().position(|sample| *sample == unplaced);
            found.map(|place| self.unseen.remove(place)).is_none()
        });
        let mut sent = self.sent.lock().unwrap_or_else(PoisonError::into_inner);
        let mut labelled: Vec<_> = records.iter().map(|record| (sent.take_label(record), record)).collect();
        labelled.sort_by_key(|(label, _)| label.number);
        for (label, record) in labelled {
            show::arrival(&place(record, label), &self.value(record, label));
        }
        Ok(())
    }

    fn value(&self, record: &Record, label: Label) -> String {
        match unframe(record).filter(|_| label.value_type == ValueType::Avro) {
            Some((id, datum)) => {
                let schema = self.registry.schema(id);
                let shown = show::value(Some(datum), ValueType::Avro, Form::Kafka, schema.as_deref());
                format!("{shown}  ({} bytes, schema id {id})", datum.len())
            }
            None => show::value(record.value.as_deref(), label.value_type, Form::Kafka, None),
        }
    }
}

impl Sent {
    fn take_label(&mut self, record: &Record) -> Label {
        let unframed = unframe(record).map(|(_, datum)| Some(datum.to_vec()));
        let mut values = [record.value.clone()].into_iter().chain(unframed);
        let found = values.find_map(|value| {
            let labels = self.by_value.get_mut(&value)?;
            let label = labels.pop_front();
            if labels.is_empty() {
                self.by_value.remove(&value);
            }
            label
        });
        found.unwrap_or(Label { number: usize::MAX, ..Label::default() })
    }
}

/// The schema id and the datum of a value in Confluent's framing.
fn unframe(record: &Record) -> Option<(u32, &[u8])> {
    registry::unframe(record.value.as_deref()?).ok()
}

fn place(record: &Record, label: Label) -> String {
    let mut place = format!("Kafka {}, partition {}", record.topic, record.partition);
    if let Some(key) = &record.key {
        let _ = write!(place, ", key {}", show::text(key, label.key_type, Form::Kafka));
    }
    for (name, value) in &record.headers {
        let value =
            value.as_ref().map_or("null".into(), |value| show::text(value, ValueType::String, Form::Kafka));
        let _ = write!(place, ", header {}={value}", name.escape_debug());
    }
    place
}

struct Tap {
    sink: Box<dyn Sink>,
    key_type: ValueType,
    sent: Arc<Mutex<Sent>>,
}

impl Sink for Tap {
    fn run(self: Box<Self>, mut shipments: Shipments) -> Task {
        let Self { sink, key_type, sent } = *self;
        let (onward, tapped) = mpsc::unbounded_channel();
        let tap = async move {
            while let Some(shipment) = shipments.recv().await {
                let mut sent = sent.lock().unwrap_or_else(PoisonError::into_inner);
                for row in (0..shipment.row_count()).map(|index| shipment.row(index)) {
                    sent.count += 1;
                    let label = Label { number: sent.count, key_type, value_type: row.value_type };
                    sent.by_value.entry(row.value.map(<[u8]>::to_vec)).or_default().push_back(label);
                }
                anyhow::ensure!(onward.send(shipment).is_ok(), "its sink has ended");
            }
            Ok(())
        };
        Box::pin(async move { tokio::try_join!(tap, sink.run(tapped)).map(drop) })
    }
}
