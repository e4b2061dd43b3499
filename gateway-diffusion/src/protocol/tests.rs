use std::collections::BTreeMap;
use std::time::Duration;

use super::*;
use crate::{DataType, Reason, Spec, TopicType};

const STREAM: StreamId = StreamId { topic: 300, instance: 2, partition: 3, generation: u32::MAX };
const META: EventMeta<'_> = EventMeta { sequence: 7, timestamp: 1 << 41, author: "ann" };

fn requests() -> Vec<Request<'static>> {
    let (path, selector, value, stream) = ("a/é", "?a//", &b"\x01"[..], STREAM);
    let spec = Spec::time_series(DataType::Int64);
    let handler = Handler { service: 50, group: "default", branch: "a" };
    let session = BTreeMap::from([("k".into(), "v".into())]);
    let mut requests = vec![
        Request::UserPing,
        Request::SystemPing,
        Request::Subscribe { selector },
        Request::Unsubscribe { selector },
        Request::RemoveTopics { selector },
        Request::AddTopic { path, spec: spec.clone() },
        Request::CheckStream { stream },
        Request::StreamValue { stream, value },
        Request::StreamDelta { stream, delta: value },
        Request::Append { path, data_type: "json", value, timestamp: None },
        Request::Append { path, data_type: "json", value, timestamp: Some(u64::MAX) },
        Request::RegisterHandler { handler, id: 9 },
        Request::DeregisterHandler { handler },
        Request::Subscribed {
            id: 700,
            path,
            spec: Spec { topic_type: TopicType::Other(20), ..spec.clone() },
        },
        Request::Unsubscribed { id: 700, reason: Reason::BackPressure },
        Request::MissingTopic { selector, session, servers: vec!["one", "two"], handler: 9 },
    ];
    for target in [Target::Existing(TopicType::Value(DataType::Json)), Target::Add(spec)] {
        requests.extend([
            Request::Set { path, target: target.clone(), value, constraint: Constraint::None },
            Request::OpenStream {
                path,
                target: target.clone(),
                value: None,
                constraint: Constraint::NoValue,
            },
            Request::OpenStream { path, target, value: Some(value), constraint: Constraint::NoTopic },
        ]);
    }
    requests
}

#[test]
fn requests_survive_the_wire_and_no_shorter_body_passes() {
    for request in requests() {
        let bytes = request.frame(300, OLDEST_VERSION);
        let Ok(Frame::Request { service, conversation: 300, body }) = Frame::decode(&bytes) else {
            panic!("{request:?}");
        };
        assert_eq!(Request::decode(service, body), Ok(Some(request)));
        assert!((0..body.len()).all(|length| Request::decode(service, &body[..length]).is_err()));
    }
}

#[test]
fn responses_survive_the_wire() {
    let flags = StreamFlags { retains_value: true, may_conflate: false };
    for (service, response) in [
        (3, Response::Done),
        (112, Response::Added { existed: true }),
        (83, Response::Removed { count: Some(300) }),
        (83, Response::Removed { count: None }),
        (125, Response::Stream { existed: None, stream: STREAM, flags }),
        (131, Response::Stream { existed: Some(false), stream: STREAM, flags }),
        (99, Response::Appended(META)),
        (50, Response::MissingTopic { proceed: true }),
    ] {
        let bytes = response.frame(1);
        let Ok(Frame::Response { conversation: 1, body }) = Frame::decode(&bytes) else {
            panic!("{response:?}")
        };
        assert_eq!(Response::decode(service, body), Ok(response));
    }
}

#[test]
fn only_the_newest_version_has_a_scope() {
    let request = Request::Subscribe { selector: ">a" };
    assert_eq!(request.frame(300, 25), b"\x00\x03\xac\x02\x02>a");
    assert_eq!(request.frame(300, 29), b"\x00\x03\xac\x02\x02>a\x00");
}

#[test]
fn replies_that_repeat_their_service_are_read() {
    assert_eq!(Frame::decode(b"\x01\x70\x09\x01"), Ok(Frame::Response { conversation: 9, body: b"\x01" }));
    let error = ServiceError::new(103, "no");
    assert_eq!(Frame::decode(b"\x02\x70\x09\x02no\x67"), Ok(Frame::Error { conversation: 9, error }));
}

#[test]
fn events_survive_the_wire() {
    for original in [None, Some(EventMeta { sequence: 1, ..META })] {
        let event = TimeSeriesEvent { meta: META, original, value: b"\x05" };
        assert_eq!(TimeSeriesEvent::decode(&event.encode()), Ok(event));
    }
}

#[test]
fn inflating_stops_at_the_limit() {
    let compressed = miniz_oxide::deflate::compress_to_vec_zlib(&[0; 5000], 6);
    assert_eq!(inflate(&compressed, 5000), Ok(vec![0; 5000]));
    assert_eq!(inflate(&compressed, 4999), Err(PayloadError::TooLarge));
    assert!(matches!(inflate(b"plain", 5000), Err(PayloadError::Malformed(_))));
}

#[test]
fn a_login_stays_text_in_the_query() {
    let login = Login { principal: "a&v=1 é+".into(), password: Some("p&ss/w+rd?>>".into()) };
    let query = ConnectionRequest::query(29, Some(&login), &BTreeMap::from([("k".into(), "\"&c=".into())]));
    assert!(query.contains("&sp=%7B%22k%22%3A%22%5C%22%26c%3D%22%7D&"));
    let expected = ConnectionRequest { version: 29, login: Some(login), is_recovery: false };
    assert!(ConnectionRequest::decode(&query, |_| None) == Ok(expected));
}

#[test]
fn parameters_may_be_headers() {
    let headers = BTreeMap::from([("v", "25"), ("username", "ann"), ("password", "AQJwdw==")]);
    let request = ConnectionRequest::decode("", |name| headers.get(name).map(|value| value.as_bytes()));
    let login = Some(Login { principal: "ann".into(), password: Some("pw".into()) });
    assert!(request == Ok(ConnectionRequest { version: 25, login, is_recovery: false }));
}

#[test]
fn connection_responses_survive_the_wire() {
    let session =
        SessionInfo { id: 1 << 70, ping_period: Duration::from_secs(9), max_message_size: Some(4096) };
    for outcome in [Ok(session), Err(Refusal::AUTHENTICATION)] {
        let response = ConnectionResponse { version: 27, outcome };
        assert_eq!(ConnectionResponse::decode(&response.encode()), Ok(response));
    }
}

#[test]
fn a_huge_count_or_length_is_refused_at_once() {
    let huge = b"\xff\xff\xff\xff\x0f";
    assert!(Request::decode(3, huge).is_err());
    assert!(Request::decode(112, &[b"\x01a\x0f", &huge[..]].concat()).is_err());
    assert!(Frame::decode(&[[6].as_slice(), &[0xff; 9], &[2]].concat()).is_err());
}
