//! Topics, their types and their properties.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::protocol::encoding::{Field, Malformed, Reader, Writer};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Topic {
    pub path: Arc<str>,
    pub spec: Spec,
    /// What its values or events hold. `None` is a type that this client does not know.
    pub data_type: Option<DataType>,
}

/// A binary value is raw bytes. Every other is one CBOR item.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum DataType {
    Binary = 14,
    Json = 15,
    String = 17,
    Int64 = 18,
    Double = 19,
}

impl DataType {
    pub const ALL: [Self; 5] = [Self::Binary, Self::Json, Self::String, Self::Int64, Self::Double];

    pub fn name(self) -> &'static str {
        match self {
            Self::Binary => "binary",
            Self::Json => "json",
            Self::String => "string",
            Self::Int64 => "int64",
            Self::Double => "double",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(name))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TopicType {
    Value(DataType),
    TimeSeries,
    Other(u8),
}

const TIME_SERIES_CODE: u8 = 16;

impl Field<'_> for TopicType {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        let code: u8 = reader.read()?;
        Ok(match DataType::ALL.into_iter().find(|&known| known as u8 == code) {
            Some(data_type) => Self::Value(data_type),
            None if code == TIME_SERIES_CODE => Self::TimeSeries,
            None => Self::Other(code),
        })
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&match *self {
            Self::Value(data_type) => data_type as u8,
            Self::TimeSeries => TIME_SERIES_CODE,
            Self::Other(code) => code,
        });
    }
}

/// A topic's specification.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Spec {
    pub topic_type: TopicType,
    pub properties: BTreeMap<String, String>,
}

impl Spec {
    pub const PUBLISH_VALUES_ONLY: &str = "PUBLISH_VALUES_ONLY";
    pub const DONT_RETAIN_VALUE: &str = "DONT_RETAIN_VALUE";
    pub const PERSISTENT: &str = "PERSISTENT";
    pub const REMOVAL: &str = "REMOVAL";
    pub const WHEN_THIS_SESSION_CLOSES: &str = "when this session closes";
    pub const EVENT_VALUE_TYPE: &str = "TIME_SERIES_EVENT_VALUE_TYPE";
    pub const RETAINED_RANGE: &str = "TIME_SERIES_RETAINED_RANGE";
    pub const SUBSCRIPTION_RANGE: &str = "TIME_SERIES_SUBSCRIPTION_RANGE";

    pub fn of(data_type: DataType) -> Self {
        Self { topic_type: TopicType::Value(data_type), properties: BTreeMap::new() }
    }

    pub fn time_series(data_type: DataType) -> Self {
        Self { topic_type: TopicType::TimeSeries, properties: BTreeMap::new() }
            .with(Self::EVENT_VALUE_TYPE, data_type.name())
    }

    pub fn with(mut self, property: &str, value: &str) -> Self {
        self.properties.insert(property.to_owned(), value.to_owned());
        self
    }

    pub fn data_type(&self) -> Option<DataType> {
        match self.topic_type {
            TopicType::Value(data_type) => Some(data_type),
            TopicType::TimeSeries => DataType::from_name(self.properties.get(Self::EVENT_VALUE_TYPE)?),
            TopicType::Other(_) => None,
        }
    }

    pub fn is_set(&self, property: &str) -> bool {
        self.properties.get(property).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }
}

impl Field<'_> for Spec {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok(Self { topic_type: reader.read()?, properties: reader.read()? })
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&self.topic_type).put(&self.properties);
    }
}

/// Why a session is no longer subscribed to a topic.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Requested = 0,
    Control = 1,
    Removed = 2,
    Unauthorised = 3,
    Unknown = 4,
    BackPressure = 5,
    BranchMapping = 6,
}

impl Field<'_> for Reason {
    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        use Reason::*;
        let code: u8 = reader.read()?;
        let known = [Requested, Control, Removed, Unauthorised, BackPressure, BranchMapping];
        Ok(known.into_iter().find(|&reason| reason as u8 == code).unwrap_or(Unknown))
    }

    fn write(&self, writer: &mut Writer) {
        writer.put(&(*self as u8));
    }
}
