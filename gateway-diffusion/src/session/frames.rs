//! What a session does with each message from the server.

use std::time::Instant;

use super::link::{Link, Waiter};
use super::{Action, CallError, Session, State};
use crate::protocol::{
    ConnectionResponse, Frame, Malformed, NEWEST_VERSION, OLDEST_VERSION, ONE_WAY, Refusal, Request,
    Response, ServiceError,
};
use crate::{Outage, Status};

impl Session {
    /// Takes one binary WebSocket message.
    pub fn receive(&mut self, message: &[u8], now: Instant) {
        let outcome = match &mut self.state {
            State::Open(link) => {
                link.heard(now);
                self.on_frame(message, now)
            }
            // What is still on its way has been received, so it is delivered.
            State::Closing { .. } => self.on_frame(message, now),
            &mut State::Connecting { version, .. } => self.on_connection_response(message, version, now),
            State::Waiting { .. } | State::Closed => Ok(()),
        };
        if let Err(outage) = outcome {
            self.fail(outage, now);
        }
    }

    fn on_connection_response(&mut self, message: &[u8], asked: u8, now: Instant) -> Result<(), Outage> {
        let ConnectionResponse { version, outcome } = ConnectionResponse::decode(message)?;
        match outcome {
            Err(Refusal::VERSION) if asked > OLDEST_VERSION => {
                self.actions.push_back(Action::Disconnect);
                self.connect(OLDEST_VERSION, now);
            }
            Err(refusal) => return Err(Outage::Refused(refusal)),
            Ok(_) if !(OLDEST_VERSION..=NEWEST_VERSION).contains(&version) => {
                return Err(Outage::Version(version));
            }
            Ok(session) => {
                self.state = State::Open(Link::new(version, session, self.router.awaited() > 0, now).into());
                self.connections += 1;
                (0..self.branches.len()).for_each(|branch| self.register(branch));
                self.outage = None;
                for id in self.slots.keys().copied().collect::<Vec<_>>() {
                    self.ask_for_lock(id);
                    self.select(id);
                }
            }
        }
        Ok(())
    }

    fn on_frame(&mut self, message: &[u8], now: Instant) -> Result<(), Outage> {
        match Frame::decode(message)? {
            Frame::Topic(frame) => self.router.update(frame, self.limits.max_message_size),
            Frame::Request { service, conversation, body } => self.on_request(service, conversation, body)?,
            Frame::Response { conversation, body } => self.on_reply(conversation, Ok(body), now),
            Frame::Error { conversation, error } => self.on_reply(conversation, Err(error), now),
            Frame::SessionEnded | Frame::Close => return Err(Outage::Ended),
        }
        Ok(())
    }

    fn on_request(&mut self, service: u32, conversation: u64, body: &[u8]) -> Result<(), Malformed> {
        match Request::decode(service, body)? {
            Some(Request::Subscribed { id, path, spec }) => self.router.subscribed(id, path, spec),
            Some(Request::Unsubscribed { id, reason }) => self.router.unsubscribed(id, reason),
            Some(Request::MissingTopic { selector, handler, .. }) => {
                self.actions
                    .push_back(Action::Send(Response::MissingTopic { proceed: true }.frame(conversation)));
                self.announce_demand(handler, selector);
            }
            // Some servers ping with the one-way id and still expect the answer.
            Some(Request::SystemPing) => {
                self.actions.push_back(Action::Send(Response::Done.frame(conversation)))
            }
            _ if conversation == ONE_WAY => {}
            _ => {
                let error = ServiceError::unknown_service(service);
                self.actions.push_back(Action::Send(Frame::Error { conversation, error }.encode()));
            }
        }
        self.send_changes();
        Ok(())
    }

    fn on_reply(&mut self, conversation: u64, outcome: Result<&[u8], ServiceError>, now: Instant) {
        let State::Open(link) = &mut self.state else { return };
        match link.waiters.remove(&conversation) {
            Some(Waiter::Caller(reply)) => reply(outcome.map_err(CallError::Refused)),
            Some(Waiter::Subscription(id)) => {
                if outcome.is_err() {
                    link.refused.insert(id);
                    link.next_repair = now + self.limits.reconnect_interval;
                }
                if let Some(member) = self.member(id) {
                    member
                        .tell()
                        .status(outcome.as_ref().map_or_else(Status::Refused, |_| Status::Subscribed));
                }
            }
            Some(Waiter::Lock(id)) => self.on_lock(id, outcome),
            Some(Waiter::Registration(branch)) => {
                if outcome.is_err() {
                    link.refused_branches.push(branch);
                    link.next_repair = now + self.limits.reconnect_interval;
                }
                self.branches[branch].answered(outcome.err());
            }
            None => {}
        }
    }
}
