//! Cuts oversized WebSocket messages short before tungstenite sees them.
//!
//! tungstenite can only fail the connection on such a message, without saying which topic it was for.
//! The next connection would be sent the same value, and no other topic would get through again.
//! Cut short, the message still names its topic, and costs no more memory than the cap.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

const CONTINUATION: u8 = 0x0;
const FIRST_CONTROL_OPCODE: u8 = 0x8;
const MASKED: u8 = 0x80;

/// Where the next byte from the server belongs. Frames are laid out in RFC 6455, section 5.2.
#[derive(Clone, Copy)]
enum Position {
    HttpResponse { line_is_blank: bool },
    Opcode,
    Length,
    LongLength { so_far: u64, bytes_left: u32 },
    Payload { keep: u64, skip: u64 },
}

struct Truncator {
    cap: u64,
    position: Position,
    /// What the current message may still hold.
    allowance: u64,
    /// Control frames are small, and may come in the middle of a message.
    in_control_frame: bool,
}

impl Truncator {
    fn new(cap: u64) -> Self {
        let position = Position::HttpResponse { line_is_blank: false };
        Self { cap, position, allowance: cap, in_control_frame: false }
    }

    /// Rewrites the next bytes of the stream in place, and says how many remain.
    fn filter(&mut self, bytes: &mut [u8]) -> usize {
        let (mut read, mut written) = (0, 0);
        while read < bytes.len() {
            let Position::Payload { keep, skip } = self.position else {
                bytes[written] = self.header_byte(bytes[read]);
                read += 1;
                written += 1;
                continue;
            };
            let available = (bytes.len() - read) as u64;
            let kept = keep.min(available);
            let skipped = skip.min(available - kept);
            if read != written {
                bytes.copy_within(read..read + kept as usize, written);
            }
            read += (kept + skipped) as usize;
            written += kept as usize;
            self.position = match (keep - kept, skip - skipped) {
                (0, 0) => Position::Opcode,
                (keep, skip) => Position::Payload { keep, skip },
            };
        }
        written
    }

    fn header_byte(&mut self, byte: u8) -> u8 {
        self.position = match (self.position, byte) {
            (Position::HttpResponse { line_is_blank: true }, b'\n') => Position::Opcode,
            (Position::HttpResponse { .. }, b'\r') | (Position::Payload { .. }, _) => self.position,
            (Position::HttpResponse { .. }, _) => Position::HttpResponse { line_is_blank: byte == b'\n' },
            (Position::Opcode, _) => {
                let opcode = byte & 0x0f;
                self.in_control_frame = opcode >= FIRST_CONTROL_OPCODE;
                if opcode != CONTINUATION && !self.in_control_frame {
                    self.allowance = self.cap;
                }
                Position::Length
            }
            (Position::Length, 126) => Position::LongLength { so_far: 0, bytes_left: 2 },
            (Position::Length, 127) => Position::LongLength { so_far: 0, bytes_left: 8 },
            // No server may mask. tungstenite will say so.
            (Position::Length, MASKED..) => Position::Payload { keep: u64::MAX, skip: 0 },
            (Position::Length, _) => return self.length_byte(byte.into(), 0),
            (Position::LongLength { so_far, bytes_left }, _) => {
                return self.length_byte(so_far << 8 | u64::from(byte), bytes_left - 1);
            }
        };
        byte
    }

    /// Lengths are big-endian, so the smaller of two can be written before either has been read in full.
    fn length_byte(&mut self, so_far: u64, bytes_left: u32) -> u8 {
        let allowance = if self.in_control_frame { u64::MAX } else { self.allowance };
        let keep = so_far.min(allowance >> (8 * bytes_left));
        if bytes_left > 0 {
            self.position = Position::LongLength { so_far, bytes_left };
        } else {
            self.position = Position::Payload { keep, skip: so_far - keep };
            self.allowance -= if self.in_control_frame { 0 } else { keep };
        }
        keep as u8
    }
}

/// A connection to a WebSocket server, from the HTTP upgrade on, whose messages end at `cap` bytes.
pub(super) struct Truncating<S> {
    stream: S,
    truncator: Truncator,
}

impl<S> Truncating<S> {
    pub fn new(stream: S, cap: usize) -> Self {
        Self { stream, truncator: Truncator::new(cap as u64) }
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Truncating<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let start = buffer.filled().len();
        loop {
            ready!(Pin::new(&mut self.stream).poll_read(cx, buffer))?;
            let is_end = buffer.filled().len() == start;
            let kept = self.truncator.filter(&mut buffer.filled_mut()[start..]);
            buffer.set_filled(start + kept);
            // Returning nothing would mean the end of the stream.
            if kept > 0 || is_end {
                return Poll::Ready(Ok(()));
            }
        }
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Truncating<S> {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}

#[cfg(test)]
mod tests {
    use tokio_tungstenite::tungstenite::protocol::frame::Frame;
    use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
    use tokio_tungstenite::tungstenite::protocol::{Role, WebSocket};

    use super::*;

    const UPGRADE: &[u8] = b"HTTP/1.1 101 Switching Protocols\r\nUpgrade:websocket\r\n\r\n";

    /// Writes a message in random fragments, with pings between them.
    fn write_message(message: &[u8], random: &mut fastrand::Rng, stream: &mut Vec<u8>) {
        let fragments = random.usize(1..4);
        let mut rest = message;
        for index in 1..=fragments {
            let length = if index == fragments { rest.len() } else { random.usize(..=rest.len()) };
            let opcode = OpCode::Data(if index == 1 { Data::Binary } else { Data::Continue });
            let fragment = rest.split_off(..length).unwrap().to_vec();
            Frame::message(fragment, opcode, index == fragments).format(stream).unwrap();
            Frame::pong(vec![7; random.usize(..9)]).format(stream).unwrap();
        }
    }

    #[test]
    fn messages_end_at_the_cap_however_they_are_fragmented_and_read() {
        let mut random = fastrand::Rng::with_seed(2);
        for cap in [1, 100, 126, 300, 65_535, 65_536, 70_000] {
            let mut messages =
                [0, cap - 1, cap, cap + 1, 125, 126, 65_536, 150_000, 3].map(|size| vec![0; size]);
            let mut stream = UPGRADE.to_vec();
            for message in &mut messages {
                random.fill(message);
                write_message(message, &mut random, &mut stream);
            }
            for read_size in [1, 7, 4096] {
                let mut truncator = Truncator::new(cap as u64);
                let mut filtered = Vec::new();
                for read in stream.clone().chunks_mut(read_size) {
                    let kept = truncator.filter(read);
                    filtered.extend_from_slice(&read[..kept]);
                }
                let frames = io::Cursor::new(filtered.strip_prefix(UPGRADE).unwrap().to_vec());
                let mut socket = WebSocket::from_raw_socket(frames, Role::Client, None);
                let mut received =
                    std::iter::repeat_with(|| socket.read().unwrap()).filter(|read| read.is_binary());
                for message in &messages {
                    assert!(received.next().unwrap().into_data() == message[..cap.min(message.len())]);
                }
            }
        }
    }
}
