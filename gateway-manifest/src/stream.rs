//! The settings of files, and of standard input and output.

use gateway_codec::template::Template;
use gateway_codec::{ValueType, csv};
use serde::{Deserialize, Serialize};

use crate::Setting;

/// Where one message of a stream ends and the next begins.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Framing {
    /// The whole file or input is one message.
    Whole,
    /// The same, where it is CSV or XML, and so text even if its type is BYTES.
    Document,
    Lines,
    /// JSON text: one value a line, or values that span lines.
    JsonValues,
    /// An Avro container file, or bare values one after another.
    AvroValues,
    /// The chain starts with `$CSV_to_JSON` and `$Split`, so each row can travel alone.
    CsvRows(csv::ReadOptions),
    /// A `<Messages>` document, whose values are pushed in Kafka's form for the chain's input type.
    XmlMessages(XmlKey),
}

/// A `<Messages>` document's `keyDataType`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum XmlKey {
    /// A key is a STRING, and may be absent.
    Unset,
    /// `NONE`: a key is left out, with a warning.
    Ignored,
    Required(ValueType),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileSource {
    /// A file, or a folder to watch.
    pub path: Setting,
    /// A glob for the names of a watched folder's files.
    pub pattern: Option<Setting>,
    /// The folder that finished files are moved to.
    pub move_to: Option<Setting>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileSink {
    pub path: Template,
}
