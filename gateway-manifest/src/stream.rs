//! The settings of files, and of standard input and output.

use gateway_codec::csv;
use gateway_codec::template::Template;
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
