//! One service's file of dead letters.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::settings::file_stem;

/// It is opened for each write, so that it can be moved away while the service runs.
#[derive(Debug, Clone)]
pub struct DeadLetterFile {
    folder: PathBuf,
    path: PathBuf,
}

impl DeadLetterFile {
    /// Makes the file if need be, which shows that it can be written.
    pub fn create(data_dir: &Path, service: &str) -> anyhow::Result<Self> {
        let folder = data_dir.join("dead-letters");
        let file = Self { path: folder.join(file_stem(service) + ".jsonl"), folder };
        file.open().with_context(|| file.failure())?;
        Ok(file)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns once `lines` are on the disk.
    pub fn append(&self, lines: &[u8]) -> anyhow::Result<()> {
        self.try_append(lines).with_context(|| self.failure())
    }

    fn try_append(&self, lines: &[u8]) -> io::Result<()> {
        let mut file = self.open()?;
        // Other lanes and processes append too.
        file.lock()?;
        let length = file.metadata()?.len();
        let mut last = [b'\n'];
        if length == 0 {
            // A new file's name must survive a crash too.
            for folder in self.folder.ancestors().take(2) {
                File::open(folder)?.sync_all()?;
            }
        } else {
            file.read_exact_at(&mut last, length - 1)?;
        }
        let after_torn_line: &[u8] = if last == [b'\n'] { b"" } else { b"\n" };
        let written = file
            .write_all(after_torn_line)
            .and_then(|()| file.write_all(lines))
            .and_then(|()| file.sync_data());
        if written.is_err() {
            // The retry writes all of it again; should this fail too, it starts on a new line.
            let _ = file.set_len(length);
        }
        written
    }

    fn open(&self) -> io::Result<File> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(&self.path)
    }

    fn failure(&self) -> String {
        format!("cannot write dead letters to {:?} (under GATEWAY_DATA_DIR)", self.path)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_name_stays_one_private_file_in_the_folder() {
        let data = tempfile::tempdir().unwrap();
        let long = "é".repeat(200);
        for name in ["../../x", "a/b", "a%2Fb", ".", "", &long, &format!("{long}2")] {
            let file = DeadLetterFile::create(data.path(), name).unwrap();
            assert_eq!(fs::metadata(file.path()).unwrap().permissions().mode() & 0o777, 0o600);
        }
        let folder = data.path().join("dead-letters");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 7);
        assert_eq!(fs::metadata(&folder).unwrap().permissions().mode() & 0o777, 0o700);
    }

    #[test]
    fn a_torn_line_does_not_spoil_the_next() {
        let data = tempfile::tempdir().unwrap();
        let file = DeadLetterFile::create(data.path(), "s").unwrap();
        fs::write(file.path(), "{}\n{\"ver").unwrap();
        file.append(b"[1]\n").unwrap();
        file.append(b"[2]\n").unwrap();
        assert_eq!(fs::read_to_string(file.path()).unwrap(), "{}\n{\"ver\n[1]\n[2]\n");
    }
}
