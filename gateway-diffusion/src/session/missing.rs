//! Missing-topic handlers. A server takes one for each branch, so a session's listeners share it.

use super::Session;
use super::link::Waiter;
use crate::protocol::{Handler, Request};
use crate::{ServiceError, is_in_branch, trim_slashes};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Demand<'a> {
    /// Some session has subscribed with this selector, and it matched no topic.
    Selector(&'a str),
    /// The server has accepted the handler.
    Listening,
    /// The server has refused the handler. The session will ask again.
    Refused(&'a ServiceError),
}

/// Called on the session's own task, so it must not block.
pub type Listener = Box<dyn FnMut(Demand<'_>) + Send>;

/// Its handler's id is its index plus one.
pub(super) struct Branch {
    path: String,
    listeners: Vec<Listener>,
}

impl Branch {
    pub fn answered(&mut self, refusal: Option<ServiceError>) {
        self.tell(refusal.as_ref().map_or(Demand::Listening, Demand::Refused));
    }

    fn tell(&mut self, demand: Demand<'_>) {
        self.listeners.iter_mut().for_each(|listener| listener(demand));
    }
}

impl Session {
    pub fn listen(&mut self, branch: &str, listener: Listener) {
        let path = trim_slashes(branch);
        if let Some(known) = self.branches.iter_mut().find(|known| known.path == path) {
            return known.listeners.push(listener);
        }
        self.branches.push(Branch { path: path.to_owned(), listeners: vec![listener] });
        self.register(self.branches.len() - 1);
    }

    pub(super) fn register(&mut self, branch: usize) {
        let path = self.branches[branch].path.clone();
        let request =
            Request::RegisterHandler { handler: Handler::of_missing_topics(&path), id: branch as u64 + 1 };
        self.request(&request, Some(Waiter::Registration(branch)));
    }

    /// A server tells only the nearest handler, and the listeners above it want to know too.
    pub(super) fn announce_demand(&mut self, handler: u64, selector: &str) {
        let Some(nearest) = self.branches.get((handler as usize).wrapping_sub(1)) else { return };
        let nearest = nearest.path.clone();
        for branch in self.branches.iter_mut().filter(|branch| is_in_branch(&nearest, &branch.path)) {
            branch.tell(Demand::Selector(selector));
        }
    }
}
