//! Fills a template from one message, so that what the message supplies stays data.

use std::borrow::Cow;

use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode, percent_encode, utf8_percent_encode,
};

use super::{Part, Template, diffusion_path};
use crate::message::Message;
use crate::rows::Fields;
use crate::{Error, Result};

const LONGEST_KAFKA_TOPIC: usize = 249;

/// What the text is for, which decides what is escaped and what is refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// A Kafka key or header value: any bytes.
    Data,
    /// `/` becomes `.`, and the name must then be one that Kafka allows.
    KafkaTopic,
    /// What a message supplies is percent-encoded, so that it stays inside the sink's folder.
    FilePath,
    /// What a message supplies is percent-encoded, and never a dot segment. The template's own
    /// text must name the host.
    Url,
    /// The control characters that a message supplies are percent-encoded.
    HttpHeader,
    /// A key, header or field fills one part of the path, and no part is empty.
    DiffusionPath,
}

const NOT_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What could be read as a path's syntax, on any system, and the escape itself.
const NOT_IN_FILE_NAMES: &AsciiSet = &CONTROLS
    .add(b'/')
    .add(b'\\')
    .add(b'%')
    .add(b':')
    .add(b'*')
    .add(b'?')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'|');
const LONGEST_FILE_NAME: usize = 255;

impl Template {
    /// Appends the text for this message and row to `out`.
    pub fn render(
        &self,
        message: &Message<'_>,
        fields: Fields<'_>,
        target: Target,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let start = out.len();
        for part in &self.parts {
            let part_start = out.len();
            if !write_part(part, message, fields, out)? {
                return Err(Error::new(format!("`{part}` is null or absent in this message")));
            }
            match target {
                Target::Data | Target::KafkaTopic => {}
                _ if matches!(part, Part::Text(_)) => {}
                Target::FilePath => escape_in_file_path(part, part_start, out)?,
                Target::Url => escape_in_url(part, start, part_start, out)?,
                Target::DiffusionPath => diffusion_path::escape(part, part_start, out)?,
                Target::HttpHeader => escape_in_header(part_start, out),
            }
        }
        match target {
            Target::FilePath
                if out[start..].split(|byte| *byte == b'/').any(|name| name.len() > LONGEST_FILE_NAME) =>
            {
                Err(Error::new(format!("a file's name takes at most {LONGEST_FILE_NAME} bytes")))
            }
            Target::Url if has_dot_segment(&out[start..]) => {
                Err(Error::new("a part of the URL's path would be `.` or `..`"))
            }
            Target::Data | Target::FilePath | Target::Url | Target::HttpHeader => Ok(()),
            Target::DiffusionPath => diffusion_path::finish(start, out),
            Target::KafkaTopic => {
                let name = &mut out[start..];
                name.iter_mut().filter(|byte| **byte == b'/').for_each(|byte| *byte = b'.');
                check_kafka_topic(name)
            }
        }
    }
}

/// Escapes the text from `start` on. Only a topic's path may fill several parts.
fn escape_in_file_path(part: &Part, start: usize, out: &mut Vec<u8>) -> Result<()> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.');
    if out[start..].first().is_some_and(|first| *first != b'.') && out[start..].iter().all(is_plain) {
        return Ok(());
    }
    let text = out.split_off(start);
    let has_parts = matches!(part, Part::Topic | Part::Path { .. });
    for (index, name) in text.split(|byte| *byte == b'/' && has_parts).enumerate() {
        out.extend((index > 0).then_some(b'/'));
        // A leading dot would hide the file, or climb out of the folder.
        let name = match name {
            [] => return Err(Error::new(format!("`{part}` would leave a part of the file's path empty"))),
            [b'.', rest @ ..] => {
                out.extend_from_slice(b"%2E");
                rest
            }
            name => name,
        };
        for chunk in name.utf8_chunks() {
            for character in chunk.valid().split_inclusive(|_| true) {
                let set = character.is_ascii().then_some(NOT_IN_FILE_NAMES);
                out.extend(
                    set.map_or(Cow::Borrowed(character), |set| utf8_percent_encode(character, set).into())
                        .bytes(),
                );
            }
            out.extend(percent_encode(chunk.invalid(), CONTROLS).flat_map(str::bytes));
        }
    }
    Ok(())
}

/// Escapes the text from `start` on. Only a topic's path may fill several parts of the URL's.
fn escape_in_url(part: &Part, url_start: usize, start: usize, out: &mut Vec<u8>) -> Result<()> {
    let text = out.split_off(start);
    let is_in_path = !out[url_start..].iter().any(ends_url_path);
    let has_parts = is_in_path && matches!(part, Part::Topic | Part::Path { .. });
    for (index, name) in text.split(|byte| *byte == b'/' && has_parts).enumerate() {
        if name.is_empty() && is_in_path {
            return Err(Error::new(format!("`{part}` would leave a part of the URL's path empty")));
        }
        out.extend((index > 0).then_some(b'/'));
        out.extend(percent_encode(name, NOT_IN_URLS).flat_map(str::bytes));
    }
    Ok(())
}

fn ends_url_path(byte: &u8) -> bool {
    matches!(byte, b'?' | b'#')
}

/// No escape helps here: clients and servers read `%2E%2E` as `..` too.
fn has_dot_segment(url: &[u8]) -> bool {
    let path = url.split(ends_url_path).next().unwrap_or_default();
    path.split(|byte| *byte == b'/').any(|name| matches!(&*Cow::from(percent_decode(name)), b"." | b".."))
}

fn escape_in_header(start: usize, out: &mut Vec<u8>) {
    for byte in out.split_off(start) {
        match byte.is_ascii_control() {
            true => out.extend(percent_encoding::percent_encode_byte(byte).bytes()),
            false => out.push(byte),
        }
    }
}

/// False where the message has nothing for this part.
fn write_part(part: &Part, message: &Message<'_>, fields: Fields<'_>, out: &mut Vec<u8>) -> Result<bool> {
    let mut digits = itoa::Buffer::new();
    let position = message.position;
    let text = match part {
        Part::Text(text) => Some(text.as_bytes()),
        Part::Lookup(_) => None,
        Part::Topic => Some(message.topic.as_bytes()),
        Part::Key => return message.key_text(out),
        Part::Partition => position.partition.map(|number| digits.format(number).as_bytes()),
        Part::Offset => position.offset.map(|number| digits.format(number).as_bytes()),
        Part::Timestamp => position.timestamp.map(|number| digits.format(number).as_bytes()),
        Part::Header(name) => message.headers.get(name),
        Part::Path { start, length } => path_parts(message.topic, *start, *length).map(str::as_bytes),
        Part::Field { slot, .. } => fields.get(*slot),
    };
    out.extend_from_slice(text.unwrap_or_default());
    Ok(text.is_some())
}

fn path_parts(path: &str, start: usize, length: usize) -> Option<&str> {
    let rest = path.splitn(start.saturating_add(1), '/').nth(start)?;
    let end = length.checked_sub(1).and_then(|last| rest.match_indices('/').nth(last));
    Some(end.map_or(rest, |(end, _)| &rest[..end]))
}

/// Kafka's rule for the name of a topic.
pub fn check_kafka_topic(name: &[u8]) -> Result<()> {
    if !name.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-')) {
        Err(Error::new("a Kafka topic's name takes only ASCII letters, digits, `.`, `_` and `-`"))
    } else if name.is_empty() || name.len() > LONGEST_KAFKA_TOPIC {
        Err(Error::new(format!("a Kafka topic's name takes 1 to {LONGEST_KAFKA_TOPIC} characters")))
    } else if name == b"." || name == b".." {
        Err(Error::new("a Kafka topic cannot be named `.` or `..`"))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(template: &str, topic: &str, target: Target) -> Result<String> {
        let message = Message { topic, ..Message::default() };
        let mut out = Vec::new();
        Template::parse(template).unwrap().render(&message, Fields::default(), target, &mut out)?;
        Ok(String::from_utf8(out).unwrap())
    }

    #[test]
    fn path_directives_pick_parts() {
        for (template, wanted) in [
            ("x/<path(0,1)>", "x/a"),
            ("<path(1,9)>/z", "b/c/d/z"),
            ("<path(0,1)>/m/<path(3)>", "a/m/d"),
            ("<path(1,2)>", "b/c"),
            ("<path(2,0)>", "c/d"),
            ("x", "x"),
        ] {
            assert_eq!(render(template, "a/b/c/d", Target::Data).unwrap(), wanted);
        }
        assert!(render("<path(4)>", "a/b/c/d", Target::Data).is_err());
    }

    #[test]
    fn a_kafka_topic_gets_dots_and_a_legal_name() {
        assert_eq!(render("d.${topic}", "a/b", Target::KafkaTopic).unwrap(), "d.a.b");
        assert!(render("${topic}", &"a".repeat(249), Target::KafkaTopic).is_ok());
        for path in ["a/b c", "a/é", "", ".", &"a".repeat(250)] {
            assert!(render("${topic}", path, Target::KafkaTopic).is_err(), "{path}");
        }
    }

    #[test]
    fn nothing_leaves_the_folder_of_a_file_sink() {
        for (topic, wanted) in
            [("a/b é", "out/a/b é.csv"), ("../x", "out/%2E./x.csv"), ("a\\b%\n", "out/a%5Cb%25%0A.csv")]
        {
            assert_eq!(render("out/${topic}.csv", topic, Target::FilePath).unwrap(), wanted);
        }
        for topic in ["/etc/passwd", "a//b", "", &"a".repeat(256)] {
            assert!(render("${topic}", topic, Target::FilePath).is_err(), "{topic}");
        }
        let (message, mut out) = (Message { key: Some(b"a/../\xff"), ..Message::default() }, Vec::new());
        Template::of(Part::Key).render(&message, Fields::default(), Target::FilePath, &mut out).unwrap();
        assert_eq!(out, b"a%2F..%2F%FF");
    }

    #[test]
    fn a_message_adds_no_syntax_to_a_url_or_a_header() {
        let url = |topic| render("http://h/${topic}?t=${topic}", topic, Target::Url);
        assert_eq!(url("a/é?&#%2e").unwrap(), "http://h/a/%C3%A9%3F%26%23%252e?t=a%2F%C3%A9%3F%26%23%252e");
        for topic in ["..", "a/./b", "/a", ""] {
            assert!(url(topic).is_err(), "{topic}");
        }
        assert!(render("http://h/.${topic}", ".", Target::Url).is_err());
        assert_eq!(render("${topic}", "é\r\nA: b", Target::HttpHeader).unwrap(), "é%0D%0AA: b");
    }

    #[test]
    fn an_absent_token_fails_and_is_named() {
        for token in ["${key}", "${header.a}", "${offset}", "${value.a}"] {
            assert!(render(token, "t", Target::Data).unwrap_err().reason().contains(token));
        }
    }
}
