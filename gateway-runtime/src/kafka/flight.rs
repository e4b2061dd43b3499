//! The shipments in one producer's care. Their rows are numbered on from one to the next.

use std::collections::VecDeque;

use gateway_codec::Error;

use crate::spine::Shipment;

#[derive(Default)]
pub struct Flight {
    held: VecDeque<Held>,
    /// The place in `held` of the shipment being sent, and of its next row.
    cursor: (usize, usize),
    next_number: usize,
    unreported: usize,
}

struct Held {
    shipment: Shipment,
    first_number: usize,
    /// Rows that were sent and are not confirmed, failed ones included.
    unconfirmed: usize,
}

impl Flight {
    pub fn push(&mut self, shipment: Shipment) {
        let first_number = self.next_number;
        self.next_number += shipment.row_count();
        self.held.push_back(Held { shipment, first_number, unconfirmed: 0 });
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    /// How many records the producer still has to report on.
    pub fn unreported(&self) -> usize {
        self.unreported
    }

    /// The next row to send: its number, its shipment and its index there.
    /// It stays the next until it is settled or [`Flight::sent`].
    #[inline]
    pub fn next_wanted(&mut self) -> Option<(usize, &mut Shipment, usize)> {
        loop {
            let (place, index) = self.cursor;
            let shipment = &self.held.get(place)?.shipment;
            if index == shipment.row_count() {
                self.cursor = (place + 1, 0);
            } else if shipment.wants(index) {
                let held = &mut self.held[place];
                return Some((held.first_number + index, &mut held.shipment, index));
            } else {
                self.cursor.1 += 1;
            }
        }
    }

    #[inline]
    pub fn sent(&mut self) {
        self.held[self.cursor.0].unconfirmed += 1;
        self.unreported += 1;
        self.cursor.1 += 1;
    }

    #[inline]
    pub fn delivered(&mut self, number: usize) {
        self.unreported -= 1;
        let held = self.holder(number);
        held.unconfirmed -= 1;
        held.shipment.deliver(number - held.first_number);
    }

    /// A record has failed. Its shipment stays until after [`Flight::rewind`].
    pub fn failed(&mut self) {
        self.unreported -= 1;
    }

    pub fn reject(&mut self, number: usize, error: Error) {
        let held = self.holder(number);
        held.shipment.reject(number - held.first_number, error);
    }

    /// Forgets what was sent, so that every unsettled row is sent again.
    pub fn rewind(&mut self) {
        self.held.iter_mut().for_each(|held| held.unconfirmed = 0);
        self.cursor = (0, 0);
        self.unreported = 0;
    }

    /// Gives the ledger the leading shipments that need nothing more.
    pub fn release(&mut self) {
        while self.cursor.0 > 0 && self.held[0].unconfirmed == 0 {
            self.held.pop_front();
            self.cursor.0 -= 1;
        }
    }

    #[inline]
    fn holder(&mut self, number: usize) -> &mut Held {
        let after = self.held.partition_point(|held| held.first_number <= number);
        &mut self.held[after - 1]
    }
}

/// How many records may await a report. It narrows only to find a record that a broker refuses,
/// and then widens slowly.
pub struct Window {
    eighths: usize,
}

impl Window {
    pub const UNLIMITED: Self = Self { eighths: usize::MAX };

    pub fn of(records: usize) -> Self {
        Self { eighths: records * 8 }
    }

    pub fn records(&self) -> usize {
        self.eighths / 8
    }

    pub fn widen(&mut self, delivered: usize) {
        self.eighths = self.eighths.saturating_add(delivered);
    }
}
