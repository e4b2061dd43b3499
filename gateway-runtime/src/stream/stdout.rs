//! Standard output as a sink.

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::Context;

use super::RowWriter;
use crate::spine::{Service, Shipments, Sink, Task};

pub struct Stdout(pub Arc<Service>);

impl Sink for Stdout {
    fn run(self: Box<Self>, mut shipments: Shipments) -> Task {
        Box::pin(async move {
            let (mut output, mut is_first) = (Vec::new(), true);
            let (mut writer, mut rows) = (RowWriter::new(&self.0), Vec::new());
            while let Some(mut shipment) = shipments.recv().await {
                output.clear();
                for index in 0..shipment.row_count() {
                    if !shipment.wants(index) {
                        break;
                    }
                    match writer.append(
                        &shipment,
                        &shipment.row(index),
                        is_first && output.is_empty(),
                        &mut output,
                    ) {
                        Ok(()) => rows.push(index),
                        Err(error) => shipment.reject(index, error),
                    }
                }
                is_first &= output.is_empty();
                let written = tokio::task::spawn_blocking(move || print(&output).map(|()| output));
                output = written.await?.context("cannot write standard output")?;
                rows.drain(..).for_each(|index| shipment.deliver(index));
            }
            Ok(())
        })
    }
}

/// The lock keeps one service's lines from landing inside another's.
pub fn print(output: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(output)?;
    stdout.flush()
}
