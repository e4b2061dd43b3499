//! The rules for a template that gives a Diffusion topic's path.

use percent_encoding::percent_encode_byte;

use super::Part;
use crate::{Error, Result};

/// Escapes the text from `start` on. Only a topic's own path may fill several parts.
pub(super) fn escape(part: &Part, start: usize, out: &mut Vec<u8>) -> Result<()> {
    if matches!(part, Part::Topic | Part::Path { .. }) {
        return Ok(());
    }
    // At either end, the slash beside it would be trimmed, and the value would land on the parent.
    if out.len() == start {
        return Err(Error::new(format!("`{part}` is empty, so it cannot be in a topic's path")));
    }
    let is_syntax = |byte: &u8| matches!(byte, b'/' | b'%') || byte.is_ascii_control();
    if out[start..].is_ascii() && !out[start..].iter().any(is_syntax) {
        return Ok(());
    }
    for chunk in out.split_off(start).utf8_chunks() {
        for byte in chunk.valid().bytes() {
            match is_syntax(&byte) {
                true => out.extend(percent_encode_byte(byte).bytes()),
                false => out.push(byte),
            }
        }
        out.extend(chunk.invalid().iter().flat_map(|byte| percent_encode_byte(*byte).bytes()));
    }
    Ok(())
}

/// Trims the outer slashes of the path from `start` on, and checks the rest.
pub(super) fn finish(start: usize, out: &mut Vec<u8>) -> Result<()> {
    let leading = out[start..].iter().take_while(|byte| **byte == b'/').count();
    out.drain(start..start + leading);
    out.truncate(out.len() - out[start..].iter().rev().take_while(|byte| **byte == b'/').count());
    match out[start..].split(|byte| *byte == b'/').any(<[u8]>::is_empty) {
        true => Err(Error::new("a part of the topic's path would be empty")),
        false => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use crate::message::Message;
    use crate::template::{Target, Template};

    fn path(template: &str, key: &[u8]) -> Option<String> {
        let (message, mut out) =
            (Message { topic: "a/b%/c", key: Some(key), ..Message::default() }, Vec::new());
        let template = Template::parse(template).unwrap();
        template.render(&message, Default::default(), Target::DiffusionPath, &mut out).ok()?;
        String::from_utf8(out).ok()
    }

    #[test]
    fn a_key_fills_one_part_and_a_path_many() {
        assert_eq!(path("/x/<path(1)>/${key}/", b"k/%\n\xff\xc3\xa9").unwrap(), "x/b%/c/k%2F%25%0A%FFé");
    }

    #[test]
    fn no_part_is_empty() {
        for template in ["x/${key}", "${key}/x", "x//y", "/", "<path(3)>"] {
            assert_eq!(path(template, b""), None, "{template}");
        }
    }
}
