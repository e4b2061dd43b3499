//! The logical types, both ways. Each takes its stored form, and its ISO or decimal text.

mod decimal;
mod time;

use uuid::Uuid;

use super::leaf::{Base, Fit, Leaf, Unfit, whole};
use super::schema::Logical;
use super::wire::{Datum, not_avro, write_bytes};
use crate::json::{Scalar, Scratch, Writer, write_string};
use crate::{Result, scalar};

pub fn name(logical: Logical) -> &'static str {
    match logical {
        Logical::Decimal { .. } | Logical::BigDecimal => "a decimal",
        Logical::Uuid => "a UUID",
        Logical::Date => "a date",
        Logical::Time(_) => "a time of day",
        Logical::Timestamp(_) => "a timestamp",
        Logical::LocalTimestamp(_) => "a local timestamp",
        Logical::Duration => "a duration",
    }
}

pub fn encode(leaf: Leaf, logical: Logical, scalar: Scalar<'_>, out: &mut Vec<u8>) -> Fit {
    match (logical, scalar) {
        (Logical::Decimal { precision, scale }, _) => {
            leaf.write_sized(out, |out| decimal::encode(scalar, precision, scale, leaf.base, out))
        }
        (Logical::BigDecimal, _) => leaf.write_sized(out, |out| decimal::encode_big(scalar, out)),
        (Logical::Uuid, Scalar::String(text)) => {
            let uuid = scalar::uuid_of(text.as_bytes())
                .ok_or(Unfit::Because("the string is not 36 hexadecimal digits and hyphens"))?;
            if leaf.base == Base::String {
                write_bytes(out, text.as_bytes())
            } else {
                out.extend_from_slice(uuid.as_bytes())
            }
            Ok(())
        }
        (Logical::Duration, Scalar::String(text)) => {
            time::parse_duration(text).map(|parts| out.extend(parts.map(u32::to_le_bytes).as_flattened()))
        }
        (Logical::Uuid | Logical::Duration, Scalar::Bytes(_)) if leaf.base != Base::String => {
            leaf.write_sized(out, |out| leaf.raw_bytes(scalar, out))
        }
        (Logical::Uuid | Logical::Duration, _) => Err(Unfit::Kind),
        (_, Scalar::String(text)) if time::looks_iso(text) => {
            leaf.write_whole(time::parse(logical, text.trim_ascii())?, out)
        }
        _ => leaf.write_whole(time::check_stored(logical, whole(scalar)?)?, out),
    }
}

pub fn decode<W: Writer>(
    leaf: Leaf,
    logical: Logical,
    datum: &mut Datum<'_>,
    out: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<()> {
    let text = &mut scratch.text;
    text.clear();
    match (logical, leaf.base) {
        (Logical::Decimal { scale, .. }, _) => {
            W::decimal(decimal::print(leaf.read_sized(datum)?, scale.into(), text)?, out)
        }
        (Logical::BigDecimal, _) => {
            let mut parts = Datum::new(leaf.read_sized(datum)?);
            let (unscaled, scale) = (parts.bytes()?.bytes(), parts.int()?);
            parts.finish()?;
            W::decimal(decimal::print(unscaled, scale.into(), text)?, out);
        }
        (Logical::Uuid, Base::String) => {
            let text = datum.bytes()?;
            scalar::uuid_of(text.bytes()).ok_or_else(|| not_avro("a `uuid` is malformed"))?;
            W::string(text, out);
        }
        (Logical::Uuid, _) => write_string::<W>(
            Uuid::from_bytes(datum.array()?).hyphenated().encode_lower(&mut Uuid::encode_buffer()),
            out,
        ),
        (Logical::Duration, _) => {
            let parts = [datum.array()?, datum.array()?, datum.array()?].map(u32::from_le_bytes);
            write_string::<W>(time::print_duration(parts, text), out);
        }
        _ => write_string::<W>(time::print(logical, leaf.read_whole(datum)?, text)?, out),
    }
    Ok(())
}
