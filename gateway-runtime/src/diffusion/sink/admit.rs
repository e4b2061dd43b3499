//! Turns a shipment's rows into jobs for topics.

use gateway_codec::template::Target;
use gateway_codec::{Error, Result};
use gateway_diffusion::DataType;
use gateway_manifest::OnNull;

use super::super::{TYPES, notes};
use super::Publisher;
use super::cargo::Ticket;
use super::topic::Kind;
use crate::spine::Shipment;

impl Publisher {
    pub(super) fn admit(&mut self, shipment: Shipment) {
        for ticket in self.cargo.hold(shipment) {
            if !self.cargo.wants(ticket) {
                self.cargo.release(ticket);
                continue;
            }
            match self.enqueue(ticket) {
                Ok(true) => {}
                Ok(false) => self.cargo.filter(ticket),
                Err(error) => self.cargo.reject(ticket, error),
            }
        }
    }

    /// False if the row asks for nothing.
    fn enqueue(&mut self, ticket: Ticket) -> Result<bool> {
        let (shipment, index) = self.cargo.get(ticket);
        let row = shipment.row(index);
        let message = shipment.message(&row);
        // Any other source's headers are its sender's, and must not remove topics.
        let notes = if self.is_replica { message.headers } else { Default::default() };
        if notes::is_removal(notes) {
            let stale = self.topics.unlink(message.topic);
            for (index, slot) in stale.iter().enumerate() {
                self.topics.enqueue(*slot, None, (index + 1 == stale.len()).then_some(ticket));
            }
            return Ok(!stale.is_empty());
        }
        if row.value.is_none() && self.settings.on_null == OnNull::Skip {
            return Ok(false);
        }
        let (data_type, _) = *TYPES
            .iter()
            .find(|(_, value_type)| *value_type == row.value_type)
            .ok_or_else(|| Error::new(format!("no Diffusion topic holds {}", row.value_type)))?;
        self.path.clear();
        self.settings.topic.render(&message, row.fields, Target::DiffusionPath, &mut self.path)?;
        let slot = self.topics.slot(&String::from_utf8_lossy(&self.path));
        if self.settings.removes_stale_topics {
            self.topics.link(message.topic, slot);
        }
        // A binary topic has no null.
        let removes =
            row.value.is_none() && (self.settings.on_null == OnNull::Remove || data_type == DataType::Binary);
        let is_series = self.settings.is_time_series.unwrap_or_else(|| notes::is_time_series(notes));
        if self.spares_values && (removes || is_series) {
            return Err(Error::new(
                "only `replay --overwrite` removes a topic, or adds an old event to a time series",
            ));
        }
        self.topics.enqueue(slot, (!removes).then_some(Kind { data_type, is_series }), Some(ticket));
        Ok(true)
    }
}
