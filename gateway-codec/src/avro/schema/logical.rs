//! The logical types of Avro 1.12, and the types that each may annotate.

use serde_json::{Map, Value};

use super::Kind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Logical {
    Decimal { precision: u32, scale: u32 },
    BigDecimal,
    Uuid,
    Date,
    Time(TimeUnit),
    Timestamp(TimeUnit),
    LocalTimestamp(TimeUnit),
    Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeUnit {
    Millis,
    Micros,
    Nanos,
}

impl Logical {
    /// The error says why the annotation does not count, which leaves the underlying type.
    pub(super) fn parse(name: &Value, kind: &Kind, attributes: &Map<String, Value>) -> Result<Self, String> {
        use TimeUnit::{Micros, Millis, Nanos};
        let int = (*kind == Kind::Int, "`int`");
        let long = (*kind == Kind::Long, "`long`");
        let (logical, (fits, needed)) = match name.as_str().unwrap_or_default() {
            "decimal" => return decimal(kind, attributes),
            "big-decimal" => (Self::BigDecimal, (*kind == Kind::Bytes, "`bytes`")),
            "uuid" => {
                let fits = matches!(kind, Kind::String | Kind::Fixed { size: 16, .. });
                (Self::Uuid, (fits, "`string` or a `fixed` of size 16"))
            }
            "date" => (Self::Date, int),
            "time-millis" => (Self::Time(Millis), int),
            "time-micros" => (Self::Time(Micros), long),
            "timestamp-millis" => (Self::Timestamp(Millis), long),
            "timestamp-micros" => (Self::Timestamp(Micros), long),
            "timestamp-nanos" => (Self::Timestamp(Nanos), long),
            "local-timestamp-millis" => (Self::LocalTimestamp(Millis), long),
            "local-timestamp-micros" => (Self::LocalTimestamp(Micros), long),
            "local-timestamp-nanos" => (Self::LocalTimestamp(Nanos), long),
            "duration" => {
                (Self::Duration, (matches!(kind, Kind::Fixed { size: 12, .. }), "a `fixed` of size 12"))
            }
            _ => return Err(format!("unknown logical type {name}")),
        };
        if fits { Ok(logical) } else { Err(format!("the logical type {name} needs {needed}")) }
    }
}

fn decimal(kind: &Kind, attributes: &Map<String, Value>) -> Result<Logical, String> {
    let room = match kind {
        Kind::Bytes => u32::MAX,
        Kind::Fixed { size, .. } => ((*size as f64 * 8.0 - 1.0) * std::f64::consts::LOG10_2) as u32,
        _ => return Err("a decimal needs `bytes` or `fixed`".into()),
    };
    let number = |value: &Value| value.as_u64().and_then(|number| u32::try_from(number).ok());
    let precision = attributes.get("precision").and_then(number).filter(|&precision| precision > 0);
    let precision = precision.ok_or("a decimal needs a `precision` of at least 1")?;
    let scale = attributes.get("scale").map_or(Some(0), number).filter(|&scale| scale <= precision);
    let scale = scale.ok_or("a decimal's `scale` must lie between 0 and its `precision`")?;
    if precision > room {
        return Err(format!("this `fixed` holds {room} digits, fewer than the decimal's `precision`"));
    }
    Ok(Logical::Decimal { precision, scale })
}
