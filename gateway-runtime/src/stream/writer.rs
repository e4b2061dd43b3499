//! Writes rows as a stream holds them.

use std::sync::Arc;

use gateway_codec::Result;
use gateway_codec::envelope::Envelope;
use gateway_codec::rows::Row;
use gateway_manifest as manifest;

use super::is_raw;
use crate::spine::{Service, Shipment};

/// `None` unless the service asks for envelopes.
pub fn envelope_of(plan: &manifest::Service) -> Option<Envelope> {
    plan.envelope.then(|| Envelope::new(plan.sink_form, plan.csv_header.is_some(), plan.limits))
}

pub struct RowWriter {
    service: Arc<Service>,
    envelope: Option<Envelope>,
}

impl RowWriter {
    pub fn new(service: &Arc<Service>) -> Self {
        Self { service: service.clone(), envelope: envelope_of(&service.plan) }
    }

    /// Appends a row of `shipment`, or else nothing. A CSV header stands only at the stream's start.
    #[inline]
    pub fn append(
        &mut self,
        shipment: &Shipment,
        row: &Row<'_>,
        is_first: bool,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let plan = &self.service.plan;
        if let Some(envelope) = &mut self.envelope {
            return envelope.write(&shipment.message(row), row, out).map(|()| out.push(b'\n'));
        }
        match (&plan.csv_header, row.value) {
            (Some(header), Some(rows)) if !is_first => {
                out.extend_from_slice(rows.strip_prefix(header.as_bytes()).unwrap_or(rows))
            }
            (Some(_), rows) => out.extend_from_slice(rows.unwrap_or_default()),
            (_, value) if is_raw(row.value_type, plan.sink_form) => {
                out.extend_from_slice(value.unwrap_or_default())
            }
            (_, value) => {
                out.extend_from_slice(value.unwrap_or(b"null"));
                out.push(b'\n');
            }
        }
        Ok(())
    }
}
