//! Reads one stream into a lane. It blocks while the lane is full, so it runs on a thread of its own.

use std::io::{self, ErrorKind, Read};
use std::thread;

use gateway_codec::message::{Message, Position};
use gateway_codec::{Error, Limits};
use gateway_manifest::Framing;
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use super::boundary::{JsonEnds, LineEnds, NoEnds};
use super::{avro, text};
use crate::spine::{Inlet, Phase, Service};

const CHUNK_BYTES: usize = 128 << 10;

/// Why a stream was not read to its end.
#[derive(Debug)]
pub enum Halt {
    Draining,
    Failed(io::Error),
}

pub struct Feed<'a> {
    service: &'a Service,
    inlet: &'a mut Inlet,
    topic: &'a str,
    chunks: mpsc::Receiver<io::Result<Vec<u8>>>,
    runtime: Handle,
    /// The messages that an earlier run has dealt with, if the stream can be read again at all.
    done_before: Option<u64>,
    /// The messages so far, those included.
    pub count: u64,
}

impl<'a> Feed<'a> {
    pub fn new(
        service: &'a Service,
        inlet: &'a mut Inlet,
        topic: &'a str,
        input: impl Read + Send + 'static,
        done_before: Option<u64>,
    ) -> io::Result<Self> {
        let plan = &service.plan;
        let chunks = match super::takes_text(plan, plan.arms[0].input, plan.source_form) {
            true => read_on_a_thread(super::as_utf8(input)),
            false => read_on_a_thread(input),
        }?;
        Ok(Self { service, inlet, topic, chunks, runtime: Handle::current(), done_before, count: 0 })
    }

    /// Pushes each of the stream's messages.
    pub fn run(&mut self) -> Result<(), Halt> {
        let plan = &self.service.plan;
        let outcome = match &plan.framing {
            Framing::Whole | Framing::Document => text::cut(self, NoEnds, Vec::new()),
            Framing::XmlMessages(_) => Err(Halt::Failed(io::Error::other("XML messages are being written"))),
            Framing::Lines => text::cut(self, LineEnds::new(plan.arms[0].input), Vec::new()),
            Framing::JsonValues => text::cut(self, JsonEnds::default(), Vec::new()),
            Framing::CsvRows(options) => text::cut_csv(self, options),
            Framing::AvroValues => avro::cut(self, plan.input_schema.as_deref().unwrap_or_default()),
        };
        self.inlet.flush();
        outcome
    }

    pub(super) fn limits(&self) -> Limits {
        self.service.plan.limits
    }

    /// `None` at the stream's end.
    pub(super) fn next_chunk(&mut self) -> Result<Option<Vec<u8>>, Halt> {
        if self.chunks.is_empty() {
            self.inlet.flush();
        }
        let chunk = self.runtime.block_on(async {
            tokio::select! {
                biased;
                () = self.service.reached(Phase::Draining) => None,
                chunk = self.chunks.recv() => Some(chunk),
            }
        });
        match chunk {
            Some(chunk) => chunk.transpose().map_err(Halt::Failed),
            None if self.done_before.is_some() => Err(Halt::Draining),
            // What has been read from a pipe exists nowhere else.
            None => {
                self.chunks.close();
                self.chunks.try_recv().ok().and_then(Result::ok).map(Some).ok_or(Halt::Draining)
            }
        }
    }

    /// Reads on until `held` has `wanted` bytes. False if the stream ends first.
    pub(super) fn fill(&mut self, held: &mut Vec<u8>, wanted: usize) -> Result<bool, Halt> {
        while held.len() < wanted {
            match self.next_chunk().inspect_err(|_| self.interrupt(held, Position::default()))? {
                Some(chunk) => held.extend(chunk),
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    pub(super) fn push(&mut self, value: &[u8], position: Position) {
        if let Some(message) = self.admit(value, position) {
            self.inlet.push(&message);
        }
    }

    /// Fails a message of which `start` is all, or else only what was kept.
    pub(super) fn refuse(&mut self, start: &[u8], is_all: bool, position: Position, error: Error) {
        match self.admit(start, position) {
            Some(message) if is_all => self.inlet.refuse(&message, error),
            Some(message) => self.inlet.refuse_truncated(&message, error),
            None => {}
        }
    }

    /// Keeps half a message from being lost, or taken for a whole one.
    pub(super) fn interrupt(&mut self, half: &[u8], position: Position) {
        if !half.is_empty() && self.done_before.is_none() {
            self.refuse(half, false, position, Error::new("reading stopped in the middle of this message"));
        }
    }

    #[inline]
    fn admit<'m>(&mut self, value: &'m [u8], position: Position) -> Option<Message<'m>>
    where
        'a: 'm,
    {
        self.count += 1;
        if self.done_before.is_some_and(|done| self.count <= done) {
            return None;
        }
        if self.inlet.is_full() {
            self.wait_for_room();
        }
        let value_type = self.service.plan.arms[0].input;
        Some(Message { topic: self.topic, value: Some(value), value_type, position, ..Message::default() })
    }

    fn wait_for_room(&mut self) {
        self.runtime.block_on(async {
            tokio::select! {
                () = self.inlet.budget().half_free() => {}
                () = self.service.reached(Phase::Draining) => {}
            }
        });
    }
}

/// A read cannot be cancelled, so it gets a thread that nothing waits for.
fn read_on_a_thread(
    mut input: impl Read + Send + 'static,
) -> io::Result<mpsc::Receiver<io::Result<Vec<u8>>>> {
    let (sender, chunks) = mpsc::channel(2);
    let runtime = Handle::current();
    thread::Builder::new().name("reader".into()).spawn(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        // Reserving first, it reads nothing that it cannot hand over.
        while let Ok(slot) = runtime.block_on(sender.reserve()) {
            match input.read(&mut buffer) {
                Ok(0) => break,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                read => slot.send(read.map(|length| buffer[..length].to_vec())),
            }
        }
    })?;
    Ok(chunks)
}
