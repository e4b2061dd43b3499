//! Escapes in JSON's strings.

use crate::block::{BLOCK, Run, append_with, find_special_in_json};

/// Appends `text` in quotes.
#[inline(always)]
pub fn write(text: Run<'_>, out: &mut Vec<u8>) {
    let Some(block) = text.plain_block() else { return text.apart(out, write_escaped) };
    let block = *block;
    append_with::<{ BLOCK + 2 }>(out, |room| {
        room[0] = b'"';
        room[1..=BLOCK].copy_from_slice(&block);
        room[text.len() + 1] = b'"';
        text.len() + 2
    });
}

#[inline(always)]
fn write_escaped(mut text: Run<'_>, out: &mut Vec<u8>) {
    out.push(b'"');
    while let Some((byte, rest)) = text.append_plain_start(out) {
        let letter = match byte {
            b'\n' => b'n',
            b'\r' => b'r',
            b'\t' => b't',
            0x08 => b'b',
            0x0c => b'f',
            b'"' | b'\\' => byte,
            _ => b'u',
        };
        out.extend_from_slice(&[b'\\', letter]);
        if letter == b'u' {
            out.extend_from_slice(&[
                b'0',
                b'0',
                b'0' + (byte >> 4),
                b"0123456789abcdef"[usize::from(byte & 15)],
            ]);
        }
        text = rest;
    }
    out.push(b'"');
}

/// The string that starts `text`, after its quote, if it has no escapes.
#[inline(always)]
pub fn plain(text: &[u8]) -> Option<Run<'_>> {
    let length = find_special_in_json(text);
    if text.get(length) == Some(&b'"') { Run::new(text, length) } else { None }
}

/// Reads the string that starts at `at` into `out`, and leaves `at` after it or at the fault.
pub fn unescape(text: &str, at: &mut usize, out: &mut String) -> Result<(), &'static str> {
    let bytes = text.as_bytes();
    out.clear();
    loop {
        if bytes.get(*at) != Some(&b'\\') {
            let end = *at + find_special_in_json(&bytes[*at..]);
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
#[inline(always)]
fn unicode_escape(text: &[u8]) -> Result<(char, usize), &'static str> {
    const HALF: &str = "a `\\u` escape is half of a surrogate pair";
    /// A byte that is no digit sets every bit.
    const VALUES: [i8; 256] = {
        let (mut values, mut byte) = ([-1; 256], 0);
        while byte < values.len() {
            if let Some(value) = (byte as u8 as char).to_digit(16) {
                values[byte] = value as i8;
            }
            byte += 1;
        }
        values
    };
    let unit = |text: &[u8]| {
        let digits = text.strip_prefix(b"\\u")?.first_chunk::<4>()?;
        u32::try_from(digits.iter().fold(0, |unit, digit| unit << 4 | i32::from(VALUES[usize::from(*digit)])))
            .ok()
    };
    match unit(text).ok_or("`\\u` takes four hexadecimal digits")? {
        high @ 0xd800..0xdc00 => {
            let low = unit(&text[6..]).filter(|low| (0xdc00..0xe000).contains(low)).ok_or(HALF)?;
            Ok((char::from_u32(0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00)).ok_or(HALF)?, 12))
        }
        single => Ok((char::from_u32(single).ok_or(HALF)?, 6)),
    }
}
