//! The shipments in the sink's hands. Each goes to the ledger with its last row.

use gateway_codec::Error;
use gateway_codec::message::Headers;
use gateway_diffusion::protocol::NULL;
use slab::Slab;

use crate::spine::Shipment;

/// One row, which is settled or released exactly once.
#[derive(Debug, Clone, Copy)]
pub struct Ticket {
    shipment: usize,
    row: usize,
}

#[derive(Default)]
pub struct Cargo(Slab<(Shipment, usize)>);

impl Cargo {
    pub fn hold(&mut self, shipment: Shipment) -> impl Iterator<Item = Ticket> + use<> {
        let rows = shipment.row_count();
        let shipment = if rows > 0 { self.0.insert((shipment, rows)) } else { 0 };
        (0..rows).map(move |row| Ticket { shipment, row })
    }

    pub fn get(&self, ticket: Ticket) -> (&Shipment, usize) {
        (&self.0[ticket.shipment].0, ticket.row)
    }

    pub fn wants(&self, ticket: Ticket) -> bool {
        self.get(ticket).0.wants(ticket.row)
    }

    pub fn value(&self, ticket: Ticket) -> &[u8] {
        self.get(ticket).0.row(ticket.row).value.unwrap_or(NULL)
    }

    pub fn headers(&self, ticket: Ticket) -> Headers<'_> {
        let (shipment, row) = self.get(ticket);
        shipment.message(&shipment.row(row)).headers
    }

    pub fn deliver(&mut self, ticket: Ticket) {
        self.0[ticket.shipment].0.deliver(ticket.row);
        self.release(ticket);
    }

    pub fn filter(&mut self, ticket: Ticket) {
        self.0[ticket.shipment].0.filter(ticket.row);
        self.release(ticket);
    }

    pub fn reject(&mut self, ticket: Ticket, error: Error) {
        self.0[ticket.shipment].0.reject(ticket.row, error);
        self.release(ticket);
    }

    pub fn release(&mut self, ticket: Ticket) {
        let (_, open) = &mut self.0[ticket.shipment];
        *open -= 1;
        if *open == 0 {
            self.0.remove(ticket.shipment);
        }
    }
}
