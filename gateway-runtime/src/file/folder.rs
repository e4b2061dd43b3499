//! Watches a folder for files that are complete.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use glob::{MatchOptions, Pattern};

use super::progress::Identity;

/// How long a file must stay as it is. It covers writers that this process cannot see.
const SETTLING: Duration = Duration::from_secs(1);
/// What uploaders, browsers and editors call a file until it is complete.
const TEMPORARY_ENDINGS: [&str; 7] = [".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", "~"];

pub struct Folder {
    path: PathBuf,
    pattern: Option<Pattern>,
    seen: HashMap<OsString, Sighting>,
}

struct Sighting {
    file: Identity,
    since: Instant,
    is_done: bool,
}

#[derive(Default)]
pub struct News {
    /// Oldest first.
    pub ready: Vec<(OsString, Identity)>,
    pub gone: Vec<OsString>,
}

impl Folder {
    pub fn new(path: PathBuf, pattern: Option<Pattern>) -> Self {
        Self { path, pattern, seen: HashMap::new() }
    }

    pub fn look(&mut self) -> io::Result<News> {
        let (now, mut earlier) = (Instant::now(), std::mem::take(&mut self.seen));
        let mut settled = Vec::new();
        for entry in fs::read_dir(&self.path)? {
            let name = entry?.file_name();
            let metadata = self.wants(&name).then(|| self.path.join(&name).metadata().ok()).flatten();
            let Some(metadata) = metadata.filter(fs::Metadata::is_file) else { continue };
            let file = Identity::from(&metadata);
            let sighting = earlier.remove(&name).filter(|it| it.file == file).unwrap_or(Sighting {
                file,
                since: now,
                is_done: false,
            });
            if !sighting.is_done && now - sighting.since >= SETTLING {
                settled.push((metadata.modified()?, name.clone(), file));
            }
            self.seen.insert(name, sighting);
        }
        settled.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
        let open = if settled.is_empty() { HashSet::new() } else { open_for_writing() };
        let is_closed =
            |name: &OsStr| self.path.join(name).canonicalize().is_ok_and(|path| !open.contains(&path));
        let ready =
            settled.into_iter().filter(|(_, name, _)| is_closed(name)).map(|(_, name, file)| (name, file));
        Ok(News { ready: ready.collect(), gone: earlier.into_keys().collect() })
    }

    /// It is not offered again until it changes.
    pub fn mark_done(&mut self, name: &OsStr) {
        self.seen.entry(name.to_owned()).and_modify(|sighting| sighting.is_done = true);
    }

    fn wants(&self, name: &OsStr) -> bool {
        let name = name.to_string_lossy().to_lowercase();
        let any_case = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
        let is_temporary = |name: &str| TEMPORARY_ENDINGS.iter().any(|ending| name.ends_with(ending));
        let is_asked_for = self.pattern.as_ref().is_some_and(|pattern| is_temporary(pattern.as_str()));
        !name.starts_with('.')
            && !name.starts_with("~$")
            && (is_asked_for || !is_temporary(&name))
            && self.pattern.as_ref().is_none_or(|pattern| pattern.matches_with(&name, any_case))
    }
}

/// The files that any process in sight has open for writing. Only Linux shows them.
fn open_for_writing() -> HashSet<PathBuf> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let descriptors = entries(Path::new("/proc")).flat_map(|process| entries(&process.path().join("fd")));
    let is_writable =
        |link: &fs::DirEntry| link.metadata().is_ok_and(|it| it.permissions().mode() & 0o200 != 0);
    descriptors.filter(is_writable).filter_map(|link| fs::read_link(link.path()).ok()).collect()
}

/// Moves a file into `folder`, under a numbered name if its own is taken there.
pub fn move_into(file: &Path, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let name = Path::new(file.file_name().unwrap_or_default());
    let numbered = |number: u64| {
        let mut numbered = name.file_stem().unwrap_or_default().to_owned();
        numbered.push(format!("-{number}"));
        folder.join(Path::new(&numbered).with_added_extension(name.extension().unwrap_or_default()))
    };
    let mut places = std::iter::once(folder.join(name)).chain((2..).map(numbered));
    let place = places.find(|place| !place.exists()).unwrap_or_default();
    match fs::rename(file, &place) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            fs::copy(file, &place)?;
            fs::File::open(place)?.sync_all()?;
            fs::remove_file(file)
        }
        moved => moved,
    }
}
