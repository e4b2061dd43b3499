//! How far each source file has been dealt with: one small record for each, under its own name.
//!
//! This is a stored format. Losing a record only repeats messages, so none is synced.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::data_folder::{create_private_folder, file_stem};

const VERSION: u32 = 1;
/// No source file that is hidden is read, so none has this name.
const BEING_WRITTEN: &str = ".new";

/// Tells a file from a later one of the same name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    size: u64,
    modified_seconds: i64,
    modified_nanos: i64,
    inode: u64,
}

impl From<&Metadata> for Identity {
    fn from(file: &Metadata) -> Self {
        Self {
            size: file.len(),
            modified_seconds: file.mtime(),
            modified_nanos: file.mtime_nsec(),
            inode: file.ino(),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The messages, from the file's start, that are safe.
    pub messages: u64,
    pub finished: bool,
}

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    file: Identity,
    #[serde(flatten)]
    progress: Progress,
}

#[derive(Debug, Clone)]
pub struct Records(PathBuf);

impl Records {
    pub fn create(data_dir: &Path, service: &str) -> io::Result<Self> {
        let folder = data_dir.join("files").join(file_stem(service));
        create_private_folder(&folder).map(|()| Self(folder))
    }

    pub fn read(&self, name: &OsStr, file: Identity) -> Progress {
        let record =
            fs::read(self.0.join(name)).ok().and_then(|json| serde_json::from_slice::<Record>(&json).ok());
        record
            .filter(|record| record.version <= VERSION && record.file == file)
            .map(|record| record.progress)
            .unwrap_or_default()
    }

    pub fn write(&self, name: &OsStr, file: Identity, progress: Progress) -> io::Result<()> {
        let staged = self.0.join(BEING_WRITTEN);
        fs::write(&staged, serde_json::to_vec(&Record { version: VERSION, file, progress })?)?;
        fs::rename(staged, self.0.join(name))
    }

    pub fn forget(&self, name: &OsStr) {
        // A record that stays matches no other file.
        let _ = fs::remove_file(self.0.join(name));
    }

    pub fn names(&self) -> Vec<OsString> {
        fs::read_dir(&self.0).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_of_version_1_is_read() {
        let data = tempfile::tempdir().unwrap();
        let records = Records::create(data.path(), "s").unwrap();
        let stored = include_str!("../../fixtures/file-progress-1.json");
        fs::write(data.path().join("files/s/a.csv"), stored).unwrap();
        let file = Identity { size: 9, modified_seconds: 8, modified_nanos: 7, inode: 6 };
        assert_eq!(records.read("a.csv".as_ref(), file), Progress { messages: 5, finished: true });
        assert_eq!(records.read("a.csv".as_ref(), Identity { size: 10, ..file }), Progress::default());
    }
}
