pub fn by_event_type(metadata: &Metadata) -> &'static str {
    match (metadata.header_text("eventtype"), metadata.key()) {
        (Some("struct"), _) => "application/json",
        (_, Some(b"document")) => "text/xml",
        _ => "application/octet-stream",
    }
}

pub fn doubled(value: f64) -> f64 {
    value * 2.0
}

pub fn without_skips(text: String) -> Option<String> {
    (text != "skip").then_some(text)
}

/// Another `refused` stands in for a mended chain.
pub fn all_but(text: String, refused: &str) -> Result<String, &'static str> {
    if text.contains(refused) { Err("it is refused") } else { Ok(text) }
}
