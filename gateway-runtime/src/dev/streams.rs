//! What stands in for standard input and output.

use std::sync::Arc;

use gateway_codec::message::{Message, Position};
use gateway_codec::wire::Form;

use super::samples::Sample;
use super::show;
use crate::spine::{Inlet, Service, Shipments, Sink, Source, Task};

pub struct SampleSource(pub Vec<Sample>);

impl Source for SampleSource {
    fn run(self: Box<Self>, mut inlets: Vec<Inlet>) -> Task {
        for (number, Sample { path, value_type, value, .. }) in (1..).zip(&self.0) {
            let position = Position { offset: Some(number), ..Position::default() };
            inlets[0].push(&Message {
                topic: path,
                value: Some(value),
                value_type: *value_type,
                position,
                ..Message::default()
            });
        }
        Box::pin(async { Ok(()) })
    }
}

pub struct Printer {
    pub service: Arc<Service>,
    pub cbor: bool,
}

impl Sink for Printer {
    fn run(self: Box<Self>, mut shipments: Shipments) -> Task {
        let form = if self.cbor { Form::Diffusion } else { Form::Text };
        Box::pin(async move {
            while let Some(mut shipment) = shipments.recv().await {
                for index in 0..shipment.row_count() {
                    if shipment.wants(index) {
                        let (row, schema) = (shipment.row(index), self.service.plan.output_schema.as_deref());
                        show::arrival("stdout", &show::value(row.value, row.value_type, form, schema));
                        shipment.deliver(index);
                    }
                }
            }
            Ok(())
        })
    }
}
