//! Reads CBOR. A server does not check the values that it is given, so anything may come.

use std::fmt::Write;

use num_bigint::{BigInt, Sign};

use super::{
    ARRAY, BIG_FLOAT, BIG_NEGATIVE, BIG_UNSIGNED, BREAK, BYTES, DECIMAL_FRACTION, DOUBLE, FALSE, FLOAT, HALF,
    INDEFINITE, MAJOR_TYPE, MAP, NEGATIVE, NULL, STRING, TAG, TRUE, UNDEFINED, UNSIGNED,
};
use crate::block::{Run, starts_with, word};
use crate::json::decimal::MOST_DIGITS;
use crate::json::{Kind, Literal, Reader, Scalar};
use crate::{Error, Result, scalar};

#[derive(Debug, Clone, Copy)]
pub struct CborReader<'a> {
    input: &'a [u8],
    at: usize,
}

/// The members that are left. A container without a length starts too high ever to reach 0.
#[derive(Debug, Clone, Copy)]
pub struct Open(u64);

const UNTIL_BREAK: u64 = u64::MAX;
/// Of the longest integer that the writer takes. A byte holds 2.408 digits.
const MOST_BYTES: usize = (MOST_DIGITS * 1000).div_ceil(2408);

impl<'a> CborReader<'a> {
    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.input.get(self.at).copied()
    }

    #[inline(always)]
    fn take(&mut self, literal: &[u8]) -> bool {
        let is_next = starts_with(&self.input[self.at..], literal);
        if is_next {
            self.at += literal.len();
        }
        is_next
    }

    /// The next item's major type, its argument, and where its content starts. No branch depends on
    /// the argument's width.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn head(&self) -> Option<(u8, u64, usize)> {
        const WIDTHS: [u8; 28] = {
            let mut widths = [0; 28];
            (widths[24], widths[25], widths[26], widths[27]) = (1, 2, 4, 8);
            widths
        };
        let (&first, rest) = self.input.get(self.at..)?.split_first()?;
        let small = first & !MAJOR_TYPE;
        let width = usize::from(*WIDTHS.get(usize::from(small))?);
        let wide = word(rest).swap_bytes().wrapping_shr(64 - 8 * width as u32);
        let argument = std::hint::select_unpredictable(width == 0, small.into(), wide);
        (width <= rest.len()).then_some((first & MAJOR_TYPE, argument, self.at + 1 + width))
    }

    /// The length of the next item, if it is of this type, and where its content starts.
    #[inline(always)]
    fn length(&self, major_type: u8) -> Option<(usize, usize)> {
        match self.peek()? ^ major_type {
            small @ ..24 => Some((small.into(), self.at + 1)),
            24 => Some(((*self.input.get(self.at + 1)?).into(), self.at + 2)),
            25..28 => self.long_length(),
            _ => None,
        }
    }

    #[inline(never)]
    fn long_length(&self) -> Option<(usize, usize)> {
        self.head().and_then(|(_, length, start)| {
            (length <= self.input.len() as u64).then_some((length as usize, start))
        })
    }

    /// The next item, if it is a string of this type with a length, and where it ends.
    #[inline(always)]
    fn run(&self, major_type: u8) -> Option<(Run<'a>, usize)> {
        let (length, start) = self.length(major_type)?;
        let run = Run::new(self.input.get(start..)?, length)?;
        Some((run, start + run.len()))
    }

    fn take_run(&mut self, major_type: u8) -> Result<&'a [u8]> {
        let (run, end) = self.run(major_type).ok_or_else(|| self.malformed())?;
        self.at = end;
        Ok(run.bytes())
    }

    /// A tag that does not make a number says nothing that JSON could keep.
    #[cold]
    fn skip_tags(&mut self) {
        while let Some((TAG, _, content)) =
            self.head().filter(|_| !matches!(self.peek(), Some(BIG_UNSIGNED..=BIG_FLOAT)))
        {
            self.at = content;
        }
    }

    #[inline(always)]
    fn open(&mut self, major_type: u8) -> Result<Option<Open>> {
        if self.take(&[major_type | INDEFINITE]) {
            return Ok(Some(Open(UNTIL_BREAK)));
        }
        match self.length(major_type) {
            Some((count, content)) => {
                self.at = content;
                Ok(Some(Open(count as u64)))
            }
            _ => self.open_tagged(major_type),
        }
    }

    #[cold]
    fn open_tagged(&mut self, major_type: u8) -> Result<Option<Open>> {
        let start = self.at;
        self.skip_tags();
        match self.peek().map(|first| first & MAJOR_TYPE) {
            found if found != Some(major_type) => Ok(None),
            _ if self.at > start => self.open(major_type),
            _ => Err(self.malformed()),
        }
    }

    #[inline(always)]
    fn close(&mut self, open: Open) -> bool {
        open.0 == 0 || open.0 > UNTIL_BREAK / 2 && self.take(&[BREAK])
    }

    #[cold]
    fn big_integer(&mut self) -> Result<BigInt> {
        let (size, is_negative) = match (self.peek(), self.head()) {
            (Some(tag @ (BIG_UNSIGNED | BIG_NEGATIVE)), _) => {
                self.at += 1;
                let bytes = Some(self.take_run(BYTES)?).filter(|bytes| bytes.len() <= MOST_BYTES);
                let bytes = bytes.ok_or_else(|| Error::new("the number has too many digits"))?;
                (BigInt::from_bytes_be(Sign::Plus, bytes), tag == BIG_NEGATIVE)
            }
            (_, Some((major_type @ (UNSIGNED | NEGATIVE), size, end))) => {
                self.at = end;
                (size.into(), major_type == NEGATIVE)
            }
            _ => return Err(self.malformed()),
        };
        Ok(if is_negative { -size - 1 } else { size })
    }

    /// A number that only its digits can hold.
    #[cold]
    fn digits<'s>(&mut self, spare: &'s mut String) -> Result<Scalar<'s>> {
        spare.clear();
        let _ = if self.take(&[DECIMAL_FRACTION, ARRAY | 2]) {
            let exponent = self.quick_integer().ok_or_else(|| self.malformed())?;
            write!(spare, "{}e{exponent}", self.big_integer()?)
        } else {
            write!(spare, "{}", self.big_integer()?)
        };
        Ok(spare.parse().map_or(Scalar::Digits(spare), Scalar::Integer))
    }

    fn string<'s>(&mut self, spare: &'s mut String) -> Result<&'s str>
    where
        'a: 's,
    {
        if !self.take(&[STRING | INDEFINITE]) {
            return scalar::utf8(self.take_run(STRING)?);
        }
        spare.clear();
        while !self.take(&[BREAK]) {
            spare.push_str(scalar::utf8(self.take_run(STRING)?)?);
        }
        Ok(spare)
    }

    #[cold]
    fn other_key<'s>(&mut self, spare: &'s mut String) -> Result<Run<'s>>
    where
        'a: 's,
    {
        let text = match self.quick_integer() {
            Some(number) => {
                itoa::Buffer::new().format(number).clone_into(spare);
                spare
            }
            None if self.peek().is_some_and(|first| first & MAJOR_TYPE == STRING) => self.string(spare)?,
            None => return Err(self.unexpected("a string as a key")),
        };
        Ok(Run::of(text.as_bytes()))
    }

    #[cold]
    fn malformed(self) -> Error {
        match self.peek() {
            Some(_) => Error::new(format!(
                "not valid CBOR: the item at byte {} is malformed, cut short, or of no JSON kind",
                self.at
            )),
            None => Error::new("not valid CBOR: the value ends too soon"),
        }
    }
}

fn half_to_double(bits: u64) -> f64 {
    let (exponent, fraction) = ((bits >> 10 & 0x1f) as i32, (bits & 0x3ff) as f64);
    let size = match exponent {
        0 => fraction * 2_f64.powi(-24),
        0x1f if fraction == 0.0 => f64::INFINITY,
        0x1f => f64::NAN,
        _ => (fraction + 1024.0) * 2_f64.powi(exponent - 25),
    };
    if bits & 0x8000 == 0 { size } else { -size }
}

impl<'a> Reader<'a> for CborReader<'a> {
    type Open = Open;
    type Input = &'a [u8];

    #[inline(always)]
    fn input(&self) -> Self::Input {
        self.input
    }

    #[inline(always)]
    fn resume(input: Self::Input, at: usize) -> Self {
        Self { input, at }
    }

    #[inline(always)]
    fn new(input: &'a [u8]) -> Result<Self> {
        Ok(Self { input, at: 0 })
    }

    #[inline(always)]
    fn finish(self) -> Result<()> {
        if self.peek().is_none() {
            Ok(())
        } else {
            Err(Error::new("not valid CBOR: more bytes follow the value"))
        }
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
        let is_null = matches!(self.peek(), Some(NULL | UNDEFINED));
        self.at += usize::from(is_null);
        is_null
    }

    #[inline(always)]
    fn quick_boolean(&mut self) -> Option<bool> {
        let first = self.peek().filter(|first| first | 1 == TRUE)?;
        self.at += 1;
        Some(first != FALSE)
    }

    #[inline(always)]
    fn quick_integer(&mut self) -> Option<i64> {
        let (major_type, size, end) = self.head().filter(|(major_type, ..)| *major_type <= NEGATIVE)?;
        let size = i64::try_from(size).ok()?;
        self.at = end;
        Some(size ^ -i64::from(major_type == NEGATIVE))
    }

    #[inline(always)]
    fn quick_double(&mut self) -> Option<f64> {
        let Some([DOUBLE, bits @ ..]) = self.input.get(self.at..)?.first_chunk::<9>() else {
            // JavaScript writes a whole double as an integer.
            return self.quick_integer().map(|whole| whole as f64);
        };
        self.at += 9;
        Some(f64::from_be_bytes(*bits))
    }

    #[inline(always)]
    fn quick_float(&mut self) -> Option<f32> {
        let mut ahead = *self;
        let value = match self.peek()? {
            DOUBLE => ahead.quick_double()? as f32,
            FLOAT => {
                let bits;
                (_, bits, ahead.at) = self.head()?;
                f32::from_bits(bits as u32)
            }
            _ => ahead.quick_integer()? as f32,
        };
        value.is_finite().then(|| {
            *self = ahead;
            value
        })
    }

    #[inline(always)]
    fn quick_empty_string(&mut self) -> bool {
        self.take(&[STRING])
    }

    #[inline(always)]
    fn quick_string(&mut self) -> Option<Run<'a>> {
        let (run, end) = self.run(STRING)?;
        if !run.is_utf8() {
            return None;
        }
        self.at = end;
        Some(run)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn quick_key(&mut self, object: &mut Open, key: &Literal<'_>) -> bool {
        let is_next = object.0 > 0 && self.take(key.cbor);
        if is_next {
            object.0 -= 1;
        }
        is_next
    }

    #[inline(always)]
    fn kind(&mut self) -> Result<Kind> {
        if self.peek().is_some_and(|first| first & MAJOR_TYPE == TAG) {
            self.skip_tags();
        }
        Ok(match self.peek().map(|first| first & MAJOR_TYPE) {
            Some(ARRAY) => Kind::Array,
            Some(MAP) => Kind::Object,
            _ => Kind::Scalar,
        })
    }

    fn scalar<'s>(&mut self, spare: &'s mut String) -> Result<Scalar<'s>>
    where
        'a: 's,
    {
        if self.kind()? != Kind::Scalar {
            return Err(self.unexpected("a single value"));
        }
        let first = self.peek().ok_or_else(|| self.malformed())?;
        match first & MAJOR_TYPE {
            UNSIGNED | NEGATIVE | TAG => {
                return self.quick_integer().map_or_else(|| self.digits(spare), |it| Ok(Scalar::Integer(it)));
            }
            BYTES => return self.take_run(BYTES).map(Scalar::Bytes),
            STRING => return self.string(spare).map(Scalar::String),
            _ => {}
        }
        let (_, bits, end) = self.head().ok_or_else(|| self.malformed())?;
        let scalar = match first {
            FALSE | TRUE => Scalar::Boolean(first == TRUE),
            NULL | UNDEFINED => Scalar::Null,
            HALF => Scalar::Double(half_to_double(bits)),
            FLOAT => Scalar::Double(f32::from_bits(bits as u32).into()),
            DOUBLE => Scalar::Double(f64::from_bits(bits)),
            _ => return Err(self.malformed()),
        };
        self.at = end;
        Ok(scalar)
    }

    #[inline(always)]
    fn open_array(&mut self) -> Result<Option<Open>> {
        self.open(ARRAY)
    }

    #[inline(always)]
    fn next_element(&mut self, array: &mut Open) -> Result<bool> {
        let goes_on = !self.close(*array);
        array.0 -= u64::from(goes_on);
        Ok(goes_on)
    }

    #[inline(always)]
    fn open_object(&mut self) -> Result<Option<Open>> {
        self.open(MAP)
    }

    #[inline(always)]
    fn close_object(&mut self, object: &Open) -> bool {
        self.close(*object)
    }

    #[inline(always)]
    fn key<'s>(&mut self, object: &mut Open, spare: &'s mut String) -> Result<Run<'s>>
    where
        'a: 's,
    {
        object.0 = object.0.saturating_sub(1);
        self.quick_string().map_or_else(|| self.other_key(spare), Ok)
    }
}
