//! The servers that one test owns, and the gateway process that it runs against them.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use gateway_dev::kafka::{Kafka, Reader, Record};
use gateway_dev::registry::Registry;
use gateway_dev::{diffusion, registry};
use gateway_diffusion::{DataType, Scalar};
use gateway_runtime::codec::{Limits, json};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

pub const PASSWORD: &str = "diffusion-s3cret";
const PATIENCE: Duration = Duration::from_secs(30);

/// A child process inherits the mock broker's sockets, and would keep them open when the broker
/// goes down. So only the test that owns a broker starts a process while that broker lives.
fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Polls until `found` gives something.
pub async fn until<T>(mut found: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        if let Some(found) = found() {
            return Some(found);
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    None
}

pub struct World {
    /// Made on first use, so that the gateway does not inherit its connection.
    reader: Option<Reader>,
    pub kafka: Kafka,
    pub registry: Registry,
    pub diffusion: diffusion::Server,
    _turn: MutexGuard<'static, ()>,
}

impl World {
    pub async fn new() -> Self {
        Self::with_registry(registry::Options::default()).await
    }

    pub async fn with_registry(options: registry::Options) -> Self {
        let login = Some(("gateway".into(), PASSWORD.into()));
        let registry = Registry::start(options).await.unwrap();
        let diffusion =
            diffusion::Server::start(diffusion::Options { login, ..Default::default() }).await.unwrap();
        Self { _turn: take_turn(), reader: None, kafka: Kafka::start().unwrap(), registry, diffusion }
    }

    /// A launch with these servers' settings.
    pub fn launch(&self, services: &[&str]) -> Launch {
        Launch { has_turn: true, ..Launch::new(services) }
            .env("DIFFUSION_URL", self.diffusion.url())
            .env("DIFFUSION_PASSWORD", PASSWORD)
            .env("KAFKA", self.kafka.address())
            .env("REGISTRY", self.registry.url())
    }

    pub async fn run(&self, services: &[&str]) -> Gateway {
        self.launch(services).subscribed().await
    }

    pub async fn set(&self, path: &str, data_type: DataType, value: Vec<u8>) {
        self.diffusion.set(path, data_type, &value).await.unwrap();
    }

    pub async fn set_json(&self, path: &str, text: &str) {
        let (mut cbor, mut scratch) = (Vec::new(), json::Scratch::new(Limits::default()));
        json::transcode::<json::Text, json::Cbor>(text.as_bytes(), &mut cbor, &mut scratch).unwrap();
        self.set(path, DataType::Json, cbor).await;
    }

    pub async fn set_string(&self, path: &str, text: &str) {
        self.set(path, DataType::String, Scalar::String(text.into()).encode()).await;
    }

    pub async fn set_long(&self, path: &str, number: i64) {
        self.set(path, DataType::Int64, Scalar::Int64(number).encode()).await;
    }

    pub async fn set_double(&self, path: &str, number: f64) {
        self.set(path, DataType::Double, Scalar::Double(number).encode()).await;
    }

    pub fn broker_down(&self) {
        self.kafka.control(|cluster| cluster.broker_down(Kafka::BROKER)).unwrap();
    }

    pub fn broker_up(&self) {
        self.kafka.control(|cluster| cluster.broker_up(Kafka::BROKER)).unwrap();
    }

    pub fn new_records(&mut self) -> Vec<Record> {
        let reader = self.reader.get_or_insert_with(|| self.kafka.reader().unwrap());
        tokio::task::block_in_place(|| reader.read_new()).unwrap()
    }

    /// The next records, by topic and key, once `is_enough` says so.
    pub async fn records_until(&mut self, is_enough: impl Fn(&[Record]) -> bool) -> Vec<Record> {
        let mut records = Vec::new();
        let enough = until(|| {
            records.extend(self.new_records());
            is_enough(&records).then_some(())
        });
        assert!(enough.await.is_some(), "only {} records arrived", records.len());
        records.sort_by(|a, b| (&a.topic, &a.key).cmp(&(&b.topic, &b.key)));
        records
    }

    pub async fn records(&mut self, count: usize) -> Vec<Record> {
        let records = self.records_until(|records| records.len() >= count).await;
        assert_eq!(records.len(), count);
        records
    }
}

/// Each record's topic, key and value, as text.
pub fn texts(records: &[Record]) -> Vec<String> {
    let text = |bytes: &Option<Vec<u8>>| {
        bytes.as_ref().map_or("null".into(), |bytes| bytes.escape_ascii().to_string())
    };
    let line = |record: &Record| format!("{} {} {}", record.topic, text(&record.key), text(&record.value));
    records.iter().map(|record| line(record).replace("\\\"", "\"")).collect()
}

pub fn longs(records: &[Record]) -> Vec<i64> {
    records
        .iter()
        .map(|record| i64::from_be_bytes(record.value.clone().unwrap().try_into().unwrap()))
        .collect()
}

/// A process to be, in an empty folder and an empty environment.
pub struct Launch {
    command: Command,
    services: usize,
    has_turn: bool,
    folder: TempDir,
}

impl Launch {
    pub fn new(services: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("work")).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_end-to-end-gateway"));
        command
            .env_clear()
            .current_dir(folder.path().join("work"))
            .args(services.iter().flat_map(|service| ["--service", service]))
            .stdin(Stdio::piped())
            .stdout(File::create(folder.path().join("stdout")).unwrap())
            .stderr(File::create(folder.path().join("stderr")).unwrap());
        Self { command, services: services.len(), has_turn: false, folder }
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn args(mut self, arguments: &[&str]) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn file(self, name: &str, contents: &str) -> Self {
        fs::write(self.folder.path().join("work").join(name), contents).unwrap();
        self
    }

    pub fn spawn(mut self) -> Gateway {
        let _turn = (!self.has_turn).then(take_turn);
        Gateway { child: self.command.spawn().unwrap(), command: self.command, folder: self.folder }
    }

    /// Returns once every service has subscribed.
    pub async fn subscribed(self) -> Gateway {
        let services = self.services;
        let gateway = self.spawn();
        gateway.logs_times("subscribed to Diffusion", services).await;
        gateway
    }
}

/// It is killed when dropped, and shows its log if the test has failed.
pub struct Gateway {
    child: Child,
    command: Command,
    folder: TempDir,
}

impl Gateway {
    pub fn work_folder(&self) -> PathBuf {
        self.folder.path().join("work")
    }

    /// Runs another command of the binary in the same folder, and gives its exit code and its log.
    pub fn command(&self, arguments: &[&str]) -> (i32, String) {
        let mut command = Command::new(self.command.get_program());
        command.env_clear().envs(self.command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let done = command.current_dir(self.work_folder()).args(arguments).output().unwrap();
        (
            done.status.code().unwrap(),
            String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned(),
        )
    }

    /// For later commands and restarts.
    pub fn set_env(&mut self, name: &str, value: &str) {
        self.command.env(name, value);
    }

    pub fn restart_with(&mut self, more_arguments: &[&str]) {
        self.command.args(more_arguments);
        self.restart();
    }

    /// Kills it, unless it has ended, and starts it again with an empty log.
    pub fn restart(&mut self) {
        let _ = self.child.kill();
        self.child.wait().unwrap();
        self.child =
            self.command.stderr(File::create(self.folder.path().join("stderr")).unwrap()).spawn().unwrap();
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("stderr")).unwrap()
    }

    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.path().join("stdout")).unwrap()).into_owned()
    }

    pub async fn logs(&self, text: &str) {
        self.logs_times(text, 1).await;
    }

    pub async fn logs_times(&self, text: &str, times: usize) {
        let logged = until(|| (self.log().matches(text).count() >= times).then_some(()));
        assert!(logged.await.is_some(), "the log lacks {text:?}");
    }

    pub async fn prints(&self, text: &str) {
        assert!(until(|| self.output().contains(text).then_some(())).await.is_some(), "{}", self.output());
    }

    /// Waits for exactly `count` letters.
    pub async fn dead_letters(&self, service: &str, count: usize) -> Vec<Value> {
        let path = self.work_folder().join(format!("gateway-data/dead-letters/{service}.jsonl"));
        let text =
            until(|| fs::read_to_string(&path).ok().filter(|text| text.matches('\n').count() >= count));
        let text = text.await.expect("too few dead letters");
        assert_eq!(text.lines().count(), count, "{text}");
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn write(&mut self, input: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(input).unwrap();
    }

    /// Ends its input, and returns its exit code.
    pub async fn finish(&mut self) -> i32 {
        self.child.stdin = None;
        self.exit_code().await
    }

    pub fn signal(&self) {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
    }

    pub async fn terminate(&mut self) -> i32 {
        self.signal();
        self.exit_code().await
    }

    pub async fn exit_code(&mut self) -> i32 {
        let status = until(|| self.child.try_wait().unwrap()).await.expect("the gateway did not exit");
        status.code().unwrap_or_else(|| panic!("the gateway ended with {status}"))
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}
