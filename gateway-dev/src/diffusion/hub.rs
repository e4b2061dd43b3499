//! The topic tree and the sessions, which all connections share.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use gateway_diffusion::protocol::{NEWEST_VERSION, Request, StreamId};
use gateway_diffusion::{Reason, Selector, ServiceError, Spec, is_in_branch, trim_slashes};

use super::outbox::Outbox;
use super::selections::Selections;
use super::topic::Topic;

pub(super) type SessionId = u64;

/// Pings have the conversations below this.
pub(super) const FIRST_NOTICE: u64 = 1 << 30;

#[derive(Default)]
pub(super) struct Hub {
    topics: HashMap<u32, Topic>,
    /// Sorted, so that a subscriber gets topics in the same order each time.
    ids: BTreeMap<Arc<str>, u32>,
    last_topic: u32,
    sessions: HashMap<SessionId, Session>,
    last_session: SessionId,
    last_conversation: u64,
    /// The error codes with which the next updates are refused.
    pub refusals: VecDeque<u32>,
    pub update_bytes: u64,
    pub locks: super::locks::Locks,
}

struct Session {
    outbox: Arc<Outbox>,
    selections: Selections,
    /// The id of its missing-topic handler for each branch.
    handlers: HashMap<String, u64>,
    /// The topics that are removed when it ends.
    owned: Vec<u32>,
}

impl Hub {
    pub fn open_session(&mut self, outbox: Arc<Outbox>) -> SessionId {
        self.last_session += 1;
        self.sessions.insert(
            self.last_session,
            Session {
                outbox,
                selections: Selections::default(),
                handlers: HashMap::new(),
                owned: Vec::new(),
            },
        );
        self.last_session
    }

    /// Gives the session's queue, unless it was ended before.
    pub fn end_session(&mut self, id: SessionId) -> Option<Arc<Outbox>> {
        let Session { outbox, owned, .. } = self.sessions.remove(&id)?;
        for topic in self.topics.values_mut() {
            topic.forget(&outbox);
        }
        self.remove_ids(&owned);
        self.locks.release_all(id);
        Some(outbox)
    }

    pub fn session_ids(&self) -> Vec<SessionId> {
        self.sessions.keys().copied().collect()
    }

    pub fn is_subscribed(&self, path: &str) -> bool {
        self.sessions.values().any(|session| session.selections.cover(trim_slashes(path)))
    }

    pub fn select(&mut self, session: SessionId, selector: &Selector, subscribes: bool) {
        let selected = self.selected(selector);
        if subscribes && selected.is_empty() {
            self.report_missing(session, selector);
        }
        let Some(Session { outbox, selections, .. }) = self.sessions.get_mut(&session) else { return };
        selections.choose(selector, subscribes);
        for id in selected {
            let Some(topic) = self.topics.get_mut(&id) else { continue };
            if subscribes {
                topic.subscribe(outbox, Outbox::push_answer);
            } else if topic.forget(outbox) {
                outbox.push_answer(topic.unsubscribed(Reason::Requested));
            }
        }
    }

    /// `None` ends the registration.
    pub fn register(
        &mut self,
        session: SessionId,
        branch: &str,
        handler: Option<u64>,
    ) -> Result<(), ServiceError> {
        let Some(Session { handlers, .. }) = self.sessions.get_mut(&session) else { return Ok(()) };
        let branch = trim_slashes(branch);
        match handler {
            Some(_) if handlers.contains_key(branch) => {
                return Err(ServiceError::new(ServiceError::HANDLER_CONFLICT, "the branch has a handler"));
            }
            Some(id) => handlers.insert(branch.to_owned(), id),
            None => handlers.remove(branch),
        };
        Ok(())
    }

    /// The queue and id of the handler whose branch is nearest above `path`.
    pub fn handler(&self, path: &str) -> Option<(&Outbox, u64)> {
        let handlers = self
            .sessions
            .values()
            .flat_map(|session| session.handlers.iter().map(move |handler| (session, handler)));
        let above = handlers.filter(|(_, (branch, _))| is_in_branch(path, branch));
        above.max_by_key(|(_, (branch, _))| branch.len()).map(|(session, (_, id))| (&*session.outbox, *id))
    }

    fn report_missing(&mut self, session: SessionId, selector: &Selector) {
        self.last_conversation += 1;
        let Some((outbox, handler)) = self.handler(selector.fixed_path()) else { return };
        let session = [("$SessionId".to_owned(), format!("{:016x}-{session:016x}", 0))].into();
        let notice = Request::MissingTopic {
            selector: selector.as_str(),
            session,
            servers: vec!["embedded"],
            handler,
        };
        outbox.push_update(notice.frame(FIRST_NOTICE + self.last_conversation, NEWEST_VERSION).into());
    }

    pub fn topic(&mut self, path: &str) -> Result<&mut Topic, ServiceError> {
        let topic = self.ids.get(trim_slashes(path)).and_then(|id| self.topics.get_mut(id));
        topic.ok_or_else(|| ServiceError::new(ServiceError::NO_SUCH_TOPIC, "there is no such topic"))
    }

    pub fn streamed_topic(&mut self, stream: StreamId) -> Result<&mut Topic, ServiceError> {
        let topic = self.topics.get_mut(&stream.topic).filter(|topic| topic.stream() == stream);
        topic.ok_or_else(|| {
            ServiceError::new(ServiceError::INVALID_STREAM, "the update stream is no longer valid")
        })
    }

    /// Says whether the topic was there already.
    pub fn add(&mut self, path: &str, spec: Spec, by: Option<SessionId>) -> Result<bool, ServiceError> {
        if let Ok(topic) = self.topic(path) {
            let differs = || {
                ServiceError::new(ServiceError::OTHER_SPECIFICATION, "the topic has another specification")
            };
            return (topic.spec == spec).then_some(true).ok_or_else(differs);
        }
        let path = trim_slashes(path);
        if path.split('/').any(str::is_empty) {
            return Err(ServiceError::new(ServiceError::INVALID_PATH, "the path has an empty part"));
        }
        self.last_topic = self.last_topic.wrapping_add(1);
        let mut topic = Topic::new(self.last_topic, path.into(), spec)?;
        for session in self.sessions.values().filter(|session| session.selections.cover(path)) {
            topic.subscribe(&session.outbox, Outbox::push_update);
        }
        if let Some(session) = by.and_then(|by| self.sessions.get_mut(&by))
            && topic
                .spec
                .properties
                .get(Spec::REMOVAL)
                .is_some_and(|policy| policy == Spec::WHEN_THIS_SESSION_CLOSES)
        {
            session.owned.push(topic.id);
        }
        self.ids.insert(topic.path.clone(), topic.id);
        self.topics.insert(topic.id, topic);
        Ok(false)
    }

    pub fn remove(&mut self, selector: &Selector) -> usize {
        let selected = self.selected(selector);
        self.remove_ids(&selected);
        selected.len()
    }

    fn remove_ids(&mut self, ids: &[u32]) {
        for topic in ids.iter().filter_map(|id| self.topics.remove(id)) {
            self.ids.remove(&topic.path);
            let notice = topic.unsubscribed(Reason::Removed);
            topic.outboxes().for_each(|outbox| outbox.push_update(notice.clone()));
        }
    }

    fn selected(&self, selector: &Selector) -> Vec<u32> {
        match selector.as_path() {
            Some(path) => self.ids.get(path).copied().into_iter().collect(),
            None => self.ids.iter().filter(|(path, _)| selector.matches(path)).map(|(_, &id)| id).collect(),
        }
    }
}
