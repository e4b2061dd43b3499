//! Reads one message a line, or the whole input as one.

use std::io::{self, ErrorKind, Read};
use std::sync::Arc;
use std::{mem, thread};

use anyhow::Context;
use gateway_codec::message::{Message, Position};
use gateway_codec::{Error, Limits, ValueType};
use gateway_manifest::StdinSource;
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use crate::spine::{Inlet, Phase, Service, Source, Task};

const CHUNK_BYTES: usize = 128 << 10;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// What a line may hold besides its value: a byte-order mark and a carriage return.
const LINE_SLACK: usize = BYTE_ORDER_MARK.len() + 1;

pub struct Stdin {
    pub service: Arc<Service>,
    pub settings: StdinSource,
}

impl Source for Stdin {
    fn run(self: Box<Self>, mut inlets: Vec<Inlet>) -> Task {
        let StdinSource { value_type, cbor } = self.settings;
        let is_raw = super::is_raw(value_type, cbor);
        let mut splitter = Splitter {
            inlet: inlets.remove(0),
            value_type,
            limits: self.service.plan.limits,
            is_raw,
            by_line: !is_raw && value_type != ValueType::Xml,
            pending: Vec::new(),
            is_truncated: false,
            number: 1,
        };
        Box::pin(async move {
            let mut chunks = read_on_a_thread()?;
            let budget = splitter.inlet.budget().clone();
            loop {
                let chunk = tokio::select! {
                    biased;
                    () = self.service.reached(Phase::Draining) => break,
                    chunk = async { budget.room().await; chunks.recv().await } => chunk,
                };
                match chunk {
                    Some(Ok(chunk)) => splitter.take(&chunk),
                    Some(Err(error)) => {
                        splitter.interrupt();
                        return Err(error).context("cannot read standard input");
                    }
                    None => {
                        splitter.finish();
                        return Ok(());
                    }
                }
            }
            chunks.close();
            while let Ok(Ok(chunk)) = chunks.try_recv() {
                splitter.take(&chunk);
            }
            splitter.interrupt();
            Ok(())
        })
    }
}

/// A read cannot be cancelled, so it gets a thread that nothing waits for.
fn read_on_a_thread() -> io::Result<mpsc::Receiver<io::Result<Vec<u8>>>> {
    let (sender, chunks) = mpsc::channel(2);
    let runtime = Handle::current();
    thread::Builder::new().name("stdin".into()).spawn(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        // Reserving first, it reads nothing that it cannot hand over.
        while let Ok(slot) = runtime.block_on(sender.reserve()) {
            match io::stdin().read(&mut buffer) {
                Ok(0) => break,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                read => slot.send(read.map(|length| buffer[..length].to_vec())),
            }
        }
    })?;
    Ok(chunks)
}

struct Splitter {
    inlet: Inlet,
    value_type: ValueType,
    limits: Limits,
    is_raw: bool,
    by_line: bool,
    /// The start of a message whose end has not come.
    pending: Vec<u8>,
    is_truncated: bool,
    /// The line's number, which serves as the offset.
    number: i64,
}

impl Splitter {
    fn take(&mut self, mut chunk: &[u8]) {
        while self.by_line
            && let Some(end) = memchr::memchr(b'\n', chunk)
        {
            if self.pending.is_empty() {
                self.emit(&chunk[..end], None);
            } else {
                self.hold(&chunk[..end]);
                self.emit_pending(None);
            }
            chunk = &chunk[end + 1..];
        }
        self.hold(chunk);
        self.inlet.flush();
    }

    fn finish(mut self) {
        if !self.by_line || !self.pending.is_empty() {
            self.emit_pending(None);
        }
    }

    /// Keeps half a message from being taken for a whole one.
    fn interrupt(mut self) {
        if !self.pending.is_empty() {
            self.emit_pending(Some(Error::new("reading stopped in the middle of this message")));
        }
    }

    fn hold(&mut self, part: &[u8]) {
        let room = self.limits.max_message_bytes + LINE_SLACK - self.pending.len();
        self.pending.extend_from_slice(&part[..part.len().min(room)]);
        self.is_truncated |= part.len() > room;
    }

    fn emit_pending(&mut self, cut_short: Option<Error>) {
        let too_large = mem::take(&mut self.is_truncated).then(|| self.limits.too_large());
        let value = mem::take(&mut self.pending);
        self.emit(&value, too_large.or(cut_short));
    }

    fn emit(&mut self, mut value: &[u8], truncated: Option<Error>) {
        if self.number == 1 && !self.is_raw {
            value = value.strip_prefix(BYTE_ORDER_MARK).unwrap_or(value);
        }
        if self.by_line {
            value = value.strip_suffix(b"\r").unwrap_or(value);
        }
        let position = Position { offset: Some(self.number), ..Position::default() };
        self.number += 1;
        let message = Message {
            topic: "stdin",
            value: Some(value),
            value_type: self.value_type,
            position,
            ..Message::default()
        };
        match truncated {
            Some(error) => self.inlet.refuse_truncated(&message, error),
            None if self.by_line && self.value_type != ValueType::String && value.trim_ascii().is_empty() => {
            }
            None => self.inlet.push(&message),
        }
    }
}
