//! Reads one file, or each file that comes into a folder. A file is finished only once all its
//! messages are safe.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;
use gateway_codec::batch::Batch;
use gateway_manifest::Setting;
use glob::Pattern;
use tokio::runtime::Handle;
use tokio::sync::watch;

use super::folder::{self, Folder};
use super::progress::{Identity, Progress, Records};
use crate::spine::{Acknowledge, Inlet, Outage, Part, Phase, Service, Source, Task};
use crate::stream::{Feed, Halt};

const BETWEEN_LOOKS: Duration = Duration::from_millis(250);
const BETWEEN_RECORDS: Duration = Duration::from_secs(1);

pub struct FileSource {
    service: Arc<Service>,
    path: PathBuf,
    /// Present if `path` is watched.
    folder: Option<Folder>,
    move_to: Option<PathBuf>,
    records: Records,
}

impl FileSource {
    pub fn new(
        service: &Arc<Service>,
        settings: &gateway_manifest::FileSource,
        data_dir: &Path,
    ) -> anyhow::Result<Self> {
        let text = settings.path.text();
        let path = PathBuf::from(&text);
        let pattern = settings.pattern.as_ref().map(|pattern| Pattern::new(&pattern.text().to_lowercase()));
        let pattern = pattern.transpose().context("`pattern` is invalid")?;
        if (pattern.is_some() || text.ends_with('/')) && !path.exists() {
            fs::create_dir_all(&path).with_context(|| format!("cannot make the folder {path:?}"))?;
        }
        let found = path
            .metadata()
            .with_context(|| format!("cannot read {path:?} (a folder is made if its path ends in `/`)"))?;
        Ok(Self {
            service: service.clone(),
            folder: found.is_dir().then(|| Folder::new(path.clone(), pattern)),
            path,
            move_to: settings.move_to.as_ref().map(Setting::text).map(PathBuf::from),
            records: Records::create(data_dir, service.name())
                .context("cannot write under GATEWAY_DATA_DIR")?,
        })
    }

    /// False once the service is ending.
    fn pause(&self) -> bool {
        Handle::current().block_on(async {
            tokio::time::timeout(BETWEEN_LOOKS, self.service.reached(Phase::Draining)).await.is_err()
        })
    }

    fn read_once(&self, inlet: &mut Inlet) -> io::Result<()> {
        let name = self.path.file_name().unwrap_or_default();
        if !self.path.is_file() {
            // A pipe or a device cannot be read again.
            return halted(
                Feed::new(&self.service, inlet, &name.to_string_lossy(), File::open(&self.path)?, None)?
                    .run(),
            )
            .map(drop);
        }
        if self.read(&self.path, Identity::from(&self.path.metadata()?), inlet)? {
            // It is read again when the gateway is next run.
            self.records.forget(name);
        }
        Ok(())
    }

    fn watch(&self, mut folder: Folder, inlet: &mut Inlet) {
        let service = self.service.name();
        self.records
            .names()
            .iter()
            .filter(|name| !self.path.join(name).exists())
            .for_each(|name| self.records.forget(name));
        let outage = Outage::new(&self.service, Part::Source);
        loop {
            let mut trouble = None;
            let news = folder.look().unwrap_or_else(|error| {
                trouble = Some(format!("cannot list the folder {:?}: {error}", self.path));
                Default::default()
            });
            news.gone.iter().for_each(|name| self.records.forget(name));
            for (name, file) in news.ready.iter().take_while(|_| self.service.phase() == Phase::Running) {
                match self.read(&self.path.join(name), *file, inlet) {
                    Ok(true) => folder.mark_done(name),
                    Ok(false) => {}
                    Err(error) => {
                        trouble =
                            Some(format!("cannot finish the file {name:?}, and will try again: {error}"))
                    }
                }
            }
            match trouble {
                Some(cause) => {
                    tracing::error!(service, "{cause}");
                    outage.note(cause);
                }
                None => outage.end(),
            }
            if !self.pause() {
                return;
            }
        }
    }

    /// Whether the file is finished.
    fn read(&self, path: &Path, file: Identity, inlet: &mut Inlet) -> io::Result<bool> {
        let (name, input) = (path.file_name().unwrap_or_default(), File::open(path)?);
        if Identity::from(&input.metadata()?) != file {
            return Ok(false);
        }
        let earlier = self.records.read(name, file);
        if !earlier.finished {
            let (tracker, mut safe) = Tracker::new(self.records.clone(), name, file, earlier.messages);
            inlet.acknowledge_to(Arc::new(tracker));
            let topic = name.to_string_lossy();
            let mut feed = Feed::new(&self.service, inlet, &topic, input, Some(earlier.messages))?;
            let (outcome, count) = (feed.run(), feed.count);
            Handle::current().block_on(async {
                tokio::select! {
                    _ = safe.wait_for(|safe| *safe >= count) => {}
                    () = self.service.reached(Phase::Saving) => {}
                }
            });
            let (messages, is_whole) = (*safe.borrow(), outcome.is_ok());
            let progress = Progress { messages, finished: is_whole && messages >= count };
            self.records.write(name, file, progress)?;
            if !(halted(outcome)? && progress.finished) {
                return Ok(false);
            }
        }
        if let Some(folder) =
            self.move_to.as_ref().filter(|_| path.metadata().is_ok_and(|now| Identity::from(&now) == file))
        {
            folder::move_into(path, folder)?;
        }
        Ok(true)
    }
}

/// Whether the stream was read to its end.
fn halted(outcome: Result<(), Halt>) -> io::Result<bool> {
    match outcome {
        Err(Halt::Failed(error)) => Err(error),
        ended => Ok(ended.is_ok()),
    }
}

impl Source for FileSource {
    fn run(mut self: Box<Self>, mut inlets: Vec<Inlet>) -> Task {
        let read = move || match self.folder.take() {
            Some(folder) => {
                self.watch(folder, &mut inlets[0]);
                Ok(())
            }
            None => self.read_once(&mut inlets[0]).with_context(|| format!("cannot read {:?}", self.path)),
        };
        Box::pin(async { tokio::task::spawn_blocking(read).await? })
    }
}

/// Counts one file's safe messages, and now and then records that for a run after a crash.
struct Tracker {
    records: Records,
    name: Box<OsStr>,
    file: Identity,
    safe: watch::Sender<u64>,
    last_recorded: Mutex<Instant>,
}

impl Tracker {
    fn new(records: Records, name: &OsStr, file: Identity, earlier: u64) -> (Self, watch::Receiver<u64>) {
        let (safe, watcher) = watch::channel(earlier);
        (Self { records, name: name.into(), file, safe, last_recorded: Mutex::new(Instant::now()) }, watcher)
    }
}

impl Acknowledge for Tracker {
    fn acknowledge(&self, _: &Batch, count: usize) {
        let messages = *self.safe.borrow() + count as u64;
        let mut last_recorded = self.last_recorded.lock().unwrap_or_else(PoisonError::into_inner);
        if last_recorded.elapsed() >= BETWEEN_RECORDS {
            *last_recorded = Instant::now();
            // The source reports a failure when it writes the file's last record.
            let _ = self.records.write(&self.name, self.file, Progress { messages, finished: false });
        }
        self.safe.send_replace(messages);
    }
}
