//! What all that is kept under `GATEWAY_DATA_DIR` shares: safe names, and privacy.

use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// What a service's files in the data folder are named, whatever its own name holds.
pub fn file_stem(service: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    /// File systems allow 255 bytes.
    const LONGEST: usize = 200;
    let stem = utf8_percent_encode(service, ESCAPED).to_string();
    if stem.len() <= LONGEST {
        stem
    } else {
        format!("{}.{:08x}", &stem[..LONGEST], crc32fast::hash(service.as_bytes()))
    }
}

/// Only its owner may enter it, since what is kept may hold messages.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}
