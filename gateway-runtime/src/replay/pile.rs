//! One file of letters in a replay, and how far it has been dealt with.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gateway_codec::batch::Batch;
use tokio::runtime::Handle;

use super::feed::Feeder;
use crate::spine::{Acknowledge, Inlet, Phase, Service};

/// What goes back to the service's file is written in pieces of about this size.
const PIECE_BYTES: usize = 4 << 20;

#[derive(Default)]
struct Progress {
    acknowledged: u64,
    /// For each line that is not safe yet: the messages up to its end, and where that is.
    marks: VecDeque<(u64, u64)>,
    safe_bytes: u64,
}

#[derive(Default)]
struct Tracker(Mutex<Progress>);

impl Tracker {
    fn lock(&self) -> MutexGuard<'_, Progress> {
        let mut progress = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let acknowledged = progress.acknowledged;
        while let Some((_, end)) = progress.marks.pop_front_if(|(messages, _)| *messages <= acknowledged) {
            progress.safe_bytes = end;
        }
        progress
    }
}

impl Acknowledge for Tracker {
    fn acknowledge(&self, _: &Batch, count: usize) {
        self.lock().acknowledged += count as u64;
    }
}

pub struct Pile<'a> {
    service: &'a Arc<Service>,
    lines: BufReader<File>,
    tracker: Arc<Tracker>,
    /// The lines that no chain can take.
    unusable: Vec<Range<u64>>,
}

impl<'a> Pile<'a> {
    pub fn new(service: &'a Arc<Service>, file: File) -> Self {
        Self { service, lines: BufReader::new(file), tracker: Arc::default(), unusable: Vec::new() }
    }

    /// Returns once the ledger is done with all that was fed.
    pub fn feed(&mut self, inlet: &mut Inlet) -> anyhow::Result<()> {
        inlet.acknowledge_to(self.tracker.clone());
        self.lines.rewind()?;
        let (mut feeder, mut line) = (Feeder::new(self.service)?, Vec::new());
        let (mut messages, mut start) = (0, 0);
        while self.lines.read_until(b'\n', &mut line)? > 0 && self.has_room(inlet) {
            let end = start + line.len() as u64;
            match feeder.push(&line, inlet) {
                Ok(Some(count)) => messages += count,
                Ok(None) => break,
                Err(reason) => {
                    tracing::warn!(service = self.service.name(), "a letter stays as it is: {reason:#}");
                    self.unusable.push(start..end);
                }
            }
            self.tracker.lock().marks.push_back((messages, end));
            start = end;
            line.clear();
        }
        inlet.flush();
        Handle::current().block_on(self.service.settled());
        Ok(())
    }

    fn has_room(&self, inlet: &mut Inlet) -> bool {
        if inlet.is_full() {
            Handle::current().block_on(self.service.unless_draining(inlet.budget().half_free()));
        }
        self.service.phase() == Phase::Running
    }

    /// Appends what could not be used to the service's file. False if the replay was interrupted:
    /// the rest then goes there too if the pile is its `only_copy`, and otherwise nothing does.
    pub fn put_back(mut self, only_copy: bool) -> anyhow::Result<bool> {
        let (safe, length) = (self.tracker.lock().safe_bytes, self.lines.get_ref().metadata()?.len());
        if safe < length && !only_copy {
            return Ok(false);
        }
        let (file, mut piece) = (&self.service.dead_letters.file, Vec::new());
        let unusable = self.unusable.into_iter().filter(|line| line.end <= safe);
        for mut range in unusable.chain(std::iter::once(safe..length)) {
            self.lines.seek(SeekFrom::Start(range.start))?;
            while !range.is_empty() {
                let read = self.lines.read_until(b'\n', &mut piece)?;
                anyhow::ensure!(read > 0, "the file of letters has shrunk");
                range.start += read as u64;
                self.service.counters.dead_letters.add(1);
                if piece.len() >= PIECE_BYTES {
                    file.append(&std::mem::take(&mut piece), u64::MAX)?;
                }
            }
        }
        file.append(&piece, u64::MAX)?;
        Ok(safe == length)
    }
}
