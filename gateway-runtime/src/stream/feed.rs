//! Reads one stream into a lane. It blocks while the lane is full, so it runs on a thread of its own.

use std::io::{self, ErrorKind, Read};
use std::thread;

use gateway_codec::message::{Headers, Message, Position};
use gateway_codec::{Error, Limits};
use gateway_manifest::Framing;
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use super::boundary::{JsonEnds, LineEnds, NoEnds};
use super::{avro, messages, text};
use crate::spine::{Inlet, Service};

const CHUNK_BYTES: usize = 128 << 10;

/// Why a stream was not read to its end.
#[derive(Debug)]
pub enum Halt {
    Draining,
    Failed(io::Error),
}

enum Input<'a> {
    Thread(mpsc::Receiver<io::Result<Vec<u8>>>),
    /// A request's body. Reading it never blocks, and its sender can send it again.
    Memory(Box<dyn Read + 'a>),
}

pub struct Feed<'a> {
    service: &'a Service,
    inlet: &'a mut Inlet,
    topic: &'a str,
    headers: Headers<'a>,
    input: Input<'a>,
    /// Set once the rest is left for another time, because the service is ending and takes no more.
    has_given_up: bool,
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
        let chunks = match is_recoded(service) {
            true => read_on_a_thread(super::as_utf8(input)),
            false => read_on_a_thread(input),
        }?;
        Ok(Self { done_before, ..Self::of_input(service, inlet, topic, Input::Thread(chunks)) })
    }

    /// Each of the body's messages gets `headers`, except in a `<Messages>` document.
    pub fn of_body(
        service: &'a Service,
        inlet: &'a mut Inlet,
        topic: &'a str,
        headers: Headers<'a>,
        body: &'a [u8],
    ) -> Self {
        // Only a byte-order mark calls for the decoder and its buffer.
        let input: Box<dyn Read> = match is_recoded(service) && encoding_rs::Encoding::for_bom(body).is_some()
        {
            true => Box::new(super::as_utf8(body)),
            false => Box::new(body),
        };
        Self { headers, done_before: Some(0), ..Self::of_input(service, inlet, topic, Input::Memory(input)) }
    }

    fn of_input(service: &'a Service, inlet: &'a mut Inlet, topic: &'a str, input: Input<'a>) -> Self {
        let (headers, runtime) = (Headers::default(), Handle::current());
        Self {
            service,
            inlet,
            topic,
            headers,
            input,
            has_given_up: false,
            runtime,
            done_before: None,
            count: 0,
        }
    }

    /// Pushes each of the stream's messages, and hands them over.
    pub fn run(&mut self) -> Result<(), Halt> {
        let outcome = self.cut();
        self.inlet.flush();
        outcome
    }

    /// Pushes each of the stream's messages.
    pub fn cut(&mut self) -> Result<(), Halt> {
        let plan = &self.service.plan;
        match &plan.framing {
            Framing::Whole | Framing::Document => text::cut(self, NoEnds, Vec::new()),
            Framing::XmlMessages(keys) => messages::cut(self, *keys).map(drop),
            Framing::Lines => text::cut(self, LineEnds::new(plan.arms[0].input), Vec::new()),
            Framing::JsonValues => text::cut(self, JsonEnds::default(), Vec::new()),
            Framing::CsvRows(options) => text::cut_csv(self, options),
            Framing::AvroValues => avro::cut(self, plan.input_schema.as_deref().unwrap_or_default()),
        }?;
        if self.has_given_up { Err(Halt::Draining) } else { Ok(()) }
    }

    pub(super) fn service(&self) -> &'a Service {
        self.service
    }

    pub(super) fn limits(&self) -> Limits {
        self.service.plan.limits
    }

    /// `None` at the stream's end.
    pub(super) fn next_chunk(&mut self) -> Result<Option<Vec<u8>>, Halt> {
        let chunks = match &mut self.input {
            _ if self.has_given_up => return Err(Halt::Draining),
            Input::Thread(chunks) => chunks,
            Input::Memory(body) => {
                let mut chunk = Vec::new();
                body.take(CHUNK_BYTES as u64).read_to_end(&mut chunk).map_err(Halt::Failed)?;
                return Ok((!chunk.is_empty()).then_some(chunk));
            }
        };
        if chunks.is_empty() {
            self.inlet.flush();
        }
        let chunk = self.runtime.block_on(self.service.unless_draining(chunks.recv()));
        match chunk {
            Some(chunk) => chunk.transpose().map_err(Halt::Failed),
            None if self.done_before.is_some() => Err(Halt::Draining),
            // What has been read from a pipe exists nowhere else.
            None => {
                chunks.close();
                chunks.try_recv().ok().and_then(Result::ok).map(Some).ok_or(Halt::Draining)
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
        self.push_message(self.message(value, position));
    }

    #[inline]
    pub(super) fn push_message(&mut self, message: Message<'_>) {
        if self.admit() {
            self.inlet.push(&self.with_topic(message));
        }
    }

    /// Fails a message of which `start` is all, or else only what was kept.
    pub(super) fn refuse(&mut self, start: &[u8], is_all: bool, position: Position, error: Error) {
        self.refuse_message(self.message(start, position), is_all, error);
    }

    pub(super) fn refuse_message(&mut self, message: Message<'_>, is_all: bool, error: Error) {
        match (self.admit(), self.with_topic(message)) {
            (true, message) if is_all => self.inlet.refuse(&message, error),
            (true, message) => self.inlet.refuse_truncated(&message, error),
            (false, _) => {}
        }
    }

    /// Keeps half a message from being lost, or taken for a whole one.
    pub(super) fn interrupt(&mut self, half: &[u8], position: Position) {
        if !half.is_empty() && self.done_before.is_none() {
            self.refuse(half, false, position, Error::new("reading stopped in the middle of this message"));
        }
    }

    #[inline]
    fn message<'m>(&self, value: &'m [u8], position: Position) -> Message<'m>
    where
        'a: 'm,
    {
        let value_type = self.service.plan.arms[0].input;
        Message { headers: self.headers, value: Some(value), value_type, position, ..Message::default() }
    }

    #[inline]
    pub(super) fn with_topic<'m>(&self, message: Message<'m>) -> Message<'m>
    where
        'a: 'm,
    {
        Message { topic: self.topic, ..message }
    }

    /// Counts the next message, and says whether it is to be pushed.
    #[inline]
    fn admit(&mut self) -> bool {
        let is_done = self.done_before.is_some_and(|done| self.count < done);
        if !is_done && !self.has_given_up && (self.inlet.is_full() || self.is_paused()) {
            // What has been read from a pipe exists nowhere else.
            self.has_given_up = !self.wait_for_room() && self.done_before.is_some();
        }
        self.count += u64::from(!self.has_given_up);
        !is_done && !self.has_given_up
    }

    /// A request that was let in before the pause is still served.
    #[inline]
    fn is_paused(&self) -> bool {
        self.service.is_paused() && matches!(self.input, Input::Thread(_))
    }

    /// False if the service is ending.
    fn wait_for_room(&mut self) -> bool {
        self.inlet.flush();
        let room = async {
            if self.is_paused() {
                self.service.unpaused().await;
            }
            self.inlet.budget().half_free().await;
        };
        self.runtime.block_on(self.service.unless_draining(room)).is_some()
    }
}

/// Whether the input is text that may have a byte-order mark. A `<Messages>` document is kept as it came.
fn is_recoded(service: &Service) -> bool {
    let plan = &service.plan;
    !matches!(plan.framing, Framing::XmlMessages(_))
        && super::takes_text(plan, plan.arms[0].input, plan.source_form)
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
