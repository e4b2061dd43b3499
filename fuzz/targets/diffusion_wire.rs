//! Diffusion's frames, bodies, handshake and scalars: whatever is read can be written and read again.

#![no_main]

use std::collections::BTreeMap;

use gateway_diffusion::protocol::{
    ConnectionRequest, ConnectionResponse, Frame, Login, NEWEST_VERSION, OLDEST_VERSION, Request, Response,
    TimeSeriesEvent, inflate,
};
use gateway_diffusion::{DataType, Scalar};
use gateway_fuzz::json::read_cbor;

const LIMIT: usize = 4096;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check_frame(input);
    check_handshake(input);
    check_scalars(input);
    if let Ok(event) = TimeSeriesEvent::decode(input) {
        assert_eq!(TimeSeriesEvent::decode(&event.encode()), Ok(event));
    }
});

fn check_frame(input: &[u8]) {
    let Ok(frame) = Frame::decode(input) else { return };
    assert_eq!(Frame::decode(&frame.encode()).as_ref(), Ok(&frame));
    if let Frame::Topic(topic) = frame {
        assert!(inflate(topic.payload, LIMIT).unwrap_or_default().len() <= LIMIT);
    }
    let Frame::Request { service, body, .. } = frame else { return };
    if let Ok(Some(request)) = Request::decode(service, body) {
        for version in [OLDEST_VERSION, NEWEST_VERSION] {
            assert_eq!(Request::decode(request.service(), &request.body(version)), Ok(Some(request.clone())));
        }
    }
    if let Ok(response) = Response::decode(service, body) {
        let written = response.frame(1);
        let Ok(Frame::Response { body, .. }) = Frame::decode(&written) else { panic!("{response:?}") };
        assert_eq!(Response::decode(service, body), Ok(response));
    }
}

fn check_handshake(input: &[u8]) {
    if let Ok(response) = ConnectionResponse::decode(input) {
        // An absent size is written as the largest, so only the bytes stay the same.
        let written = response.encode();
        assert_eq!(ConnectionResponse::decode(&written).unwrap().encode(), written);
    }
    let text = String::from_utf8_lossy(input).into_owned();
    ConnectionRequest::decode(&text, |_| None).ok();
    ConnectionRequest::decode("", |_| Some(input)).ok();

    let login = Login { principal: text.clone(), password: Some(input.to_vec()) };
    let query =
        ConnectionRequest::query(NEWEST_VERSION, Some(&login), &BTreeMap::from([(text, "&c=".into())]));
    let wanted = ConnectionRequest { version: NEWEST_VERSION, login: Some(login), is_recovery: false };
    assert!(ConnectionRequest::decode(&query, |_| None) == Ok(wanted));
}

fn check_scalars(input: &[u8]) {
    for data_type in [DataType::String, DataType::Int64, DataType::Double] {
        let Ok(scalar) = Scalar::decode(data_type, input) else { continue };
        for item in [input, &scalar.encode()].map(|cbor| read_cbor(cbor).unwrap()) {
            assert!(match &scalar {
                Scalar::String(text) => item.as_text() == Some(text),
                Scalar::Int64(number) => item.as_integer() == Some((*number).into()),
                Scalar::Double(number) => item.as_float().is_some_and(|it| it == *number || it.is_nan()),
            });
        }
    }
}
