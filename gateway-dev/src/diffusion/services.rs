//! Answers a client's requests.

use gateway_diffusion::protocol::{Constraint, Handler, Request, Response, Target, delta};
use gateway_diffusion::{DataType, Selector, ServiceError, TopicType};

use super::MAX_MESSAGE_SIZE;
use super::hub::{Hub, SessionId};
use super::topic::Topic;

pub(super) fn serve<'a>(
    hub: &mut Hub,
    session: SessionId,
    principal: &'a str,
    service: u32,
    body: &[u8],
) -> Result<Response<'a>, ServiceError> {
    let request = Request::decode(service, body).map_err(invalid)?;
    if request.as_ref().is_some_and(is_update) {
        hub.update_bytes += body.len() as u64;
        if let Some(code) = hub.refusals.pop_front() {
            return Err(ServiceError::new(code, "the server was told to refuse this update"));
        }
    }
    match request {
        Some(Request::UserPing) => {}
        Some(Request::Subscribe { selector }) => hub.select(session, &parse(selector)?, true),
        Some(Request::Unsubscribe { selector }) => hub.select(session, &parse(selector)?, false),
        Some(Request::AddTopic { path, spec }) => {
            return Ok(Response::Added { existed: hub.add(path, spec, Some(session))? });
        }
        Some(Request::RemoveTopics { selector }) => {
            return Ok(Response::Removed { count: hub.remove(&parse(selector)?).try_into().ok() });
        }
        Some(Request::Set { path, target, value, constraint }) => {
            let (topic, existed) = find(hub, session, path, target, constraint)?;
            topic.set(value, principal);
            return Ok(existed.map_or(Response::Done, |existed| Response::Added { existed }));
        }
        Some(Request::OpenStream { path, target, value, constraint }) => {
            let (topic, existed) = find(hub, session, path, target, constraint)?;
            let (stream, flags) = topic.open_stream();
            if let Some(value) = value {
                topic.write(value, principal);
            }
            return Ok(Response::Stream { existed, stream, flags });
        }
        Some(Request::CheckStream { stream }) => hub.streamed_topic(stream).map(|_| ())?,
        Some(Request::StreamValue { stream, value }) => hub.streamed_topic(stream)?.write(value, principal),
        Some(Request::StreamDelta { stream, delta }) => {
            let topic = hub.streamed_topic(stream)?;
            let missing = || ServiceError::new(ServiceError::DELTA_WITHOUT_VALUE, "the topic has no value");
            let mut value = Vec::new();
            delta::apply(topic.value().ok_or_else(missing)?, delta, MAX_MESSAGE_SIZE, &mut value)
                .map_err(invalid)?;
            topic.write(&value, principal);
        }
        Some(Request::Append { path, data_type, value, timestamp }) => {
            let data_type =
                DataType::from_name(data_type).ok_or_else(|| invalid("the data type is unknown"))?;
            let topic = hub.topic(path)?;
            topic.check_type(TopicType::Value(data_type))?;
            return topic.append(value, principal, timestamp).map(Response::Appended);
        }
        Some(Request::RegisterHandler { handler, id })
            if handler == Handler::of_missing_topics(handler.branch) =>
        {
            hub.register(session, handler.branch, Some(id))?;
        }
        Some(Request::DeregisterHandler { handler }) => hub.register(session, handler.branch, None)?,
        Some(Request::Lock(_)) => {
            return Err(ServiceError::new(ServiceError::ACCESS_DENIED, "access is denied"));
        }
        Some(Request::Unlock(lock)) => {
            return Ok(Response::Unlocked { was_held: hub.locks.release(lock.name, session) });
        }
        _ => return Err(ServiceError::unknown_service(service)),
    }
    Ok(Response::Done)
}

fn is_update(request: &Request<'_>) -> bool {
    use Request::{Append, OpenStream, Set, StreamDelta, StreamValue};
    matches!(
        request,
        Set { .. } | OpenStream { .. } | StreamValue { .. } | StreamDelta { .. } | Append { .. }
    )
}

/// Gives the topic and, if it was to be added, whether it existed.
fn find<'h>(
    hub: &'h mut Hub,
    session: SessionId,
    path: &str,
    target: Target,
    constraint: Constraint<'_>,
) -> Result<(&'h mut Topic, Option<bool>), ServiceError> {
    let is_met = match constraint {
        Constraint::None => true,
        Constraint::Value(bytes) => hub.topic(path).is_ok_and(|topic| topic.value() == Some(bytes)),
        Constraint::NoValue => hub.topic(path).is_ok_and(|topic| topic.value().is_none()),
        Constraint::NoTopic => hub.topic(path).is_err(),
    };
    if !is_met {
        return Err(ServiceError::new(ServiceError::CONSTRAINT_NOT_MET, "the constraint is not met"));
    }
    match target {
        Target::Existing(topic_type) => {
            let topic = hub.topic(path)?;
            topic.check_type(topic_type)?;
            Ok((topic, None))
        }
        Target::Add(spec) => {
            let existed = hub.add(path, spec, Some(session))?;
            Ok((hub.topic(path)?, Some(existed)))
        }
    }
}

fn parse(selector: &str) -> Result<Selector, ServiceError> {
    Selector::parse(selector).map_err(invalid)
}

fn invalid(cause: impl ToString) -> ServiceError {
    ServiceError::new(ServiceError::INVALID_DATA, cause)
}
