//! Which type a Kafka listener makes of a record, by its content type.

use crate::ValueType;

/// Reads a MIME type, or one of the names `JSON` and `XML`. Anything else, or none, is binary.
pub fn value_type(content_type: Option<&[u8]>) -> ValueType {
    let essence = content_type.and_then(|text| text.split(|byte| *byte == b';').next()).unwrap_or_default();
    let format = essence.rsplit(|byte| matches!(byte, b'/' | b'+')).next().unwrap_or_default().trim_ascii();
    [ValueType::Json, ValueType::Xml]
        .into_iter()
        .find(|it| format.eq_ignore_ascii_case(it.name().as_bytes()))
        .unwrap_or(ValueType::Bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suffixes_parameters_and_case_are_understood() {
        let read = |text: &str| value_type(Some(text.as_bytes()));
        assert_eq!(
            ["application/JSON; charset=utf-8", "application/cloudevents+json", "json"].map(read),
            [ValueType::Json; 3]
        );
        assert_eq!(["text/xml", "application/soap+xml ; a=json"].map(read), [ValueType::Xml; 2]);
        assert_eq!(["application/octet-stream", "application/jsonl", ""].map(read), [ValueType::Bytes; 3]);
        assert_eq!(value_type(None), ValueType::Bytes);
    }
}
