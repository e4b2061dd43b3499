//! Appends rows to files. A row is delivered once it is on the disk.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use gateway_codec::template::{Target, Template};
use gateway_codec::{Error, ValueType};

use super::append::{Addition, Format, Known, append};
use crate::spine::{Outage, Part, Service, Shipment, Shipments, Sink, Task};
use crate::stream::{self, RowWriter};

/// One sync covers so many of the batches that are waiting.
const MOST_SHIPMENTS: usize = 16;
const MOST_KNOWN_FILES: usize = 4096;

pub struct FileSink {
    service: Arc<Service>,
    path: Template,
    format: Format,
    writer: RowWriter,
    known: HashMap<Vec<u8>, Known>,
}

/// What is to be appended to one file.
struct Errand {
    path: Vec<u8>,
    addition: Addition,
    /// Each as the index of its shipment, and its own.
    rows: Vec<(usize, usize)>,
}

impl FileSink {
    pub fn new(service: &Arc<Service>, settings: &gateway_manifest::FileSink) -> Self {
        let plan = &service.plan;
        let format = match &plan.output_schema {
            _ if plan.envelope => Format::Lines(String::new()),
            Some(schema) => Format::Avro(schema.clone()),
            None if plan.arms.iter().any(|arm| stream::is_raw(arm.output, plan.sink_form)) => Format::Raw,
            None => Format::Lines(plan.csv_header.clone().unwrap_or_default()),
        };
        Self {
            service: service.clone(),
            path: settings.path.clone(),
            format,
            writer: RowWriter::new(service),
            known: HashMap::new(),
        }
    }

    fn sort_by_file(&mut self, shipments: &mut [Shipment]) -> Vec<Errand> {
        let (mut errands, mut by_path) = (Vec::<Errand>::new(), HashMap::new());
        let (mut path, mut current) = (Vec::new(), 0);
        for (number, shipment) in shipments.iter_mut().enumerate() {
            for index in 0..shipment.row_count() {
                if !shipment.wants(index) {
                    continue;
                }
                let row = shipment.row(index);
                path.clear();
                let rendered =
                    self.path.render(&shipment.message(&row), row.fields, Target::FilePath, &mut path);
                let has_form =
                    row.value.is_some() || row.value_type != ValueType::Avro || self.service.plan.envelope;
                if let Err(error) = rendered.and(
                    has_form.then_some(()).ok_or_else(|| Error::new("an Avro file cannot hold a null value")),
                ) {
                    shipment.reject(index, error);
                    continue;
                }
                if errands.get(current).is_none_or(|errand| errand.path != path) {
                    current = *by_path.entry(path.clone()).or_insert_with(|| {
                        errands.push(Errand {
                            path: path.clone(),
                            addition: Addition::default(),
                            rows: Vec::new(),
                        });
                        errands.len() - 1
                    });
                }
                let Errand { addition, rows, .. } = &mut errands[current];
                if let Err(error) = self.writer.append(shipment, &row, false, &mut addition.bytes) {
                    shipment.reject(index, error);
                    continue;
                }
                addition.count += 1;
                rows.push((number, index));
            }
        }
        errands.retain(|errand| !errand.rows.is_empty());
        errands
    }

    /// Rides out whatever is not the rows' own fault.
    async fn write(&mut self, path: Vec<u8>, addition: Addition) -> anyhow::Result<Result<(), Error>> {
        let job = Arc::new((path, self.format.clone(), addition));
        let mut outage = Outage::new(&self.service, Part::Sink);
        loop {
            let (shared, mut known) = (job.clone(), self.known.remove(&job.0));
            let write = move || {
                append(Path::new(OsStr::from_bytes(&shared.0)), &shared.1, &shared.2, &mut known)
                    .map(|()| known)
            };
            let error = match tokio::task::spawn_blocking(write).await? {
                Ok(known) => {
                    if self.known.len() >= MOST_KNOWN_FILES {
                        self.known.clear();
                    }
                    self.known.extend(known.map(|known| (job.0.clone(), known)));
                    return Ok(Ok(()));
                }
                Err(error) => error,
            };
            // One message's `a/b` may meet another's `a`.
            let is_clash = matches!(
                error.kind(),
                ErrorKind::NotADirectory
                    | ErrorKind::IsADirectory
                    | ErrorKind::AlreadyExists
                    | ErrorKind::InvalidFilename
            );
            if is_clash && self.path.as_literal().is_none() {
                return Ok(Err(Error::new(format!("its path cannot be a file's: {error}"))));
            }
            outage.retry(format!("cannot write the file {}: {error}", self.path)).await;
        }
    }
}

impl Sink for FileSink {
    fn run(mut self: Box<Self>, mut waiting: Shipments) -> Task {
        Box::pin(async move {
            let mut shipments = Vec::new();
            while waiting.recv_many(&mut shipments, MOST_SHIPMENTS).await > 0 {
                for Errand { path, addition, rows } in self.sort_by_file(&mut shipments) {
                    let outcome = self.write(path, addition).await?;
                    for (shipment, index) in rows {
                        match &outcome {
                            Ok(()) => shipments[shipment].deliver(index),
                            Err(error) => shipments[shipment].reject(index, error.clone()),
                        }
                    }
                }
                shipments.clear();
            }
            Ok(())
        })
    }
}
