//! What a Diffusion source tells a Diffusion sink about a topic.
//!
//! Notes travel as headers, so they keep their place among the updates, in dead letters too.

use gateway_codec::message::Headers;
use gateway_diffusion::Spec;

const REMOVED: &str = "diffusion.removed";
const TIME_SERIES: &str = "diffusion.timeSeries";
const RANGES: [(&str, &str); 2] = [
    ("diffusion.retainedRange", Spec::RETAINED_RANGE),
    ("diffusion.subscriptionRange", Spec::SUBSCRIPTION_RANGE),
];

pub fn removal(buffer: &mut Vec<u8>) -> Headers<'_> {
    start(REMOVED, buffer);
    Headers::from_packed(buffer)
}

pub fn time_series<'a>(spec: &Spec, buffer: &'a mut Vec<u8>) -> Headers<'a> {
    start(TIME_SERIES, buffer);
    for (header, property) in RANGES {
        if let Some(range) = spec.properties.get(property) {
            Headers::pack(buffer, header.as_bytes(), Some(range.as_bytes()));
        }
    }
    Headers::from_packed(buffer)
}

fn start(note: &str, buffer: &mut Vec<u8>) {
    buffer.clear();
    Headers::pack(buffer, note.as_bytes(), Some(b"true"));
}

pub fn is_removal(notes: Headers<'_>) -> bool {
    notes.get(REMOVED).is_some()
}

pub fn is_time_series(notes: Headers<'_>) -> bool {
    notes.get(TIME_SERIES).is_some()
}

/// As a specification's properties.
pub fn ranges(notes: Headers<'_>) -> impl Iterator<Item = (String, String)> {
    RANGES.into_iter().filter_map(move |(header, property)| {
        Some((property.to_owned(), String::from_utf8_lossy(notes.get(header)?).into_owned()))
    })
}
