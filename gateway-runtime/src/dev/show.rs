//! What the `dev` command prints.

use std::fmt::Arguments;
use std::io::{self, Write};

use gateway_codec::avro::{self, Schema};
use gateway_codec::wire::{self, Form};
use gateway_codec::{Limits, ValueType, json};
use gateway_manifest::Service;

use super::samples::Sample;
use crate::dead_letter::{Letter, LetterStage};

const CHARACTERS_SHOWN: usize = 400;
const LINES_SHOWN: usize = 20;
const BYTES_SHOWN: usize = 32;

pub fn heading(service: &Service) {
    line(format_args!("\n{}: {}", service.name, service.route()));
}

pub fn sample(sample: &Sample) {
    input(&sample.path, &value(Some(&sample.value), sample.value_type, sample.form, None));
}

pub fn input(place: &str, value: &str) {
    line(format_args!("  in    {place}\n        {value}"));
}

pub fn file(name: &str, contents: &[u8]) {
    let Ok(text) = str::from_utf8(contents) else { return input(name, &hexadecimal(contents)) };
    let mut lines: Vec<_> = text.lines().take(LINES_SHOWN).map(|line| one_line(line.as_bytes())).collect();
    lines.extend(text.lines().nth(LINES_SHOWN).map(|_| "…".to_owned()));
    input(name, &lines.join("\n        "));
}

pub fn arrival(place: &str, value: &str) {
    line(format_args!("  out   {place}\n        {value}"));
}

pub fn dead_letter(letter: &Letter) {
    let stage = match (&letter.converter, letter.stage) {
        (Some(converter), _) => &converter.name,
        (None, LetterStage::Source) => "the source",
        (None, _) => "the sink",
    };
    let field = letter.field.as_ref().map_or(String::new(), |field| format!("{field}: "));
    let topic = letter.topic.escape_debug();
    line(format_args!("  dead  {topic}, kept as a dead letter at {stage}\n        {field}{}", letter.reason));
}

pub fn note(note: Arguments<'_>) {
    line(format_args!("  note  {note}"));
}

pub fn addresses(addresses: &[(&str, &str)]) {
    line(format_args!("\nRunning until Ctrl-C. Any login is accepted."));
    addresses.iter().for_each(|(name, address)| line(format_args!("  {name:<10} {address}")));
}

/// A value after the name of its type. Avro is decoded where its `schema` is given.
pub fn value(bytes: Option<&[u8]>, value_type: ValueType, form: Form, schema: Option<&str>) -> String {
    let Some(bytes) = bytes else { return "null".to_owned() };
    let decoded = schema.filter(|_| value_type == ValueType::Avro).and_then(|schema| decode(bytes, schema));
    format!("{value_type} {}", decoded.unwrap_or_else(|| text(bytes, value_type, form)))
}

/// A value as one line of text, or in hexadecimal where it has no text.
pub fn text(bytes: &[u8], value_type: ValueType, form: Form) -> String {
    let mut text = Vec::new();
    let is_binary = matches!(value_type, ValueType::Bytes | ValueType::Avro);
    if is_binary || wire::recode(value_type, form, Form::Text, bytes, &mut text, &mut scratch()).is_err() {
        return match std::str::from_utf8(bytes) {
            Ok(_) if !is_binary && form == Form::Text => one_line(bytes),
            _ => hexadecimal(bytes),
        };
    }
    one_line(&text)
}

fn decode(datum: &[u8], schema: &str) -> Option<String> {
    let schema = Schema::of_text(schema)?;
    let mut text = Vec::new();
    avro::to_json::<json::Text>(&schema, avro::Options::default(), datum, &mut text, &mut scratch()).ok()?;
    Some(one_line(&text))
}

pub fn scratch() -> json::Scratch {
    json::Scratch::new(Limits::default())
}

/// Control characters would act on the terminal.
fn one_line(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    let mut characters = text.trim_end().chars();
    let mut shown = String::new();
    for character in characters.by_ref().take(CHARACTERS_SHOWN) {
        if character.is_control() {
            shown.extend(character.escape_debug());
        } else {
            shown.push(character);
        }
    }
    shown.extend(characters.next().map(|_| '…'));
    shown
}

fn hexadecimal(bytes: &[u8]) -> String {
    let mut shown: Vec<_> = bytes.iter().take(BYTES_SHOWN).map(|byte| format!("{byte:02x}")).collect();
    shown.extend((bytes.len() > BYTES_SHOWN).then(|| format!("… ({} bytes)", bytes.len())));
    shown.join(" ")
}

/// A closed pipe must not end the demo with a panic.
fn line(text: Arguments<'_>) {
    let _ = writeln!(io::stdout(), "{text}");
}
