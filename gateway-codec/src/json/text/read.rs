//! Reads JSON text. The whole input is checked as UTF-8 once, so no string needs checking.

use std::hint::cold_path;

use super::{number, string};
use crate::block::{Run, starts_with};
use crate::json::{Kind, Literal, Reader, Scalar, Short};
use crate::{Error, Result, scalar};

#[derive(Debug, Clone, Copy)]
pub struct TextReader<'a> {
    text: &'a str,
    at: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct Open {
    is_empty_so_far: bool,
}

impl<'a> TextReader<'a> {
    #[inline(always)]
    fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes()
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        &self.bytes()[self.at..]
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.bytes().get(self.at).copied()
    }

    #[inline(always)]
    fn take(&mut self, literal: &[u8]) -> bool {
        let is_next = starts_with(self.rest(), literal);
        if is_next {
            self.at += literal.len();
        }
        is_next
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn skip_spaces(&mut self) {
        match self.rest() {
            [b'!'..=0xff, ..] | [] => {}
            [b' ', b'!'..=0xff, ..] => {
                cold_path();
                self.at += 1;
            }
            _ => {
                cold_path();
                self.at = after_spaces(self.bytes(), self.at);
            }
        }
    }

    /// Takes `sign`, and the spaces on both sides of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_sign(&mut self, sign: u8) -> bool {
        if !self.take(&[sign]) {
            self.skip_spaces();
            if !self.take(&[sign]) {
                return false;
            }
        }
        self.skip_spaces();
        true
    }

    #[inline(always)]
    fn open(&mut self, bracket: u8) -> Option<Open> {
        self.take(&[bracket]).then(|| {
            self.skip_spaces();
            Open { is_empty_so_far: true }
        })
    }

    #[inline(always)]
    fn close(&mut self, bracket: u8) -> bool {
        self.skip_spaces();
        self.take(&[bracket])
    }

    /// As `quick_key`, where spaces follow the comma or come before the colon.
    #[inline(always)]
    fn spaced_key(&mut self, object: Open, key: &Literal<'_>) -> bool {
        if !object.is_empty_so_far {
            cold_path();
        }
        let mut ahead = *self;
        let is_next = (object.is_empty_so_far || ahead.take_sign(b',')) && ahead.take(&key.text[1..]);
        if is_next {
            *self = ahead;
        }
        is_next
    }

    /// Lends a copy to a function that is not inlined, so that this reader can stay in registers.
    #[inline(always)]
    fn apart<T>(&mut self, read: fn(&mut Self) -> T) -> T {
        cold_path();
        let mut copy = *self;
        let value = read(&mut copy);
        self.at = copy.at;
        value
    }

    /// The number here, through the library, where it has an exponent or many digits.
    #[inline(never)]
    fn long_float<F: fast_float2::FastFloat + Into<f64>>(&mut self) -> Option<F> {
        let end = number::end_of(self.bytes(), self.at)?;
        let value: F = fast_float2::parse(&self.bytes()[self.at..end]).ok()?;
        value.into().is_finite().then(|| {
            self.at = end;
            value
        })
    }

    /// Reads the string whose opening quote is next.
    fn string<'s>(&mut self, spare: &'s mut String) -> Result<&'s str>
    where
        'a: 's,
    {
        let start = self.at + 1;
        if let Some(plain) = self.quick_string() {
            return Ok(&self.text[start..start + plain.len()]);
        }
        self.at = start;
        string::unescape(self.text, &mut self.at, spare).map_err(|reason| self.malformed(reason))?;
        Ok(spare)
    }

    #[cold]
    fn malformed(self, reason: &str) -> Error {
        let before = &self.bytes()[..self.at.min(self.text.len())];
        if self.text.trim_ascii().is_empty() {
            return Error::new("not valid JSON: the text is empty");
        }
        if before.len() == self.text.len() {
            return Error::new(format!("not valid JSON: the text ends too soon; {reason}"));
        }
        let line = 1 + memchr::memchr_iter(b'\n', before).count();
        let column = before.len() + 1 - memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        Error::new(format!("not valid JSON, at line {line}, column {column}: {reason}"))
    }
}

#[inline(never)]
fn after_spaces(text: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = text.get(at) {
        at += 1;
    }
    at
}

impl<'a> Reader<'a> for TextReader<'a> {
    type Open = Open;
    type Input = &'a str;

    #[inline(always)]
    fn input(&self) -> Self::Input {
        self.text
    }

    #[inline(always)]
    fn resume(text: Self::Input, at: usize) -> Self {
        Self { text, at }
    }

    #[inline(always)]
    fn new(input: &'a [u8]) -> Result<Self> {
        let mut reader = Self { text: scalar::utf8(input)?, at: 0 };
        reader.take("\u{feff}".as_bytes());
        reader.skip_spaces();
        Ok(reader)
    }

    #[inline(always)]
    fn finish(mut self) -> Result<()> {
        self.skip_spaces();
        if self.peek().is_none() { Ok(()) } else { Err(self.malformed("more text follows the value")) }
    }

    #[inline(always)]
    fn position(&self) -> usize {
        self.at
    }

    #[inline(always)]
    fn skip_to(&mut self, position: usize) {
        self.at = position;
    }

    #[inline(always)]
    fn quick_null(&mut self) -> bool {
        self.take(b"null")
    }

    #[inline(always)]
    fn quick_boolean(&mut self) -> Option<bool> {
        // No branch depends on which of the two it is.
        let is_false = self.peek()? == b'f';
        let start = self.at + usize::from(is_false);
        let word = u32::from_le_bytes(*self.bytes().get(start..)?.first_chunk()?);
        let [of_false, of_true] = [*b"alse", *b"true"].map(u32::from_le_bytes);
        (word == std::hint::select_unpredictable(is_false, of_false, of_true)).then(|| {
            self.at = start + 4;
            !is_false
        })
    }

    #[inline(always)]
    fn quick_integer(&mut self) -> Option<i64> {
        let short = number::short::<false>(self.rest())?;
        let value = short.integer()?;
        self.at += short.length;
        Some(value)
    }

    #[inline(always)]
    fn quick_double(&mut self) -> Option<f64> {
        let Some(short) = number::short::<true>(self.rest()) else { return self.apart(Self::long_float) };
        self.at += short.length;
        Some(short.nearest_double())
    }

    #[inline(always)]
    fn quick_float(&mut self) -> Option<f32> {
        let Some(short) = number::short::<true>(self.rest()) else { return self.apart(Self::long_float) };
        self.at += short.length;
        Some(short.nearest_float())
    }

    #[inline(always)]
    fn quick_digits(&mut self) -> Option<(Short, Run<'a>)> {
        let short = number::short::<true>(self.rest())?;
        let text = Run::new(self.rest(), short.length)?;
        self.at += short.length;
        Some((short, text))
    }

    #[inline(always)]
    fn quick_empty_string(&mut self) -> bool {
        self.take(b"\"\"")
    }

    #[inline(always)]
    fn quick_string(&mut self) -> Option<Run<'a>> {
        let plain = string::plain(self.rest().strip_prefix(b"\"")?)?;
        self.at += plain.len() + 2;
        Some(plain)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn quick_key(&mut self, object: &mut Open, key: &Literal<'_>) -> bool {
        let is_next = !object.is_empty_so_far && self.take(key.text) || self.spaced_key(*object, key);
        if is_next {
            object.is_empty_so_far = false;
            self.skip_spaces();
        }
        is_next
    }

    #[inline(always)]
    fn kind(&mut self) -> Result<Kind> {
        Ok(match self.peek() {
            Some(b'[') => Kind::Array,
            Some(b'{') => Kind::Object,
            _ => Kind::Scalar,
        })
    }

    fn scalar<'s>(&mut self, spare: &'s mut String) -> Result<Scalar<'s>>
    where
        'a: 's,
    {
        match self.peek() {
            Some(b'"') => self.string(spare).map(Scalar::String),
            Some(b'-' | b'0'..=b'9') => {
                let end = number::end_of(self.bytes(), self.at)
                    .ok_or_else(|| self.malformed("a number is malformed"))?;
                let digits = &self.text[std::mem::replace(&mut self.at, end)..end];
                Ok(digits
                    .parse()
                    .ok()
                    .filter(|_| digits != "-0")
                    .map_or(Scalar::Digits(digits), Scalar::Integer))
            }
            Some(b'[' | b'{') => Err(self.unexpected("a single value")),
            _ if self.quick_null() => Ok(Scalar::Null),
            _ => self.quick_boolean().map(Scalar::Boolean).ok_or_else(|| self.malformed("expected a value")),
        }
    }

    #[inline(always)]
    fn open_array(&mut self) -> Result<Option<Open>> {
        Ok(self.open(b'['))
    }

    #[inline(always)]
    fn next_element(&mut self, array: &mut Open) -> Result<bool> {
        if self.close(b']') {
            Ok(false)
        } else if std::mem::take(&mut array.is_empty_so_far) || self.take_sign(b',') {
            Ok(true)
        } else {
            Err(self.malformed("expected `,` or `]`"))
        }
    }

    #[inline(always)]
    fn open_object(&mut self) -> Result<Option<Open>> {
        Ok(self.open(b'{'))
    }

    #[inline(always)]
    fn close_object(&mut self, _: &Open) -> bool {
        self.close(b'}')
    }

    #[inline(always)]
    fn key<'s>(&mut self, object: &mut Open, spare: &'s mut String) -> Result<Run<'s>>
    where
        'a: 's,
    {
        if !std::mem::take(&mut object.is_empty_so_far) && !self.take_sign(b',') {
            return Err(self.malformed("expected `,` or `}`"));
        }
        let key = match self.quick_string() {
            Some(plain) => plain,
            None if self.peek() == Some(b'"') => {
                let mut apart = *self;
                let key = apart.string(spare)?;
                self.at = apart.at;
                Run::of(key.as_bytes())
            }
            None => return Err(self.malformed("expected a key in double quotes")),
        };
        if self.take_sign(b':') { Ok(key) } else { Err(self.malformed("expected `:`")) }
    }
}
