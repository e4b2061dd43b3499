//! One topic on the target: what waits for it, and the requests that come next.

use std::collections::VecDeque;
use std::sync::Arc;

use gateway_codec::message::Headers;
use gateway_diffusion::protocol::{Constraint, Request, Response, StreamId, Target, delta};
use gateway_diffusion::{Calls, DataType, Selector, Spec, TopicType};
use gateway_manifest::{DiffusionSink, UpdateMode};

use super::super::notes;
use super::cargo::{Cargo, Ticket};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kind {
    pub data_type: DataType,
    pub is_series: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Job {
    /// Its place among all the sink's jobs.
    pub number: u64,
    /// `None` removes the topic.
    pub kind: Option<Kind>,
    /// An update without one sends the topic's last value again.
    pub ticket: Option<Ticket>,
}

/// What this connection has shown about the topic.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Presence {
    #[default]
    Unknown,
    Exists,
    Streamed {
        stream: StreamId,
        takes_deltas: bool,
    },
}

impl Presence {
    pub fn after(response: Response<'_>) -> Option<Self> {
        match response {
            Response::Stream { stream, flags, .. } => {
                Some(Self::Streamed { stream, takes_deltas: flags.retains_value })
            }
            Response::Added { .. } => Some(Self::Exists),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Topic {
    pub path: Arc<str>,
    pub jobs: VecDeque<Job>,
    pub presence: Presence,
    /// What `presence` is known for.
    pub kind: Option<Kind>,
    /// The kind of the last update that the server confirmed, unless the topic was removed since.
    pub published: Option<Kind>,
    /// That update's value, where deltas or a restoration need it.
    pub last_value: Vec<u8>,
    /// The source topics that map to it, and the latest of them.
    pub sources: usize,
    pub last_source: Option<Arc<str>>,
    /// Of the first job: its passing errors, and how often the topic was not as it seemed.
    pub failures: usize,
    pub surprises: usize,
}

impl Topic {
    /// How many jobs, from the first, may be in flight together.
    pub fn prepare(&mut self, mode: UpdateMode) -> usize {
        let Some(first) = self.jobs.front() else { return 0 };
        if first.kind != self.kind {
            (self.kind, self.presence) = (first.kind, Presence::Unknown);
        }
        let is_ready = match (self.presence, mode) {
            (Presence::Unknown, _) | (_, UpdateMode::SimpleSync) => false,
            (Presence::Exists, UpdateMode::Streaming) => self.is_series(),
            _ => true,
        };
        if is_ready { self.jobs.iter().take_while(|job| job.kind == self.kind).count() } else { 1 }
    }

    pub fn is_series(&self) -> bool {
        self.kind.is_some_and(|kind| kind.is_series)
    }

    /// Whether the next request only adds the topic, and leaves its job to do.
    pub fn is_adding_series(&self) -> bool {
        self.is_series() && self.presence == Presence::Unknown
    }

    /// Adds the request for the job at `index`, which [`Topic::prepare`] has allowed.
    pub fn call(
        &self,
        index: usize,
        cargo: &Cargo,
        settings: &DiffusionSink,
        spares_value: bool,
        calls: &mut Calls,
    ) {
        let (job, path) = (self.jobs[index], &*self.path);
        let constraint = match self.presence {
            _ if !spares_value => Constraint::None,
            Presence::Unknown => Constraint::NoTopic,
            _ if self.published.is_some() => Constraint::Value(&self.last_value),
            _ => Constraint::NoValue,
        };
        let Some(kind) = job.kind else {
            return calls.push(&Request::RemoveTopics { selector: Selector::path(path).as_str() });
        };
        let value_of = |job: &Job| job.ticket.map_or(&*self.last_value, |ticket| cargo.value(ticket));
        let value = value_of(&job);
        let spec =
            || specification(kind, job.ticket.map(|it| cargo.headers(it)).unwrap_or_default(), settings);
        let target = match self.presence {
            Presence::Unknown if kind.is_series => {
                return calls.push(&Request::AddTopic { path, spec: spec() });
            }
            Presence::Unknown => Target::Add(spec()),
            Presence::Exists if kind.is_series => {
                return calls.push(&Request::Append {
                    path,
                    data_type: kind.data_type.name(),
                    value,
                    timestamp: None,
                });
            }
            Presence::Exists => Target::Existing(TopicType::Value(kind.data_type)),
            Presence::Streamed { stream, takes_deltas } => {
                let old =
                    index.checked_sub(1).map_or(&*self.last_value, |before| value_of(&self.jobs[before]));
                let has_deltas =
                    takes_deltas && !matches!(kind.data_type, DataType::Int64 | DataType::Double);
                return match has_deltas.then(|| delta::diff(old, value)).flatten() {
                    Some(delta) => calls.push(&Request::StreamDelta { stream, delta: &delta }),
                    None => calls.push(&Request::StreamValue { stream, value }),
                };
            }
        };
        calls.push(&match settings.update_mode {
            UpdateMode::Streaming => Request::OpenStream { path, target, value: Some(value), constraint },
            UpdateMode::Simple | UpdateMode::SimpleSync => Request::Set { path, target, value, constraint },
        });
    }

    pub fn finish_job(&mut self) -> Option<Job> {
        (self.failures, self.surprises) = (0, 0);
        self.jobs.pop_front()
    }
}

fn specification(kind: Kind, notes: Headers<'_>, settings: &DiffusionSink) -> Spec {
    let mut spec = if kind.is_series { Spec::time_series(kind.data_type) } else { Spec::of(kind.data_type) };
    if kind.is_series && settings.is_time_series.is_none() {
        spec.properties.extend(notes::ranges(notes));
    }
    let applies =
        |name: &str| kind.is_series || ![Spec::RETAINED_RANGE, Spec::SUBSCRIPTION_RANGE].contains(&name);
    spec.properties.extend(settings.properties.clone().into_iter().filter(|(name, _)| applies(name)));
    spec
}
