//! Appends to a sink's file: all of it durably, or none of it.

use std::fs::{self, File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use gateway_codec::avro::container::{Block, Header, MAGIC, Marker};

/// Values for one file, as they follow each other in it.
#[derive(Debug, Default)]
pub struct Addition {
    pub bytes: Vec<u8>,
    pub count: usize,
}

#[derive(Debug, Clone)]
pub enum Format {
    Raw,
    /// With what a new file starts with, such as a CSV header.
    Lines(String),
    /// An Avro container file with this schema.
    Avro(String),
}

/// What has been learnt of a file, which holds while it has the same length.
#[derive(Debug)]
pub struct Known {
    length: u64,
    header: Header,
}

pub fn append(
    path: &Path,
    format: &Format,
    addition: &Addition,
    known: &mut Option<Known>,
) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let new_folders: Vec<&Path> =
        folder.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.exists()).collect();
    fs::create_dir_all(folder)?;
    let mut file = OpenOptions::new().read(true).append(true).create(true).open(path)?;
    if !file.metadata()?.is_file() {
        return file.write_all(&addition.bytes);
    }
    // Other services and processes may append too.
    file.lock()?;
    let mut length = file.metadata()?.len();
    let mut framed = Vec::new();
    let values: &[u8] = match format {
        Format::Raw => &addition.bytes,
        Format::Lines(start) => {
            let mut last = [b'\n'];
            match length.checked_sub(1) {
                None => framed.extend_from_slice(start.as_bytes()),
                Some(at) => file.read_exact_at(&mut last, at)?,
            }
            // A crash may have left half a line.
            framed.extend((last != [b'\n']).then_some(b'\n'));
            &addition.bytes
        }
        Format::Avro(schema) => {
            let header;
            Known { length, header } = known
                .take()
                .filter(|known| known.length == length)
                .map_or_else(|| resume_avro(&file, schema), Ok)?;
            if length == 0 {
                header.write(&mut framed);
            }
            header.write_block(addition.count, &addition.bytes, &mut framed);
            *known = Some(Known { length: length + framed.len() as u64, header });
            &[]
        }
    };
    let written =
        file.write_all(&framed).and_then(|()| file.write_all(values)).and_then(|()| file.sync_data());
    if written.is_err() {
        // The retry writes all of it again.
        let _ = file.set_len(length);
    }
    written?;
    if length == 0 {
        // A new file's name must survive a crash too.
        let parents = new_folders.iter().map(|folder| folder.join(".."));
        parents.chain([folder.to_owned()]).try_for_each(|folder| File::open(folder)?.sync_all())?;
    }
    Ok(())
}

/// Reads a container's header, and cuts off a last block that a crash has left unfinished.
fn resume_avro(file: &File, schema: &str) -> io::Result<Known> {
    const LONGEST_BLOCK_START: u64 = 20;
    let length = file.metadata()?.len();
    let read = |at: u64, most: u64| {
        let mut bytes = vec![0; most.min(length - at) as usize];
        file.read_exact_at(&mut bytes, at).map(|()| bytes)
    };
    let ours = Header::new(schema, random_marker());
    let top = read(0, 4 * schema.len() as u64 + (64 << 10))?;
    let Some((header, header_length)) = Header::read(&top) else {
        let mut own_start = Vec::new();
        ours.write(&mut own_start);
        let is_torn = top.len() < own_start.len() && top.iter().zip(MAGIC).all(|(a, b)| a == b);
        return if is_torn {
            file.set_len(0).map(|()| Known { length: 0, header: ours })
        } else {
            Err(not_ours())
        };
    };
    if header.is_compressed()
        || !header.schema().zip(ours.schema()).is_some_and(|(theirs, ours)| theirs.encodes_like(&ours))
    {
        return Err(not_ours());
    }
    let mut end = header_length as u64;
    while let Some(block) =
        Block::read(&read(end, LONGEST_BLOCK_START)?).filter(|block| end + block.length() as u64 <= length)
    {
        if read(end + block.end as u64, size_of::<Marker>() as u64)? != header.marker {
            return Err(not_ours());
        }
        end += block.length() as u64;
    }
    if end < length {
        // A whole block further on shows that this one is damaged, rather than unfinished.
        if read(length.saturating_sub(size_of::<Marker>() as u64), size_of::<Marker>() as u64)?
            == header.marker
        {
            return Err(not_ours());
        }
        file.set_len(end)?;
    }
    Ok(Known { length: end, header })
}

fn not_ours() -> io::Error {
    io::Error::other("it is not an intact, uncompressed Avro file of this schema: move it away")
}

fn random_marker() -> Marker {
    let [high, low] = [0, 1].map(|half: u8| u128::from(RandomState::new().hash_one(half)));
    (high << 64 | low).to_le_bytes()
}
