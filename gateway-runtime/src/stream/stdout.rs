//! Writes each text value as a line, and raw values as they are.

use std::io::{self, Write};

use anyhow::Context;

use crate::spine::{Shipments, Sink, Task};

pub struct Stdout {
    pub cbor: bool,
}

impl Sink for Stdout {
    fn run(self: Box<Self>, mut shipments: Shipments) -> Task {
        Box::pin(async move {
            while let Some(mut shipment) = shipments.recv().await {
                let wanted = (0..shipment.row_count()).take_while(|&index| shipment.wants(index)).count();
                let mut output = Vec::new();
                for row in (0..wanted).map(|index| shipment.row(index)) {
                    if super::is_raw(row.value_type, self.cbor) {
                        output.extend_from_slice(row.value.unwrap_or_default());
                    } else {
                        output.extend_from_slice(row.value.unwrap_or(b"null"));
                        output.push(b'\n');
                    }
                }
                tokio::task::spawn_blocking(move || write(&output))
                    .await?
                    .context("cannot write standard output")?;
                (0..wanted).for_each(|index| shipment.deliver(index));
            }
            Ok(())
        })
    }
}

/// The lock keeps one service's lines from landing inside another's.
fn write(output: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(output)?;
    stdout.flush()
}
