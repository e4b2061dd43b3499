//! Standard output as a sink.

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::Context;

use crate::spine::{Service, Shipments, Sink, Task};

pub struct Stdout(pub Arc<Service>);

impl Sink for Stdout {
    fn run(self: Box<Self>, mut shipments: Shipments) -> Task {
        Box::pin(async move {
            let (mut output, mut is_first) = (Vec::new(), true);
            while let Some(mut shipment) = shipments.recv().await {
                let wanted = (0..shipment.row_count()).take_while(|&index| shipment.wants(index)).count();
                output.clear();
                for row in (0..wanted).map(|index| shipment.row(index)) {
                    super::append(
                        &self.0.plan,
                        row.value_type,
                        row.value,
                        is_first && output.is_empty(),
                        &mut output,
                    );
                }
                is_first &= output.is_empty();
                let written = tokio::task::spawn_blocking(move || write(&output).map(|()| output));
                output = written.await?.context("cannot write standard output")?;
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
