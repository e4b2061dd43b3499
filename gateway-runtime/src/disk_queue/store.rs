//! The queue's file: an SQLite database of numbered chunks. Each call blocks, and is one transaction.

use std::fs::{self, File, OpenOptions};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use gateway_codec::batch::Batch;
use rusqlite::{Connection, ErrorCode, OptionalExtension};

use super::chunk;
use crate::data_folder::{create_private_folder, file_stem};

/// Of the table and of its chunks.
const VERSION: u32 = 1;
/// A journal that stays can be written on a full disk, which deleting needs.
const SETTINGS: &str = "PRAGMA page_size = 32768; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = PERSIST;
    PRAGMA journal_size_limit = 1048576; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY";
const TABLE: &str =
    "CREATE TABLE chunks (id INTEGER PRIMARY KEY, messages INTEGER NOT NULL, data BLOB NOT NULL)";

pub struct Store {
    database: Connection,
    path: PathBuf,
    /// Locked by the one process that has the queue, and not empty until that has saved everything.
    claim: File,
    /// Of all chunks.
    pub bytes: u64,
}

pub struct Contents {
    pub ids: std::ops::Range<i64>,
    pub messages: u64,
    /// Why updates may be missing.
    pub gap: Option<String>,
}

pub struct Loaded {
    pub id: i64,
    pub messages: usize,
    /// `None` if it is damaged.
    pub batch: Option<Batch>,
}

impl Store {
    pub fn open(data_dir: &Path, service: &str) -> anyhow::Result<(Self, Contents)> {
        let path = data_dir.join("queues").join(file_stem(service) + ".sqlite");
        Self::open_at(&path).with_context(|| format!("cannot open the disk queue {path:?}"))
    }

    fn open_at(path: &Path) -> anyhow::Result<(Self, Contents)> {
        create_private_folder(&path.with_file_name(""))?;
        let claim = private_file(&path.with_extension("lock"))?;
        ensure!(
            claim.try_lock().is_ok(),
            "another process has it: each replica needs its own GATEWAY_DATA_DIR"
        );
        let crashed = "the last run did not end in order, so the updates of its last moment may be lost";
        let mut gap = (claim.metadata()?.len() > 0).then(|| crashed.to_owned());
        let (database, (first, end, messages, bytes)) = match connect(path) {
            Err(error) if error.downcast_ref().is_some_and(is_damage) => {
                let aside = path.with_extension(format!("{}.damaged", jiff::Timestamp::now().as_second()));
                fs::rename(path, &aside)?;
                gap = Some(format!("the disk queue was damaged ({error}), and is now {aside:?}"));
                connect(path)?
            }
            outcome => outcome?,
        };
        claim.set_len(1).and_then(|()| claim.sync_all())?;
        let store = Self { database, path: path.to_owned(), claim, bytes: bytes as u64 };
        Ok((store, Contents { ids: first..end, messages: messages as u64, gap }))
    }

    /// Replaces any chunk that has one of these ids.
    pub fn save<'a>(&mut self, chunks: impl IntoIterator<Item = (i64, &'a Batch)>) -> anyhow::Result<()> {
        let save = || {
            let (transaction, mut bytes) = (self.database.transaction()?, 0);
            let mut insert = transaction.prepare("INSERT OR REPLACE INTO chunks VALUES (?, ?, ?)")?;
            for (id, batch) in chunks {
                let data = chunk::encode(batch);
                bytes += data.len() as u64;
                insert.execute((id, batch.len() as i64, data))?;
            }
            drop(insert);
            transaction.commit().map(|()| bytes)
        };
        self.bytes += save().with_context(|| self.failure("write"))?;
        Ok(())
    }

    /// The first chunk from `id` on.
    pub fn load(&self, id: i64) -> anyhow::Result<Option<Loaded>> {
        let read = |row: &rusqlite::Row<'_>| {
            let batch = row.get_ref(2)?.as_blob().ok().and_then(chunk::decode);
            Ok(Loaded { id: row.get(0)?, messages: row.get::<_, u32>(1)? as usize, batch })
        };
        match self.database.query_row("SELECT * FROM chunks WHERE id >= ? ORDER BY id LIMIT 1", [id], read) {
            Err(error) if is_damage(&error) => Ok(Some(Loaded { id, messages: 0, batch: None })),
            outcome => outcome.optional().with_context(|| self.failure("read")),
        }
    }

    pub fn forget_below(&mut self, id: i64) -> anyhow::Result<()> {
        let forget = || {
            let size = "SELECT coalesce(sum(length(data)), 0) FROM chunks WHERE id < ?";
            let bytes: i64 = self.database.query_row(size, [id], |row| row.get(0))?;
            self.database.execute("DELETE FROM chunks WHERE id < ?", [id]).map(|_| bytes as u64)
        };
        self.bytes = self.bytes.saturating_sub(forget().with_context(|| self.failure("write"))?);
        if self.bytes == 0 {
            // Only space is at stake. The statement frees one page for each row that is asked of it.
            let _ = self.database.pragma_query(None, "incremental_vacuum", |_| Ok(()));
        }
        Ok(())
    }

    /// Nothing is left in memory.
    pub fn close(&self) {
        // Otherwise the next run reports a gap that there was not.
        let _ = self.claim.set_len(0);
    }

    fn failure(&self, action: &str) -> String {
        format!("cannot {action} the disk queue {:?}", self.path)
    }
}

fn private_file(path: &Path) -> std::io::Result<File> {
    OpenOptions::new().write(true).create(true).truncate(false).mode(0o600).open(path)
}

/// Also gives the first id, the next one, and the messages and bytes between.
fn connect(path: &Path) -> anyhow::Result<(Connection, (i64, i64, i64, i64))> {
    private_file(path)?;
    // A relative path could be taken for a `file:` URI.
    let database = Connection::open(std::path::absolute(path)?)?;
    let version: u32 = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(version <= VERSION, "it is of version {version}, which needs a later release");
    database.execute_batch(SETTINGS)?;
    if version == 0 {
        database.execute_batch(&format!("BEGIN; {TABLE}; PRAGMA user_version = {VERSION}; COMMIT"))?;
        File::open(path.with_file_name(""))?.sync_all()?;
    }
    let totals = "SELECT coalesce(min(id), 0), coalesce(max(id) + 1, 0), coalesce(sum(messages), 0),
        coalesce(sum(length(data)), 0) FROM chunks";
    let totals = database.query_row(totals, [], |row| row.try_into())?;
    Ok((database, totals))
}

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}
