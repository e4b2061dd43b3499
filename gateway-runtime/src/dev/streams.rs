//! What stands in for files, HTTP, the standard streams and a Diffusion sink.

use std::io::Cursor;
use std::sync::Arc;

use gateway_codec::ValueType;
use gateway_codec::rows::Row;
use gateway_codec::wire::Form;
use gateway_manifest as manifest;
use tokio::sync::oneshot;

use super::show;
use crate::spine::{Inlet, Service, Shipment, Shipments, Sink, Source, Task};
use crate::stream::{Feed, RowWriter};

/// Reads sample files as the service would read its own.
pub struct SampleFiles {
    pub service: Arc<Service>,
    /// Names and contents.
    pub files: Vec<(String, Vec<u8>)>,
    /// Dropped once every message has been handed over.
    pub done: oneshot::Sender<()>,
}

impl Source for SampleFiles {
    fn run(self: Box<Self>, mut inlets: Vec<Inlet>) -> Task {
        let Self { service, files, done } = *self;
        let read = move || {
            let _done = done;
            for (name, contents) in files {
                // It halts only when the demo is ending.
                let _ = Feed::new(&service, &mut inlets[0], &name, Cursor::new(contents), None)?.run();
            }
            Ok(())
        };
        Box::pin(async { tokio::task::spawn_blocking(read).await? })
    }
}

/// Shows what `sink` would have been given.
pub struct Printer {
    service: Arc<Service>,
    sink: manifest::Sink,
    writer: RowWriter,
}

impl Printer {
    pub fn new(service: &Arc<Service>, sink: manifest::Sink) -> Self {
        Self { service: service.clone(), sink, writer: RowWriter::new(service) }
    }

    fn print(&mut self, shipment: &Shipment, row: &Row<'_>) -> gateway_codec::Result<()> {
        let mut place = self.sink.connector().as_bytes().to_vec();
        if let Some((template, target)) = self.sink.destination() {
            place.push(b' ');
            template.render(&shipment.message(row), row.fields, target, &mut place)?;
        }
        let plan = &self.service.plan;
        let value = if plan.envelope {
            let mut json = Vec::new();
            self.writer.append(shipment, row, true, &mut json)?;
            show::value(Some(&json), ValueType::Json, Form::Text, None)
        } else {
            show::value(row.value, row.value_type, plan.sink_form, plan.output_schema.as_deref())
        };
        show::arrival(&String::from_utf8_lossy(&place), &value);
        Ok(())
    }
}

impl Sink for Printer {
    fn run(mut self: Box<Self>, mut shipments: Shipments) -> Task {
        Box::pin(async move {
            while let Some(mut shipment) = shipments.recv().await {
                for index in 0..shipment.row_count() {
                    if !shipment.wants(index) {
                        continue;
                    }
                    let row = shipment.row(index);
                    match self.print(&shipment, &row) {
                        Ok(()) => shipment.deliver(index),
                        Err(error) => shipment.reject(index, error),
                    }
                }
            }
            Ok(())
        })
    }
}
