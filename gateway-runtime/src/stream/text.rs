//! Cuts a stream into messages at some boundary, and holds no more of one than the size limit.

use gateway_codec::csv::{Layout, ReadOptions};
use gateway_codec::message::Position;

use super::boundary::{Boundary, CsvEnds};
use super::{Feed, Halt};

/// `first` has been read already.
pub fn cut(feed: &mut Feed<'_>, mut boundary: impl Boundary, first: Vec<u8>) -> Result<(), Halt> {
    // A line's carriage return does not count.
    let mut held = Held { bytes: Vec::new(), room: feed.limits().max_message_bytes + 1, is_all: true };
    let mut chunk = first;
    loop {
        let mut piece = chunk.as_slice();
        while let Some((end, next)) = boundary.find(piece) {
            if held.bytes.is_empty() {
                emit(feed, boundary.close(&piece[..end], false), true);
            } else {
                held.add(&piece[..end]);
                emit(
                    feed,
                    boundary.close(&std::mem::take(&mut held.bytes), false),
                    std::mem::replace(&mut held.is_all, true),
                );
            }
            piece = &piece[next..];
        }
        held.add(piece);
        match feed.next_chunk() {
            Ok(Some(next)) => chunk = next,
            Ok(None) => {
                emit(feed, boundary.close(&held.bytes, true), held.is_all);
                return Ok(());
            }
            Err(halt) => {
                let (position, half) = boundary.close(&held.bytes, true);
                feed.interrupt(half.unwrap_or_default(), position);
                return Err(halt);
            }
        }
    }
}

/// The start of a message whose end has not come.
struct Held {
    bytes: Vec<u8>,
    room: usize,
    is_all: bool,
}

impl Held {
    fn add(&mut self, piece: &[u8]) {
        let kept = piece.len().min(self.room - self.bytes.len());
        self.bytes.extend_from_slice(&piece[..kept]);
        self.is_all &= kept == piece.len();
    }
}

#[inline]
fn emit(feed: &mut Feed<'_>, (position, value): (Position, Option<&[u8]>), is_all: bool) {
    match value {
        Some(value) if is_all => feed.push(value, position),
        None if is_all => {}
        start => feed.refuse(start.unwrap_or_default(), false, position, feed.limits().too_large()),
    }
}

pub fn cut_csv(feed: &mut Feed<'_>, options: &ReadOptions) -> Result<(), Halt> {
    let (mut top, mut wanted) = (Vec::new(), 1);
    loop {
        let goes_on = feed.fill(&mut top, wanted)?;
        let is_over_limit = top.len() > feed.limits().max_message_bytes;
        let whole_lines = match goes_on {
            true => &top[..memchr::memrchr2(b'\n', b'\r', &top).map_or(0, |last| last + 1)],
            false => &top[..],
        };
        match Layout::read(whole_lines, options) {
            // A file's first chunk holds many rows; a pipe must not wait for more than one.
            Ok(layout) if !goes_on || !whole_lines[layout.data_start..].trim_ascii().is_empty() => {
                let boundary = CsvEnds::new(&layout, &top);
                return cut(feed, boundary, top.split_off(layout.data_start));
            }
            outcome if !goes_on || is_over_limit => {
                feed.refuse(
                    &top,
                    !goes_on,
                    Position::default(),
                    outcome.err().unwrap_or_else(|| feed.limits().too_large()),
                );
                return Ok(());
            }
            _ => wanted = top.len() + 1 + top.len() / 4096 * 4096,
        }
    }
}
