//! The types that a message's value or key can have.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Dead letters store these by name, so a name never changes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum ValueType {
    #[default]
    Bytes,
    String,
    Short,
    Integer,
    Long,
    Float,
    Double,
    Uuid,
    Json,
    Xml,
    Avro,
}

impl ValueType {
    pub const ALL: [Self; 11] = [
        Self::Bytes,
        Self::String,
        Self::Short,
        Self::Integer,
        Self::Long,
        Self::Float,
        Self::Double,
        Self::Uuid,
        Self::Json,
        Self::Xml,
        Self::Avro,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bytes => "BYTES",
            Self::String => "STRING",
            Self::Short => "SHORT",
            Self::Integer => "INTEGER",
            Self::Long => "LONG",
            Self::Float => "FLOAT",
            Self::Double => "DOUBLE",
            Self::Uuid => "UUID",
            Self::Json => "JSON",
            Self::Xml => "XML",
            Self::Avro => "AVRO",
        }
    }

    /// Also reads the Java adapters' and Diffusion's spellings, in any case, with or without `_`.
    pub fn from_name(name: &str) -> Option<Self> {
        match name.replace('_', "").to_ascii_uppercase().as_str() {
            "BINARY" | "BYTEARRAY" | "BYTEBUFFER" => Some(Self::Bytes),
            "INT" => Some(Self::Integer),
            "INT64" => Some(Self::Long),
            name => Self::ALL.into_iter().find(|known| known.name() == name),
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Short | Self::Integer | Self::Long | Self::Float | Self::Double)
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
