//! Where the messages of a text end. Each kind looks at every byte once, however the text arrives.

use gateway_codec::ValueType;
use gateway_codec::csv::{Layout, RowEnds};
use gateway_codec::message::Position;
use memchr::memchr;

pub trait Boundary {
    /// Where in `piece` the current message ends, and where the next starts.
    fn find(&mut self, piece: &[u8]) -> Option<(usize, usize)>;

    /// The position of the message that has just ended, and its value unless it is to be skipped.
    fn close<'a>(&'a mut self, text: &'a [u8], is_last: bool) -> (Position, Option<&'a [u8]>);
}

fn at_line(line: i64) -> Position {
    Position { offset: Some(line), ..Position::default() }
}

/// The whole stream is one message.
pub struct NoEnds;

impl Boundary for NoEnds {
    fn find(&mut self, _: &[u8]) -> Option<(usize, usize)> {
        None
    }

    fn close<'a>(&'a mut self, text: &'a [u8], _: bool) -> (Position, Option<&'a [u8]>) {
        (at_line(1), Some(text))
    }
}

pub struct LineEnds {
    /// Only a string can be blank.
    keeps_blank: bool,
    lines: i64,
}

impl LineEnds {
    pub fn new(value_type: ValueType) -> Self {
        Self { keeps_blank: value_type == ValueType::String, lines: 0 }
    }
}

impl Boundary for LineEnds {
    fn find(&mut self, piece: &[u8]) -> Option<(usize, usize)> {
        memchr(b'\n', piece).map(|end| (end, end + 1))
    }

    fn close<'a>(&'a mut self, text: &'a [u8], is_last: bool) -> (Position, Option<&'a [u8]>) {
        self.lines += 1;
        let is_skipped = is_last && text.is_empty() || !self.keeps_blank && text.trim_ascii().is_empty();
        (at_line(self.lines), (!is_skipped).then(|| text.strip_suffix(b"\r").unwrap_or(text)))
    }
}

/// A value ends with the line in which its brackets close. Once one has stood on a single line,
/// so do the others, unless one opens with a line that is only its bracket.
#[derive(Default)]
pub struct JsonEnds {
    is_one_a_line: bool,
    lines_before: i64,
    value: Nesting,
}

/// What has been seen of the current value.
#[derive(Default)]
struct Nesting {
    is_followed: bool,
    line_breaks: i64,
    depth: usize,
    /// For each open bracket, from the lowest bit up, whether it is an object's.
    objects: u64,
    is_in_string: bool,
    is_escaped: bool,
    /// The last byte that is not a space, and the very last.
    last_sign: u8,
    last: u8,
}

impl Boundary for JsonEnds {
    fn find(&mut self, piece: &[u8]) -> Option<(usize, usize)> {
        if self.is_one_a_line
            && !self.value.is_followed
            && let Some(end) =
                memchr(b'\n', piece).filter(|end| !matches!(piece[..*end].trim_ascii(), b"{" | b"["))
        {
            self.value.line_breaks = 1;
            return Some((end, end + 1));
        }
        self.value.is_followed |= !piece.is_empty();
        let has_lone_bracket = |value: &Nesting| value.depth == 1 && matches!(value.last_sign, b'{' | b'[');
        for (at, &byte) in piece.iter().enumerate() {
            let value = &mut self.value;
            // A value that cannot stand here starts the next message, after one that was cut short.
            if value.last == b'\n' && matches!(byte, b'{' | b'[') && !value.expects_value() {
                return Some((at, at));
            }
            value.take(byte);
            let may_go_on = !self.is_one_a_line || value.line_breaks > 1 || has_lone_bracket(value);
            if byte == b'\n' && (value.depth == 0 || value.is_in_string || !may_go_on) {
                return Some((at, at + 1));
            }
        }
        None
    }

    fn close<'a>(&'a mut self, text: &'a [u8], _: bool) -> (Position, Option<&'a [u8]>) {
        let (value, text) = (std::mem::take(&mut self.value), text.trim_ascii_end());
        let position = at_line(self.lines_before + 1);
        self.lines_before += value.line_breaks;
        self.is_one_a_line |=
            value.line_breaks == 1 && value.depth == 0 && matches!(value.last_sign, b'}' | b']');
        (position, (!text.is_empty()).then_some(text))
    }
}

impl Nesting {
    #[inline]
    fn take(&mut self, byte: u8) {
        self.last = byte;
        self.line_breaks += i64::from(byte == b'\n');
        match byte {
            _ if self.is_in_string => {
                self.is_in_string = self.is_escaped || byte != b'"';
                self.is_escaped = !self.is_escaped && byte == b'\\';
            }
            b' ' | b'\t' | b'\r' | b'\n' => return,
            b'"' => self.is_in_string = true,
            b'{' | b'[' => {
                (self.depth, self.objects) = (self.depth + 1, self.objects << 1 | u64::from(byte == b'{'))
            }
            b'}' | b']' => (self.depth, self.objects) = (self.depth.saturating_sub(1), self.objects >> 1),
            _ => {}
        }
        self.last_sign = byte;
    }

    fn expects_value(&self) -> bool {
        matches!(self.last_sign, b'[' | b':') || self.last_sign == b',' && self.objects & 1 == 0
    }
}

/// Each row travels with the header above it, so that it converts, fails and replays alone.
pub struct CsvEnds {
    ends: RowEnds,
    /// The header, then the last row.
    message: Vec<u8>,
    header_length: usize,
    rows: u64,
    values: i64,
}

impl CsvEnds {
    /// `text` is what `layout` was read from.
    pub fn new(layout: &Layout, text: &[u8]) -> Self {
        let message = layout.preamble(text);
        Self {
            ends: layout.row_ends(text),
            header_length: message.len(),
            message,
            rows: layout.rows_above,
            values: 0,
        }
    }
}

impl Boundary for CsvEnds {
    #[inline]
    fn find(&mut self, piece: &[u8]) -> Option<(usize, usize)> {
        self.ends.find(piece)
    }

    #[inline]
    fn close<'a>(&'a mut self, text: &'a [u8], _: bool) -> (Position, Option<&'a [u8]>) {
        self.rows += 1;
        let position = Position { offset: Some(self.values), row: Some(self.rows), ..Position::default() };
        if self.ends.is_blank(text) {
            return (position, None);
        }
        self.values += 1;
        self.message.truncate(self.header_length);
        // The second half of a CRLF may have come with this row's piece.
        self.message.extend_from_slice(text.strip_prefix(b"\n").unwrap_or(text));
        (position, Some(&self.message))
    }
}

#[cfg(test)]
mod tests {
    use gateway_codec::csv::ReadOptions;

    use super::*;

    /// Each message and its offset, which must not depend on the size of the pieces.
    fn messages<B: Boundary>(text: &str, new: impl Fn() -> B) -> Vec<(i64, String)> {
        let cut = |size| {
            let (mut boundary, mut held, mut found) = (new(), Vec::new(), Vec::new());
            let mut close = |boundary: &mut B, text: Vec<u8>, is_last| {
                let (position, value) = boundary.close(&text, is_last);
                found.extend(
                    value.map(|it| (position.offset.unwrap(), String::from_utf8(it.to_vec()).unwrap())),
                );
            };
            for mut piece in text.as_bytes().chunks(size) {
                while let Some((end, next)) = boundary.find(piece) {
                    held.extend(&piece[..end]);
                    close(&mut boundary, std::mem::take(&mut held), false);
                    piece = &piece[next..];
                }
                held.extend(piece);
            }
            close(&mut boundary, held, true);
            found
        };
        (1..text.len()).for_each(|size| assert_eq!(cut(size), cut(text.len()), "pieces of {size}"));
        cut(text.len())
    }

    fn json(text: &str) -> Vec<i64> {
        messages(text, JsonEnds::default).into_iter().map(|(line, _)| line).collect()
    }

    #[test]
    fn json_values_may_stand_one_a_line_or_span_lines() {
        assert_eq!(json("{\"a\":1}\r\n\r\n[2]\n3"), [1, 3, 4]);
        assert_eq!(json("{\n  \"a\": \"}\\\"\"\n}\n{\n}\n"), [1, 4]);
        assert_eq!(json("[\n{\"a\":1},\n{\"a\":2}\n]"), [1]);
        assert_eq!(json("{}\n{\n\"a\":1\n}\n{}"), [1, 2, 5]);
        assert_eq!(json("{\"a\":{}\n,\"b\":2}"), [1]);
    }

    #[test]
    fn a_broken_json_line_takes_no_other_with_it() {
        assert_eq!(json("{\"a\":1}\n{\"a\":\n{\"a\":3}\n"), [1, 2, 3]);
        assert_eq!(json("{\"a\":1,\n{\"a\":2}\n{\"a\":\"x\n{}"), [1, 2, 3, 4]);
    }

    #[test]
    fn csv_rows_end_outside_quotes() {
        let header = b"a,b\r\n";
        let layout = Layout::read(header, &ReadOptions::default()).unwrap();
        let rows =
            messages("1,\"x\"\"\r\ny\"\r\n,\r\n5\" pipe,2\r3,\"\"\n4,z", || CsvEnds::new(&layout, header));
        let rows: Vec<_> =
            rows.iter().map(|(index, row)| (*index, row.strip_prefix("sep=,\na,b\r\n").unwrap())).collect();
        assert_eq!(rows, [(0, "1,\"x\"\"\r\ny\""), (1, "5\" pipe,2"), (2, "3,\"\""), (3, "4,z")]);
    }
}
