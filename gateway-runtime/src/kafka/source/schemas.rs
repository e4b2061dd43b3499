//! Fetches the schemas that records name, before the chain needs them.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::Context;
use gateway_codec::message::Message;
use gateway_codec::registry::unframe;
use gateway_codec::{Error, ValueType};
use gateway_manifest::KafkaSource;
use tokio::task::JoinSet;

use crate::kafka::registry::{Registry, Stored};
use crate::spine::{Outage, Part, Phase, Service};

/// A healthy registry answers within this, which saves pausing the partition and fetching it again.
const PROMPT: Duration = Duration::from_millis(200);
/// After this the registry is asked again about an id that was of no use.
const REFUSAL_LIFE: Duration = Duration::from_secs(10);
/// Records that are not Avro at all can name any number of ids.
const MOST_REFUSALS: usize = 4096;

pub enum Readiness {
    Ready,
    /// The registry has yet to answer.
    Pending,
    Refused(Error),
}

pub struct Schemas {
    service: Arc<Service>,
    registry: Arc<Registry>,
    known: HashSet<u32>,
    /// The last known ids of a key and a value, which spare most records the hashing.
    recent: [Option<u32>; 2],
    refused: HashMap<u32, (Instant, Error)>,
    asked: HashSet<u32>,
    requests: JoinSet<()>,
    answer: mpsc::Sender<(u32, Stored)>,
    answers: mpsc::Receiver<(u32, Stored)>,
}

impl Schemas {
    /// `None` if the source reads no Avro.
    pub fn new(service: &Arc<Service>, settings: &KafkaSource) -> anyhow::Result<Option<Self>> {
        if ![settings.key_type, settings.value_type].contains(&ValueType::Avro) {
            return Ok(None);
        }
        let registry = settings.connection.registry.as_ref().context("AVRO needs `schema.registry.url`")?;
        let (answer, answers) = mpsc::channel();
        Ok(Some(Self {
            service: service.clone(),
            registry: Arc::new(Registry::new(registry)?),
            known: HashSet::new(),
            recent: [None; 2],
            refused: HashMap::new(),
            asked: HashSet::new(),
            requests: JoinSet::new(),
            answer,
            answers,
        }))
    }

    /// Asks for what `message` needs. One without a prefix is ready: the chain says what is wrong with it.
    #[inline]
    pub fn prepare(&mut self, message: &Message<'_>) -> Readiness {
        let parts = [(message.key_type, message.key), (message.value_type, message.value)];
        for (part, (part_type, bytes)) in parts.into_iter().enumerate() {
            if part_type == ValueType::Avro
                && let Some(Ok((id, _))) = bytes.map(unframe)
                && self.recent[part] != Some(id)
            {
                match self.readiness(id) {
                    Readiness::Ready => self.recent[part] = Some(id),
                    other => return other,
                }
            }
        }
        Readiness::Ready
    }

    /// Blocks until the schemas of `message` are there. False if the service begins to end first.
    pub fn wait_for(&mut self, message: &Message<'_>) -> Result<bool, Error> {
        while self.service.phase() == Phase::Running {
            match self.prepare(message) {
                Readiness::Ready => return Ok(true),
                Readiness::Refused(error) => return Err(error),
                Readiness::Pending => {
                    self.answers.recv_timeout(PROMPT).into_iter().for_each(|it| self.learn(it))
                }
            }
        }
        Ok(false)
    }

    /// Takes in the registry's answers. True if there were any.
    pub fn collect(&mut self) -> bool {
        let waiting = self.asked.len();
        while let Ok(answer) = self.answers.try_recv() {
            self.learn(answer);
        }
        self.asked.len() < waiting
    }

    fn readiness(&mut self, id: u32) -> Readiness {
        if self.known.contains(&id) {
            return Readiness::Ready;
        }
        if let Some((when, error)) = self.refused.get(&id)
            && when.elapsed() < REFUSAL_LIFE
        {
            return Readiness::Refused(error.clone());
        }
        if self.asked.insert(id) {
            self.ask(id);
            // While an earlier request is open, the registry is not healthy.
            if self.asked.len() == 1
                && let Ok(answer) = self.answers.recv_timeout(PROMPT)
            {
                self.learn(answer);
                return self.readiness(id);
            }
        }
        Readiness::Pending
    }

    fn ask(&mut self, id: u32) {
        let (service, registry, answer) = (self.service.clone(), self.registry.clone(), self.answer.clone());
        while self.requests.try_join_next().is_some() {}
        self.requests.spawn(async move {
            let mut outage = Outage::new(&service, Part::Source);
            loop {
                match registry.schema(id).await {
                    Ok(stored) => return drop(answer.send((id, stored))),
                    Err(error) => outage.retry(error).await,
                }
            }
        });
    }

    fn learn(&mut self, (id, stored): (u32, Stored)) {
        self.asked.remove(&id);
        match stored {
            Ok(schema) => {
                self.service.writer_schemas.insert(id, Ok(schema));
                self.known.insert(id);
            }
            Err(reason) => {
                if self.refused.len() >= MOST_REFUSALS {
                    self.refused.clear();
                }
                let error = Error::new(format!("the schema with id {id} cannot be used: {reason}"));
                self.refused.insert(id, (Instant::now(), error));
            }
        }
    }
}
