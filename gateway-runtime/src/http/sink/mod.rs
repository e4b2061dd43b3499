//! Posts each row. Those of one path or partition go one after another, and the rest side by side.

mod connection;
mod repoll;
mod request;
mod transport;

use std::collections::VecDeque;
use std::collections::hash_map::{Entry, HashMap};
use std::hash::BuildHasher;
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use gateway_codec::Result;
use gateway_manifest::{HttpSink, OnError};

use crate::spine::{Service, Shipment, Shipments, Sink, Task};
use request::RequestBuilder;
use transport::Transport;

/// For one lane. Each takes a connection of its own.
const MOST_IN_FLIGHT: usize = 32;

pub fn sinks(
    service: &Arc<Service>,
    settings: &HttpSink,
    lanes: usize,
) -> anyhow::Result<Vec<Box<dyn Sink>>> {
    let base = request::base_url(&settings.url)?;
    let lane = |_| {
        anyhow::Ok(Box::new(Poster {
            builder: RequestBuilder::new(&service.plan, settings, &base)?,
            transport: Arc::new(Transport::new(service, &base, &settings.tls)?),
            is_serial: service.plan.on_error == OnError::Stop,
            shipments: HashMap::new(),
            sequences: HashMap::new(),
            ready: VecDeque::new(),
            in_flight: FuturesUnordered::new(),
        }) as _)
    };
    (0..lanes).map(lane).collect()
}

/// The hash of a path, or of a topic and partition. Two that collide only share an order.
type Sequence = u64;

#[derive(Clone, Copy)]
struct Place {
    shipment: u64,
    row: usize,
}

struct Poster {
    builder: RequestBuilder,
    transport: Arc<Transport>,
    /// Nothing may overtake a row that could stop the service.
    is_serial: bool,
    /// Each with the number of its rows that are waiting or in flight.
    shipments: HashMap<u64, (Shipment, usize)>,
    /// Their rows that wait. A sequence is here while it is ready or has a row in flight.
    sequences: HashMap<Sequence, VecDeque<Place>>,
    ready: VecDeque<Sequence>,
    in_flight: FuturesUnordered<BoxFuture<'static, (Sequence, Place, Result<()>)>>,
}

impl Sink for Poster {
    fn run(mut self: Box<Self>, mut waiting: Shipments) -> Task {
        Box::pin(repoll::repoll(async move {
            let mut number = 0;
            loop {
                tokio::select! {
                    Some(shipment) = waiting.recv() => {
                        number += 1;
                        self.take(number, shipment);
                    }
                    Some((sequence, place, outcome)) = self.in_flight.next() => {
                        self.settle(place, Some(outcome));
                        self.ready.push_back(sequence);
                    }
                    else => return Ok(()),
                }
                while self.in_flight.len() < MOST_IN_FLIGHT
                    && let Some(sequence) = self.ready.pop_front()
                {
                    self.send_next(sequence);
                }
            }
        }))
    }
}

impl Poster {
    fn take(&mut self, number: u64, shipment: Shipment) {
        let count = shipment.row_count();
        for row in 0..count {
            let message = shipment.message(&shipment.row(row));
            let origin = (!self.is_serial).then_some((message.topic, message.position.partition));
            let sequence = self.sequences.hasher().hash_one(origin);
            let places = self.sequences.entry(sequence).or_insert_with(|| {
                self.ready.push_back(sequence);
                VecDeque::new()
            });
            places.push_back(Place { shipment: number, row });
        }
        self.shipments.extend((count > 0).then_some((number, (shipment, count))));
    }

    /// Starts the sequence's next request, or else forgets the sequence.
    fn send_next(&mut self, sequence: Sequence) {
        while let Some(place) = self.sequences.get_mut(&sequence).and_then(VecDeque::pop_front) {
            let (shipment, _) = &self.shipments[&place.shipment];
            let row = shipment.row(place.row);
            match shipment.wants(place.row).then(|| self.builder.build(&shipment.message(&row), &row)) {
                Some(Ok(request)) => {
                    let transport = self.transport.clone();
                    self.in_flight
                        .push(Box::pin(async move { (sequence, place, transport.deliver(&request).await) }));
                    return;
                }
                unsent => self.settle(place, unsent.map(|built| built.map(drop))),
            }
        }
        self.sequences.remove(&sequence);
    }

    /// Without an outcome, the row stays undelivered.
    fn settle(&mut self, place: Place, outcome: Option<Result<()>>) {
        let Entry::Occupied(mut entry) = self.shipments.entry(place.shipment) else { return };
        let (shipment, left) = entry.get_mut();
        match outcome {
            Some(Ok(())) => shipment.deliver(place.row),
            Some(Err(error)) => shipment.reject(place.row, error),
            None => {}
        }
        *left -= 1;
        if *left == 0 {
            entry.remove();
        }
    }
}
