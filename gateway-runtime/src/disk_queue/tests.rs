use std::fs;

use gateway_codec::ValueType;
use gateway_codec::batch::Batch;
use gateway_codec::message::{Headers, Message, Position};
use tokio::time::{Duration, Instant};

use super::state::{Role, State, lane_of};
use super::store::Store;
use super::update_of;

/// Users have files like this one. It never changes; a new version gets a new fixture.
const VERSION_1: &[u8] = include_bytes!("../../fixtures/queue-1.sqlite");

fn updates() -> Batch {
    let (mut batch, mut notes) = (Batch::default(), Vec::new());
    Headers::pack(&mut notes, b"diffusion.timeSeries", Some(b"true"));
    let position = Position { offset: Some(7), timestamp: Some(1000), ..Position::default() };
    let headers = Headers::from_packed(&notes);
    batch.push(&Message {
        value: Some(b"\xa1\x61a\x01"),
        value_type: ValueType::Json,
        ..update_of("orders/é")
    });
    batch.push(&Message { headers, position, value_type: ValueType::Long, ..update_of("series") });
    batch.push(&Message { value: Some(b""), ..update_of("empty") });
    batch
}

fn with_file(bytes: &[u8]) -> tempfile::TempDir {
    let data = tempfile::tempdir().unwrap();
    fs::create_dir(data.path().join("queues")).unwrap();
    fs::write(data.path().join("queues/s.sqlite"), bytes).unwrap();
    data
}

#[test]
fn version_1_opens_whole() {
    let data = with_file(VERSION_1);
    let (store, contents) = Store::open(data.path(), "s").unwrap();
    assert_eq!((contents.ids, contents.messages, contents.gap), (5..7, 6, None));
    assert!(store.load(6).unwrap().unwrap().batch.unwrap().iter().eq(updates().iter()));
}

#[test]
fn a_later_version_is_left_alone_and_a_changed_byte_is_noticed() {
    const USER_VERSION: usize = 63;
    let mut bytes = VERSION_1.to_vec();
    bytes[USER_VERSION] = 2;
    assert!(
        format!("{:#}", Store::open(with_file(&bytes).path(), "s").err().unwrap()).contains("later release")
    );

    bytes[USER_VERSION] = 1;
    let place = memchr::memmem::rfind(&bytes, b"orders").unwrap();
    bytes[place] = b'b';
    let data = with_file(&bytes);
    let (store, _) = Store::open(data.path(), "s").unwrap();
    assert_eq!([5, 6].map(|id| store.load(id).unwrap().unwrap().batch.is_some()), [false, true]);
}

#[test]
fn an_emptied_queue_gives_its_space_back() {
    let (data, mut batch) = (tempfile::tempdir().unwrap(), Batch::default());
    batch.push(&Message { value: Some(&vec![0; 1 << 20]), ..update_of("a") });
    let (mut store, _) = Store::open(data.path(), "s").unwrap();
    store.save((0..4).map(|id| (id, &batch))).unwrap();
    store.forget_below(4).unwrap();
    assert!(fs::metadata(data.path().join("queues/s.sqlite")).unwrap().len() < 1 << 20);
}

#[test]
fn only_what_no_lane_has_confirmed_is_left() {
    let (mut state, mut batch, mut ends) =
        (State::new(Role::Active, 2, 0..0, 0, 0), Batch::default(), [0; 2]);
    let paths: Vec<String> = (0..40).map(|number| number.to_string()).collect();
    for path in &paths {
        batch.push(&update_of(path));
        ends[lane_of(path, 2)] += 1;
    }
    state.append(batch, Instant::now());
    state.fed(0, state.next_in_memory().unwrap().batch.clone(), &ends);
    state.acknowledge(0, ends[0] as usize);
    state.acknowledge(1, 3);
    let left = paths.iter().filter(|path| lane_of(path, 2) == 1).skip(3);
    assert!(state.unconfirmed()[0].1.iter().map(|message| message.topic).eq(left));
    state.acknowledge(1, ends[1] as usize - 3);
    assert_eq!((state.done_below, state.messages, state.unsaved_bytes), (1, 0, 0));
}

#[test]
fn a_passive_replica_keeps_only_recent_updates_and_then_needs_current_values() {
    let (mut state, start) = (State::new(Role::Passive, 1, 0..0, 0, 0), Instant::now());
    state.append(updates(), start);
    state.append(updates(), start + Duration::from_secs(15));
    assert_eq!(state.messages, 0);
    assert!(state.activate(start + Duration::from_secs(25)));
    assert_eq!(state.messages, 3);
}
