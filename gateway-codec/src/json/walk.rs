//! Goes through JSON of no known shape: to copy it, check it, or find a field in it.

use super::{Bare, Discard, Encoding, Kind, Reader, Scalar, Scratch, Writer};
use crate::{Error, Result};

/// Appends the same value, compact, as `To` writes it.
pub fn transcode<From: Encoding, To: Writer>(
    input: &[u8],
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<()> {
    scratch.start(out);
    let mut reader = From::Reader::new(input)?;
    copy::<_, To>(&mut reader, out, scratch)?;
    reader.finish()
}

pub fn validate<E: Encoding>(input: &[u8], scratch: &mut Scratch) -> Result<()> {
    transcode::<E, Discard>(input, &mut Vec::new(), scratch)
}

pub(crate) fn skip<'a>(reader: &mut impl Reader<'a>, scratch: &mut Scratch) -> Result<()> {
    copy::<_, Discard>(reader, &mut Vec::new(), scratch)
}

#[inline(always)]
fn copy<'a, R: Reader<'a>, W: Writer>(
    reader: &mut R,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<()> {
    if let Some(text) = reader.quick_string() {
        W::string(text, out);
    } else if let Some((number, text)) = reader.quick_digits() {
        return W::short(number, text, out);
    } else if let Some(number) = reader.quick_integer() {
        W::integer(number, out);
    } else if let Some(value) = reader.quick_boolean() {
        W::boolean(value, out);
    } else {
        *reader = copy_other::<R, W>(*reader, out, scratch)?;
    }
    Ok(())
}

/// Takes the reader by value, so that it can stay in registers.
fn copy_other<'a, R: Reader<'a>, W: Writer>(
    mut reader: R,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<R> {
    if reader.kind()? == Kind::Scalar {
        let mut apart = reader;
        return W::scalar(apart.scalar(&mut scratch.text)?, out).map(|()| apart);
    }
    scratch.enter()?;
    let mut count = 0;
    if let Some(mut object) = reader.open_object()? {
        W::open_object(out);
        while !reader.close_object(&object) {
            let before = (reader, object);
            W::key(count == 0, reader.key(&mut object, &mut scratch.text)?, out);
            copy::<R, W>(&mut reader, out, scratch).map_err(|error| in_member(error, before))?;
            count += 1;
        }
        W::close_object(out);
    } else if let Some(mut array) = reader.open_array()? {
        W::open_array(out);
        while reader.next_element(&mut array)? {
            W::before_element(count == 0, out);
            copy::<R, W>(&mut reader, out, scratch).map_err(|error| error.at_index(count))?;
            count += 1;
        }
        W::close_array(out);
    }
    scratch.leave();
    scratch.check_output(out).map(|()| reader)
}

/// Names the member whose key a reader was about to read.
#[cold]
pub(crate) fn in_member<'a, R: Reader<'a>>(error: Error, (mut reader, mut object): (R, R::Open)) -> Error {
    match reader.key(&mut object, &mut String::new()) {
        Ok(key) => error.in_field(&String::from_utf8_lossy(key.bytes())),
        Err(_) => error,
    }
}

/// Appends the text of the string, number or boolean at `path`.
pub fn field_text<E: Encoding>(
    input: &[u8],
    path: &[&str],
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<()> {
    scratch.start(&[]);
    let mut reader = E::Reader::new(input)?;
    let mut find = || {
        for name in path {
            let mut object = reader.open_object()?.ok_or_else(no_field_text)?;
            loop {
                if reader.close_object(&object) {
                    return Err(no_field_text());
                }
                if reader.key(&mut object, &mut scratch.text)?.bytes() == name.as_bytes() {
                    break;
                }
                skip(&mut reader, scratch)?;
            }
        }
        match reader.kind()? {
            Kind::Scalar => match reader.scalar(&mut scratch.text)? {
                Scalar::Null => Err(no_field_text()),
                scalar => Bare::scalar(scalar, out),
            },
            Kind::Array | Kind::Object => {
                Err(reader.unexpected("a string, number or boolean for a template"))
            }
        }
    };
    find().map_err(|error| in_path(error, path))
}

#[cold]
pub fn no_field_text() -> Error {
    Error::new("a template needs this field, but it is null or absent")
}

#[cold]
pub fn in_path(error: Error, path: &[&str]) -> Error {
    path.iter().rev().fold(Error::new(error.reason().to_owned()), |error, name| error.in_field(name))
}
