//! Escapes in JSON's strings.

use crate::block::{Run, find_special_in_json};

/// Appends `text` as it stands between quotes.
#[inline(never)]
pub fn escape(text: &[u8], out: &mut Vec<u8>) {
    const HEX: &[u8; 16] = b"0123456789abcdef";
    let mut start = 0;
    loop {
        let end = find_special_in_json(text, start);
        out.extend_from_slice(&text[start..end]);
        let letter = match text.get(end) {
            None => return,
            Some(b'\n') => b'n',
            Some(b'\r') => b'r',
            Some(b'\t') => b't',
            Some(0x08) => b'b',
            Some(0x0c) => b'f',
            Some(&quoted @ (b'"' | b'\\')) => quoted,
            Some(_) => b'u',
        };
        out.extend_from_slice(&[b'\\', letter]);
        if letter == b'u' {
            out.extend_from_slice(&[
                b'0',
                b'0',
                HEX[usize::from(text[end] >> 4)],
                HEX[usize::from(text[end] & 15)],
            ]);
        }
        start = end + 1;
    }
}

/// The string that starts at `start`, after its quote, if it has no escapes.
#[inline(always)]
pub fn plain(text: &[u8], start: usize) -> Option<Run<'_>> {
    let end = find_special_in_json(text, start);
    if text.get(end) == Some(&b'"') { Run::new(text.get(start..)?, end - start) } else { None }
}

/// Reads the string that starts at `at` into `out`, and leaves `at` after it or at the fault.
pub fn unescape(text: &str, at: &mut usize, out: &mut String) -> Result<(), &'static str> {
    let bytes = text.as_bytes();
    out.clear();
    loop {
        if bytes.get(*at) != Some(&b'\\') {
            let end = find_special_in_json(bytes, *at);
            out.push_str(&text[*at..end]);
            *at = end;
        }
        let character = match bytes[*at..] {
            [b'"', ..] => {
                *at += 1;
                return Ok(());
            }
            [b'\\', b'u', ..] => {
                let (character, length) = unicode_escape(&bytes[*at..])?;
                *at += length - 2;
                character
            }
            [b'\\', quoted @ (b'"' | b'\\' | b'/'), ..] => quoted.into(),
            [b'\\', b'n', ..] => '\n',
            [b'\\', b'r', ..] => '\r',
            [b'\\', b't', ..] => '\t',
            [b'\\', b'b', ..] => '\u{8}',
            [b'\\', b'f', ..] => '\u{c}',
            [] | [b'\\'] => return Err("a string is never closed"),
            [b'\\', ..] => return Err("an unknown escape"),
            _ => return Err("a line break or other control character in a string must be escaped"),
        };
        out.push(character);
        *at += 2;
    }
}

/// The character, and the length of its one or two escapes.
#[inline]
fn unicode_escape(text: &[u8]) -> Result<(char, usize), &'static str> {
    const HALF: &str = "a `\\u` escape is half of a surrogate pair";
    let unit = |text: &[u8]| {
        let digits = text.strip_prefix(b"\\u")?.first_chunk::<4>()?;
        digits.iter().try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)?))
    };
    match unit(text).ok_or("`\\u` takes four hexadecimal digits")? {
        high @ 0xd800..0xdc00 => {
            let low = unit(&text[6..]).filter(|low| (0xdc00..0xe000).contains(low)).ok_or(HALF)?;
            Ok((char::from_u32(0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00)).ok_or(HALF)?, 12))
        }
        single => Ok((char::from_u32(single).ok_or(HALF)?, 6)),
    }
}
