//! What stands in for files and the standard streams.

use std::io::Cursor;
use std::sync::Arc;

use gateway_codec::template::Target;
use gateway_manifest as manifest;
use tokio::sync::oneshot;

use super::show;
use crate::spine::{Inlet, Service, Shipments, Sink, Source, Task};
use crate::stream::Feed;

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

pub struct Printer(pub Arc<Service>);

impl Sink for Printer {
    fn run(self: Box<Self>, mut shipments: Shipments) -> Task {
        Box::pin(async move {
            let plan = &self.0.plan;
            while let Some(mut shipment) = shipments.recv().await {
                for index in 0..shipment.row_count() {
                    if !shipment.wants(index) {
                        continue;
                    }
                    let row = shipment.row(index);
                    let mut place = b"stdout".to_vec();
                    if let manifest::Sink::File(sink) = &plan.sink {
                        place = b"file ".to_vec();
                        if let Err(error) = sink.path.render(
                            &shipment.message(&row),
                            row.fields,
                            Target::FilePath,
                            &mut place,
                        ) {
                            shipment.reject(index, error);
                            continue;
                        }
                    }
                    let value =
                        show::value(row.value, row.value_type, plan.sink_form, plan.output_schema.as_deref());
                    show::arrival(&String::from_utf8_lossy(&place), &value);
                    shipment.deliver(index);
                }
            }
            Ok(())
        })
    }
}
