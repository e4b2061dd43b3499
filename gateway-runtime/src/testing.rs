//! What this crate's unit tests share.

use gateway_codec::wire::Form;
use gateway_codec::{Limits, ValueType};
use gateway_manifest::{Arm, Framing, OnError, Service, Sink};
use serde_json::json;

/// A service from Diffusion to standard output.
pub fn plan() -> Service {
    let text = json!({ "parts": [] });
    let source =
        json!({ "connection": { "url": text, "session_properties": {} }, "selector": text, "gateway": "g" });
    Service {
        name: "orders".into(),
        source: serde_json::from_value(json!({ "Diffusion": source })).unwrap(),
        source_form: Form::Diffusion,
        framing: Framing::Whole,
        input_schema: None,
        settings: Vec::new(),
        csv_header: None,
        sink_form: Form::Text,
        converters: vec!["$JSON_to_Avro".into()],
        arms: vec![Arm { input: ValueType::Bytes, output: ValueType::Bytes }],
        output_schema: None,
        sink: Sink::Stdout,
        envelope: false,
        on_error: OnError::DeadLetter,
        dead_letter_topic: None,
        starts_paused: false,
        limits: Limits::default(),
    }
}
