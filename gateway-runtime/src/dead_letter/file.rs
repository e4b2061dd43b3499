//! One service's file of dead letters.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::data_folder::{create_private_folder, file_stem};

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

    /// Returns once `lines` are on the disk. A file that has `most_bytes` already takes no more.
    pub fn append(&self, lines: &[u8], most_bytes: u64) -> anyhow::Result<()> {
        let append = || {
            let file = self.open_locked()?;
            ensure!(
                file.metadata()?.len() < most_bytes,
                "it is full (GATEWAY_DEAD_LETTER_BYTES): replay it, or move it away"
            );
            Ok(if lines.is_empty() { Ok(()) } else { self.append_to(file, lines) }?)
        };
        append().with_context(|| self.failure())
    }

    /// Takes the letters so far for a replay, with any that a replay has left behind when it crashed.
    pub fn claim(&self) -> anyhow::Result<Claim> {
        let (path, _lock) = (self.path.with_extension("replaying"), open(&self.path.with_extension("lock"))?);
        ensure!(_lock.try_lock().is_ok(), "another replay of this service is running");
        let letters = self.open_locked()?;
        if path.exists() {
            self.append_to(open(&path)?, &letters)?;
            letters.set_len(0)?;
        } else {
            fs::rename(&self.path, &path)?;
        }
        Ok(Claim { path, _lock })
    }

    /// Other lanes and processes append too, and a replay may have taken the file while this waited.
    fn open_locked(&self) -> io::Result<File> {
        loop {
            let file = self.open()?;
            file.lock()?;
            let inode = file.metadata()?.ino();
            if self.path.metadata().is_ok_and(|named| named.ino() == inode) {
                return Ok(file);
            }
        }
    }

    fn append_to(&self, mut file: File, mut lines: impl Read) -> io::Result<()> {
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
            .and_then(|()| io::copy(&mut lines, &mut file))
            .and_then(|_| file.sync_data());
        if written.is_err() {
            // The retry writes all of it again; should this fail too, it starts on a new line.
            let _ = file.set_len(length);
        }
        written
    }

    fn open(&self) -> io::Result<File> {
        create_private_folder(&self.folder)?;
        open(&self.path)
    }

    fn failure(&self) -> String {
        format!("cannot write dead letters to {:?} (under GATEWAY_DATA_DIR)", self.path)
    }
}

fn open(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path)
}

/// The letters that one replay has to itself. Unless it is released, they stay for the next.
pub struct Claim {
    path: PathBuf,
    _lock: File,
}

impl Claim {
    pub fn open(&self) -> io::Result<File> {
        File::open(&self.path)
    }

    pub fn release(&self) -> io::Result<()> {
        fs::remove_file(&self.path)
    }
}

#[cfg(test)]
mod tests {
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
        file.append(b"[1]\n", 100).unwrap();
        file.append(b"[2]\n", 100).unwrap();
        assert_eq!(fs::read_to_string(file.path()).unwrap(), "{}\n{\"ver\n[1]\n[2]\n");
    }
}
