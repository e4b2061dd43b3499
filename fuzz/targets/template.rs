//! Templates: what a message supplies stays data. The input is a template, a topic and a key, parted by NULs.

#![no_main]

use gateway_codec::ValueType;
use gateway_codec::message::{Headers, Message};
use gateway_codec::template::{Part, Target, Template, check_kafka_topic};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut pieces = input.splitn(3, |byte| *byte == 0);
    let [text, topic, key] = [(); 3].map(|()| pieces.next().unwrap_or_default());
    let (Ok(text), Ok(topic)) = (str::from_utf8(text), str::from_utf8(topic)) else { return };
    Template::parse_setting(text).ok();
    let Ok(template) = Template::parse(text) else { return };
    let mut packed = Vec::new();
    Headers::pack(&mut packed, b"h", Some(key));
    let headers = Headers::from_packed(&packed);
    let message =
        Message { topic, key: Some(key), key_type: ValueType::Bytes, headers, ..Message::default() };
    let render = |target| {
        let mut out = b"kept/".to_vec();
        template.render(&message, Default::default(), target, &mut out).ok()?;
        Some(out.strip_prefix(b"kept/").unwrap().to_vec())
    };

    // The author's own text may hold anything, so it is the measure.
    let own = template.parts.iter().map(|part| if let Part::Text(text) = part { text } else { "x" });
    let own = own.collect::<String>().into_bytes();
    let adds_no = |out: &[u8], is_syntax: &dyn Fn(&u8) -> bool| {
        assert!(out.iter().filter(|it| is_syntax(it)).eq(own.iter().filter(|it| is_syntax(it))));
    };
    let may_add_parts = template.parts.iter().any(|part| matches!(part, Part::Topic | Part::Path { .. }));
    let is_new_slash = |byte: &u8| *byte == b'/' && !may_add_parts;

    render(Target::Data);
    if let Some(name) = render(Target::KafkaTopic) {
        check_kafka_topic(&name).unwrap();
    }
    if let Some(header) = render(Target::HttpHeader) {
        adds_no(&header, &u8::is_ascii_control);
    }
    if let Some(path) = render(Target::FilePath) {
        adds_no(&path, &|byte| byte.is_ascii_control() || b"\\:".contains(byte) || is_new_slash(byte));
        assert_eq!(special_parts(&path), special_parts(&own));
        str::from_utf8(&path).unwrap();
    }
    if let Some(url) = render(Target::Url) {
        adds_no(&url, &|byte| !byte.is_ascii_graphic() || b"?#&=@:\\".contains(byte) || is_new_slash(byte));
        let path = url.split(|byte| b"?#".contains(byte)).next().unwrap();
        let path = String::from_utf8_lossy(path).to_lowercase().replace("%2e", ".");
        assert!(special_parts(path.as_bytes()).iter().all(|part| part.is_empty()));
    }
    if let Some(path) = render(Target::DiffusionPath) {
        assert!(!parts(&path).any(<[u8]>::is_empty));
        str::from_utf8(&path).unwrap();
        if !may_add_parts {
            adds_no(&path, &u8::is_ascii_control);
            assert_eq!(parts(&path).count(), parts(&own).filter(|part| !part.is_empty()).count());
        }
    }
});

fn parts(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|byte| *byte == b'/')
}

fn special_parts(path: &[u8]) -> Vec<&[u8]> {
    parts(path).filter(|part| matches!(*part, b"" | b"." | b"..")).collect()
}
