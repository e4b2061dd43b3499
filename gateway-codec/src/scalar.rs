//! Numbers, UUIDs and text, read and printed as Java does. What does not fit fails.

use std::io::Write;

use uuid::Uuid;

use crate::{Error, Result};

#[inline]
pub fn utf8(bytes: &[u8]) -> Result<&str> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| not_utf8(bytes))
}

#[cold]
fn not_utf8(bytes: &[u8]) -> Error {
    let valid = bytes.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
    Error::new(format!("the text is not UTF-8, from byte {valid} on"))
}

/// SHORT, INTEGER, LONG, FLOAT or DOUBLE.
pub trait Number: Copy {
    const NAME: &str;
    const IS_WHOLE: bool;
    /// Java's `parseLong` or `parseDouble`, for this width.
    fn parse(text: &[u8]) -> Result<Self>;
    /// Java's `toString`.
    fn print(self, out: &mut Vec<u8>);
    fn from_long(value: i64) -> Result<Self>;
    /// A whole number cuts the fraction off, and a float takes the nearest value.
    fn from_double(value: f64) -> Result<Self>;
    fn convert<To: Number>(self) -> Result<To>;
    /// As Kafka's serializers write it: big-endian.
    fn from_bytes(bytes: &[u8]) -> Result<Self>;
    fn write_bytes(self, out: &mut Vec<u8>);
}

#[cold]
pub(crate) fn out_of_range<N: Number>() -> Error {
    Error::new(format!("the number is out of range for {}", N::NAME))
}

#[inline]
fn sized<N: Number, const WIDTH: usize>(bytes: &[u8]) -> Result<[u8; WIDTH]> {
    bytes.try_into().map_err(|_| Error::new(format!("{} takes {WIDTH} bytes, not {}", N::NAME, bytes.len())))
}

macro_rules! big_endian {
    () => {
        #[inline]
        fn from_bytes(bytes: &[u8]) -> Result<Self> {
            sized::<Self, _>(bytes).map(Self::from_be_bytes)
        }

        #[inline]
        fn write_bytes(self, out: &mut Vec<u8>) {
            out.extend_from_slice(&self.to_be_bytes());
        }
    };
}

macro_rules! whole_number {
    ($type:ty, $name:literal) => {
        impl Number for $type {
            const NAME: &str = $name;
            const IS_WHOLE: bool = true;

            fn parse(text: &[u8]) -> Result<Self> {
                Self::from_long(parse_long::<Self>(text)?)
            }

            fn print(self, out: &mut Vec<u8>) {
                out.extend_from_slice(itoa::Buffer::new().format(self).as_bytes());
            }

            #[inline]
            fn from_long(value: i64) -> Result<Self> {
                Self::try_from(value).map_err(|_| out_of_range::<Self>())
            }

            #[inline]
            fn from_double(value: f64) -> Result<Self> {
                Self::from_long(cut_fraction::<Self>(value)?)
            }

            #[inline]
            fn convert<To: Number>(self) -> Result<To> {
                To::from_long(self.into())
            }

            big_endian!();
        }
    };
}

macro_rules! floating_number {
    ($type:ty, $name:literal) => {
        impl Number for $type {
            const NAME: &str = $name;
            const IS_WHOLE: bool = false;

            fn parse(text: &[u8]) -> Result<Self> {
                match special_float(text.trim_ascii()) {
                    Some(special) => Self::from_double(special),
                    None => {
                        let value: Self = parse_decimal(text.trim_ascii())?;
                        if value.is_finite() { Ok(value) } else { Err(out_of_range::<Self>()) }
                    }
                }
            }

            fn print(self, out: &mut Vec<u8>) {
                if self == 0.0 || (1e-3..1e7).contains(&self.abs()) {
                    out.extend_from_slice(zmij::Buffer::new().format_finite(self).as_bytes());
                } else {
                    print_scientific(self, self.is_subnormal(), out);
                }
            }

            #[inline]
            fn from_long(value: i64) -> Result<Self> {
                Ok(value as Self)
            }

            #[inline]
            fn from_double(value: f64) -> Result<Self> {
                let nearest = value as Self;
                if nearest.is_finite() == value.is_finite() {
                    Ok(nearest)
                } else {
                    Err(out_of_range::<Self>())
                }
            }

            #[inline]
            fn convert<To: Number>(self) -> Result<To> {
                To::from_double(self.into())
            }

            big_endian!();
        }
    };
}

whole_number!(i16, "SHORT");
whole_number!(i32, "INTEGER");
whole_number!(i64, "LONG");
floating_number!(f32, "FLOAT");
floating_number!(f64, "DOUBLE");

fn parse_long<N: Number>(text: &[u8]) -> Result<i64> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    utf8(text)?.parse().map_err(|error: std::num::ParseIntError| match error.kind() {
        PosOverflow | NegOverflow => out_of_range::<N>(),
        _ => Error::new("the text is not a whole number"),
    })
}

#[inline]
fn cut_fraction<N: Number>(value: f64) -> Result<i64> {
    const LONG_MIN: f64 = i64::MIN as f64;
    if (LONG_MIN..-LONG_MIN).contains(&value) {
        Ok(value as i64)
    } else if value.is_nan() {
        Err(Error::new(format!("NaN has no value as {}", N::NAME)))
    } else {
        Err(out_of_range::<N>())
    }
}

fn special_float(text: &[u8]) -> Option<f64> {
    match text {
        b"NaN" | b"+NaN" | b"-NaN" => Some(f64::NAN),
        b"Infinity" | b"+Infinity" => Some(f64::INFINITY),
        b"-Infinity" => Some(f64::NEG_INFINITY),
        _ => None,
    }
}

fn parse_decimal<F: fast_float2::FastFloat>(text: &[u8]) -> Result<F> {
    let digits = match text {
        [digits @ .., b'd' | b'D' | b'f' | b'F'] => digits,
        digits => digits,
    };
    // The library would also read `inf` and `nan`, which Java refuses.
    let ends_as_number = digits.last().is_some_and(|last| last.is_ascii_digit() || *last == b'.');
    fast_float2::parse(digits)
        .ok()
        .filter(|_| ends_as_number)
        .ok_or_else(|| Error::new("the text is not a decimal number"))
}

/// Such as `1.0E7`, `NaN` or `-Infinity`.
fn print_scientific(value: impl std::fmt::LowerExp, is_subnormal: bool, out: &mut Vec<u8>) {
    let start = out.len();
    let _ = write!(out, "{value:e}");
    let Some(exponent) = out[start..].iter().position(|&byte| byte == b'e').map(|at| start + at) else {
        if out.ends_with(b"inf") {
            out.truncate(out.len() - "inf".len());
            out.extend_from_slice(b"Infinity");
        }
        return;
    };
    if out[start..].contains(&b'.') {
        out[exponent] = b'E';
    } else if is_subnormal {
        // Java prints the nearest two digits, which only here differ from one digit and a zero.
        out.truncate(start);
        let _ = write!(out, "{}", format!("{value:.1e}").to_uppercase());
    } else {
        out.splice(exponent..=exponent, *b".0E");
    }
}

/// The 36 characters with hyphens, in either case.
pub(crate) fn uuid_of(text: &[u8]) -> Option<Uuid> {
    Uuid::try_parse_ascii(text).ok().filter(|_| text.len() == uuid::fmt::Hyphenated::LENGTH)
}

pub fn parse_uuid(text: &[u8]) -> Result<Uuid> {
    uuid_of(text).ok_or_else(|| Error::new("the text is not a UUID"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(number: impl Number) -> String {
        let mut out = b"e.".to_vec();
        number.print(&mut out);
        String::from_utf8(out.split_off(2)).unwrap()
    }

    #[test]
    fn doubles_and_floats_print_as_in_java() {
        for (value, text) in [
            (1.0, "1.0"),
            (-0.0, "-0.0"),
            (1234567.0, "1234567.0"),
            (1e7, "1.0E7"),
            (0.001, "0.001"),
            (-0.0001, "-1.0E-4"),
            (12345678.9, "1.23456789E7"),
            (f64::MAX, "1.7976931348623157E308"),
            (5e-324, "4.9E-324"),
            (f64::NAN, "NaN"),
            (f64::NEG_INFINITY, "-Infinity"),
        ] {
            assert_eq!(printed(value), text);
        }
        for (value, text) in [
            (0.1_f32, "0.1"),
            (9999999.0, "9999999.0"),
            (1e10, "1.0E10"),
            (1e-45, "1.4E-45"),
            (0.001, "0.001"),
        ] {
            assert_eq!(printed(value), text);
        }
    }

    #[test]
    fn text_is_read_as_in_java() {
        assert_eq!(i64::parse(b"+007"), Ok(7));
        for text in ["4.0", " 4", "", "9223372036854775808"] {
            assert!(i64::parse(text.as_bytes()).is_err(), "{text}");
        }
        for (text, value) in [
            (" 1.5\n", 1.5),
            ("1e3", 1000.0),
            ("2d", 2.0),
            (".5", 0.5),
            ("5.", 5.0),
            ("-Infinity", f64::NEG_INFINITY),
        ] {
            assert_eq!(f64::parse(text.as_bytes()), Ok(value));
        }
        for text in ["inf", "nan", "infinity", "1,5", "", "d", "1e999"] {
            assert!(f64::parse(text.as_bytes()).is_err(), "{text}");
        }
    }

    #[test]
    fn narrowing_cuts_fractions_and_never_wraps() {
        assert_eq!((-2.9_f64).convert(), Ok(-2_i64));
        assert_eq!((i64::MIN as f64).convert(), Ok(i64::MIN));
        assert_eq!(32767_i64.convert(), Ok(i16::MAX));
        assert!(32768_i64.convert::<i16>().is_err());
        assert!((i64::MAX as f64).convert::<i64>().is_err());
        assert!(f64::NAN.convert::<i32>().is_err());
        assert!(1e39_f64.convert::<f32>().is_err());
        assert_eq!(f64::INFINITY.convert(), Ok(f32::INFINITY));
    }
}
