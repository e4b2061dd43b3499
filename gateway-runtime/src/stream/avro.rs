//! Cuts a stream into Avro values: a container file's, or bare ones that follow each other.

use gateway_codec::avro::container::{Block, Header, MAGIC};
use gateway_codec::avro::{self, Resolution, Schema};
use gateway_codec::json::Scratch;
use gateway_codec::message::Position;
use gateway_codec::{Error, Result};

use super::{Feed, Halt};

pub fn cut(feed: &mut Feed<'_>, schema: &str) -> Result<(), Halt> {
    let schema = Schema::of_text(schema).expect("the compiler has checked the schema");
    let mut cutter = Cutter { scratch: Scratch::new(feed.limits()), feed, schema, held: Vec::new() };
    cutter.feed.fill(&mut cutter.held, MAGIC.len())?;
    let outcome = if cutter.held.starts_with(MAGIC) { cutter.container() } else { cutter.bare() }?;
    if let Err(error) = outcome {
        // Nothing after a fault can be told apart, so the rest is one dead letter.
        let Cutter { feed, mut held, .. } = cutter;
        let goes_on = feed.fill(&mut held, feed.limits().max_message_bytes)?;
        feed.refuse(&held, !goes_on, next_position(feed), error);
    }
    Ok(())
}

fn next_position(feed: &Feed<'_>) -> Position {
    Position { offset: Some(feed.count as i64), ..Position::default() }
}

struct Cutter<'a, 'b> {
    feed: &'a mut Feed<'b>,
    schema: Schema,
    scratch: Scratch,
    /// Read, and not yet pushed.
    held: Vec<u8>,
}

impl Cutter<'_, '_> {
    /// Reads more, unless the stream has ended or too much is held. Doubling keeps retries linear.
    fn grow(&mut self) -> Result<bool, Halt> {
        let length = self.held.len();
        if length <= self.feed.limits().max_message_bytes {
            self.feed.fill(&mut self.held, length + 1 + length / (64 << 10) * (64 << 10))?;
        }
        Ok(self.held.len() > length)
    }

    /// Pushes the value at the start of `bytes`, and gives its length.
    fn push(feed: &mut Feed<'_>, schema: &Schema, scratch: &mut Scratch, bytes: &[u8]) -> Result<usize> {
        let length = avro::first_length(schema, bytes, scratch)?;
        feed.push(&bytes[..length], next_position(feed));
        Ok(length)
    }

    fn bare(&mut self) -> Result<Result<()>, Halt> {
        loop {
            let (mut at, mut outcome) = (0, Ok(()));
            while at < self.held.len() && outcome.is_ok() {
                outcome = match Self::push(self.feed, &self.schema, &mut self.scratch, &self.held[at..]) {
                    Ok(0) => return Ok(Err(Error::new("not Avro of this schema: bytes are left over"))),
                    pushed => pushed.map(|length| at += length),
                };
            }
            self.held.drain(..at);
            if !self.grow()? {
                return Ok(outcome);
            }
        }
    }

    fn container(&mut self) -> Result<Result<()>, Halt> {
        let damaged = || {
            Ok(Err(Error::new(
                "the Avro file is damaged or cut short, or a block is larger than `maxMessageBytes`",
            )))
        };
        let (header, length) = loop {
            match Header::read(&self.held) {
                Some(found) => break found,
                None if self.grow()? => {}
                None => return damaged(),
            }
        };
        let Some(written) = header.schema() else {
            return Ok(Err(Error::new("the Avro file's own schema is invalid")));
        };
        let resolution =
            (!written.encodes_like(&self.schema)).then(|| Resolution::new(&written, &self.schema));
        self.held.drain(..length);
        while self.feed.fill(&mut self.held, 1)? {
            let Some(block) = Block::read(&self.held).filter(|block| block.length() <= self.held.len())
            else {
                if self.grow()? {
                    continue;
                }
                return damaged();
            };
            if !self.held[block.end..].starts_with(&header.marker) {
                return damaged();
            }
            if let Err(error) = self.block(&header, block, &written, resolution.as_ref()) {
                return Ok(Err(error));
            }
            self.held.drain(..block.length());
        }
        Ok(Ok(()))
    }

    fn block(
        &mut self,
        header: &Header,
        block: Block,
        written: &Schema,
        resolution: Option<&Resolution>,
    ) -> Result<()> {
        let limits = self.feed.limits();
        limits.check_size(block.count.try_into().unwrap_or(usize::MAX))?;
        let values = header.decompress(&self.held[block.start..block.end], limits)?;
        let (mut at, mut resolved) = (0, Vec::new());
        for _ in 0..block.count {
            let Some(resolution) = resolution else {
                at += Self::push(self.feed, written, &mut self.scratch, &values[at..])?;
                continue;
            };
            let value = &values[at..at + avro::first_length(written, &values[at..], &mut self.scratch)?];
            resolved.clear();
            match resolution.apply(value, &mut resolved, &mut self.scratch) {
                Ok(_) => self.feed.push(&resolved, next_position(self.feed)),
                Err(error) => self.feed.refuse(value, true, next_position(self.feed), error),
            }
            at += value.len();
        }
        avro::Datum::new(&values[at..]).finish()
    }
}
