//! The spine between a fake source and a fake sink, both driven by the test.

use std::fs;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gateway_codec::chain::{Chain, Fault, Input, Stage};
use gateway_codec::message::{Message, Position};
use gateway_codec::rows::Rows;
use gateway_codec::{Error, ValueType};
use gateway_manifest::OnError;
use tokio::task::JoinHandle;

use super::*;
use crate::dead_letter::{DeadLetterFile, DeadLetters, Letter, LetterStage};

const LONGEST_VALUE: usize = 10;

/// Passes values on, except that `bad` fails, `none` is filtered out and `panic` panics.
struct Picky;

impl Chain for Picky {
    fn convert(&mut self, input: Input<'_>, rows: &mut Rows) -> Result<(), Fault> {
        match input.value.unwrap() {
            b"bad" => return Err(Fault { stage: Stage::Converter(0), error: Error::new("bad") }),
            b"panic" => panic!("a converter's bug"),
            b"none" => {}
            value => {
                rows.out().extend_from_slice(value);
                rows.commit(ValueType::Bytes);
            }
        }
        Ok(())
    }
}

/// Gives the test what a source or a sink would get.
struct Handover<T>(std::sync::mpsc::Sender<T>);

impl Source for Handover<Inlet> {
    fn run(self: Box<Self>, mut inlets: Vec<Inlet>) -> Task {
        self.0.send(inlets.remove(0)).unwrap();
        Box::pin(async { Ok(()) })
    }
}

impl Sink for mpsc::UnboundedSender<Shipment> {
    fn run(self: Box<Self>, mut shipments: Shipments) -> Task {
        Box::pin(async move {
            while let Some(shipment) = shipments.recv().await {
                let _ = self.send(shipment);
            }
            Ok(())
        })
    }
}

impl Acknowledge for Mutex<Vec<i64>> {
    fn acknowledge(&self, batch: &Batch, count: usize) {
        self.lock().unwrap().extend(batch.iter().take(count).map(|message| message.position.offset.unwrap()));
    }
}

struct Rig {
    service: Arc<Service>,
    inlet: Option<Inlet>,
    next_offset: i64,
    shipments: Shipments,
    acknowledged: Arc<Mutex<Vec<i64>>>,
    lanes: JoinHandle<()>,
    _data: tempfile::TempDir,
}

impl Rig {
    fn without_acknowledgements(on_error: OnError) -> Self {
        let data = tempfile::tempdir().unwrap();
        let mut plan = crate::testing::plan();
        plan.on_error = on_error;
        plan.limits.max_message_bytes = LONGEST_VALUE;
        let file = DeadLetterFile::create(data.path(), "s").unwrap();
        let service =
            Arc::new(Service::new(plan, |_, _| Box::new(Picky), DeadLetters::in_file(file, u64::MAX)));
        let (source, inlet) = std::sync::mpsc::channel();
        let (sink, shipments) = mpsc::unbounded_channel();
        let lanes = Lanes::start(&service, Box::new(Handover(source)), vec![Box::new(sink)], 1000);
        let (inlet, lanes) = (inlet.recv().ok(), tokio::spawn(lanes.finished()));
        Self { service, inlet, next_offset: 0, shipments, acknowledged: Arc::default(), lanes, _data: data }
    }

    fn new(on_error: OnError) -> Self {
        let mut rig = Self::without_acknowledgements(on_error);
        rig.inlet.as_mut().unwrap().acknowledge_to(rig.acknowledged.clone());
        rig
    }

    fn push(&mut self, values: &[&str]) {
        let inlet = self.inlet.as_mut().unwrap();
        for value in values {
            let position = Position { offset: Some(self.next_offset), ..Position::default() };
            inlet.push(&Message { value: Some(value.as_bytes()), position, ..Message::default() });
            self.next_offset += 1;
        }
        inlet.flush();
    }

    async fn ship(&mut self, values: &[&str]) -> Shipment {
        self.push(values);
        self.shipments.recv().await.unwrap()
    }

    /// Time is paused, so a sleep ends only once every other task is idle.
    async fn acknowledged(&self) -> Vec<i64> {
        tokio::time::sleep(Duration::from_secs(60)).await;
        self.acknowledged.lock().unwrap().clone()
    }

    async fn end(&mut self) {
        self.inlet = None;
        while let Some(shipment) = self.shipments.recv().await {
            deliver(shipment);
        }
        (&mut self.lanes).await.unwrap();
    }

    fn letters(&self) -> Vec<(i64, LetterStage)> {
        let text = fs::read_to_string(self.service.dead_letters.file.path()).unwrap();
        let letters = text.lines().map(|line| Letter::parse(line).unwrap());
        letters.map(|letter| (letter.offset.unwrap(), letter.stage)).collect()
    }
}

/// Confirms the rows that a sink would send, and returns how many those are.
fn deliver(mut shipment: Shipment) -> usize {
    let wanted: Vec<_> = (0..shipment.row_count()).filter(|&row| shipment.wants(row)).collect();
    wanted.iter().for_each(|&row| shipment.deliver(row));
    wanted.len()
}

#[tokio::test(start_paused = true)]
async fn a_later_batch_waits_for_an_earlier_one() {
    let mut rig = Rig::new(OnError::DeadLetter);
    let first = rig.ship(&["a", "none"]).await;
    deliver(rig.ship(&["b"]).await);
    assert_eq!(rig.acknowledged().await, [0; 0]);
    deliver(first);
    assert_eq!(rig.acknowledged().await, [0, 1, 2]);
}

#[tokio::test(start_paused = true)]
async fn nothing_is_acknowledged_past_a_dropped_row() {
    let mut rig = Rig::new(OnError::DeadLetter);
    let mut first = rig.ship(&["a", "b", "c"]).await;
    first.deliver(0);
    first.deliver(2);
    drop(first);
    deliver(rig.ship(&["d", "bad"]).await);
    assert_eq!(rig.acknowledged().await, [0]);
    assert_eq!(rig.letters(), []);
}

#[tokio::test(start_paused = true)]
async fn failures_of_every_stage_are_kept_in_order_and_then_acknowledged() {
    let mut rig = Rig::new(OnError::DeadLetter);
    let mut shipment = rig.ship(&["a", "bad", "b"]).await;
    shipment.reject(0, Error::new("refused"));
    deliver(shipment);
    rig.push(&[&"x".repeat(LONGEST_VALUE + 1), &"x".repeat(LONGEST_VALUE)]);
    rig.end().await;
    assert_eq!(
        rig.letters(),
        [(0, LetterStage::Sink), (1, LetterStage::Converter), (3, LetterStage::Source)]
    );
    assert_eq!(rig.acknowledged().await, [0, 1, 2, 3, 4]);
    assert_eq!(rig.service.counters.delivered.get(), 2);
    assert!(rig.service.failure().is_none());
}

#[tokio::test(start_paused = true)]
async fn a_letter_that_cannot_be_written_holds_everything_until_it_can() {
    let mut rig = Rig::new(OnError::DeadLetter);
    let path = rig.service.dead_letters.file.path().to_owned();
    fs::remove_file(&path).unwrap();
    fs::create_dir(&path).unwrap();
    deliver(rig.ship(&["a", "bad"]).await);
    deliver(rig.ship(&["b"]).await);
    assert_eq!(rig.acknowledged().await, [0; 0]);
    fs::remove_dir(&path).unwrap();
    assert_eq!(rig.acknowledged().await, [0, 1, 2]);
    assert_eq!(rig.letters(), [(1, LetterStage::Converter)]);
}

#[tokio::test(start_paused = true)]
async fn skip_acknowledges_a_failure_and_keeps_nothing() {
    let mut rig = Rig::new(OnError::Skip);
    deliver(rig.ship(&["bad", "a"]).await);
    assert_eq!(rig.acknowledged().await, [0, 1]);
    assert_eq!((rig.letters(), rig.service.counters.skipped.get()), (vec![], 1));
}

#[tokio::test(start_paused = true)]
async fn stop_sends_and_acknowledges_only_what_precedes_the_failure() {
    let mut rig = Rig::new(OnError::Stop);
    assert_eq!(deliver(rig.ship(&["a", "bad", "b"]).await), 1);
    rig.push(&["c"]);
    rig.end().await;
    assert_eq!(rig.acknowledged().await, [0]);
    assert_eq!((rig.letters(), rig.service.counters.delivered.get()), (vec![], 1));
    assert!(rig.service.failure().is_some());
}

#[tokio::test(start_paused = true)]
async fn under_stop_a_rejection_withholds_later_shipments() {
    let mut rig = Rig::new(OnError::Stop);
    let (mut first, second) = (rig.ship(&["a", "b", "c"]).await, rig.ship(&["d"]).await);
    first.reject(1, Error::new("refused"));
    assert_eq!((deliver(first), deliver(second)), (1, 0));
    assert_eq!(rig.acknowledged().await, [0]);
}

#[tokio::test(start_paused = true)]
async fn what_a_source_cannot_deliver_again_is_saved() {
    let mut rig = Rig::without_acknowledgements(OnError::Skip);
    let mut shipment = rig.ship(&["a", "b"]).await;
    shipment.deliver(0);
    rig.service.advance(Phase::Saving);
    rig.push(&["c"]);
    drop(shipment);
    rig.end().await;
    assert_eq!(rig.letters(), [(1, LetterStage::Undelivered), (2, LetterStage::Undelivered)]);
}

#[tokio::test(start_paused = true)]
async fn a_panic_in_the_chain_fails_the_service_and_loses_nothing() {
    let mut rig = Rig::without_acknowledgements(OnError::DeadLetter);
    rig.push(&["a", "panic"]);
    rig.end().await;
    assert!(rig.service.failure().is_some());
    assert_eq!(rig.letters(), [(0, LetterStage::Undelivered), (1, LetterStage::Undelivered)]);
}

#[tokio::test(start_paused = true)]
async fn bytes_are_held_until_their_batch_is_settled() {
    let mut rig = Rig::new(OnError::DeadLetter);
    let shipment = rig.ship(&["a"; 100]).await;
    assert!(rig.inlet.as_mut().unwrap().is_full());
    deliver(shipment);
    rig.inlet.as_ref().unwrap().budget().half_free().await;
    assert!(!rig.inlet.as_mut().unwrap().is_full());
}
