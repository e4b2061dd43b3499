//! What `gatewayc test` runs: each case's message through the chain and the sink's templates.

use std::io::{self, Read};
use std::{env, fs, thread};

use anyhow::{Context, anyhow};
use gateway_codec::avro::{self, Schema};
use gateway_codec::chain::{Fault, Stage};
use gateway_codec::json::{Scratch, Text};
use gateway_codec::message::{Headers, Message, Position};
use gateway_codec::rows::Row;
use gateway_codec::template::Target;
use gateway_codec::wire::Form;
use gateway_codec::{Error, ValueType, scalar};
use gateway_manifest::rehearsal::{Input, Outcome, Output, Payload};
use gateway_manifest::{Framing, Manifest, OnNull, Service, Sink, Source, XmlKey};

use super::{describe, describe_failures, input_type, recode, run_chain, users_form, without_schema};
use crate::spine::STACK_BYTES;
use crate::{Deployment, NewChain, kafka_record, settings, stream};

/// Writes JSON text as the datum that a service's source would give.
pub type Encoder = fn(&[u8], &mut Vec<u8>, &mut Scratch) -> Result<(), Error>;

/// Takes the inputs from standard input. The outcomes go to the file in the first argument, since
/// converters may print.
pub fn rehearse(deployment: Deployment, encoders: &'static [Option<Encoder>]) -> anyhow::Result<()> {
    let Manifest { services, .. } = Manifest::parse(deployment.manifest)?;
    let inputs: Vec<Input> = serde_json::from_reader(io::stdin().lock())?;
    let run = move |input: Input| {
        let index = input.service;
        outcome(&services[index], deployment.chains[index], encoders[index], &input)
            .map_err(|it| format!("{it:#}"))
    };
    let all =
        thread::Builder::new().stack_size(STACK_BYTES).spawn(|| inputs.into_iter().map(run).collect())?;
    let outcomes: Vec<_> = all.join().map_err(|_| anyhow!("a chain panicked"))?;
    Ok(fs::write(env::args_os().nth(1).context("no file is named")?, serde_json::to_vec(&outcomes)?)?)
}

/// An error is a case that cannot be run.
fn outcome(
    plan: &Service,
    chain: NewChain,
    encoder: Option<Encoder>,
    input: &Input,
) -> anyhow::Result<Outcome> {
    let plan = &plan.resolve(&|lookup| Ok(settings::stand_in(lookup, &input.env)))?;
    let value_type = input_type(plan, input.value_type)?;
    let value = input.value.as_ref().map(|value| payload(plan, value_type, encoder, value)).transpose()?;
    let (key, key_type) = key(plan, input).context("`key`")?;
    let mut headers = Vec::new();
    for (name, value) in &input.headers {
        Headers::pack(&mut headers, name.as_bytes(), Some(value.as_bytes()));
    }
    let message = Message {
        topic: &input.topic,
        key: key.as_deref(),
        key_type,
        headers: Headers::from_packed(&headers),
        value: value.as_ref().map(|(bytes, _)| &bytes[..]),
        value_type,
        position: Position {
            partition: input.partition,
            offset: input.offset,
            timestamp: input.timestamp,
            row: None,
        },
        writer_schemas: None,
    };
    let (batch, rows) = match run_chain(plan, chain, message, value.as_ref().map_or(Form::Text, |it| it.1)) {
        Ok(converted) => converted,
        Err(fault) => {
            return Ok(Outcome { outputs: Vec::new(), failures: vec![describe(plan, &fault, None)] });
        }
    };
    let on_null = match &plan.sink {
        Sink::Kafka(sink) => sink.on_null,
        Sink::Diffusion(sink) => sink.on_null,
        _ => OnNull::Publish,
    };
    let mut outcome = Outcome { outputs: Vec::new(), failures: describe_failures(plan, &rows) };
    for row in rows.iter().filter(|row| row.value.is_some() || on_null != OnNull::Skip) {
        match output(plan, &batch.get(0), &row) {
            Ok(output) => outcome.outputs.push(output),
            Err(error) => outcome.failures.push(describe(plan, &Fault { stage: Stage::Sink, error }, None)),
        }
    }
    Ok(outcome)
}

fn payload(
    plan: &Service,
    value_type: ValueType,
    encoder: Option<Encoder>,
    given: &Payload,
) -> anyhow::Result<(Vec<u8>, Form)> {
    let (mut bytes, form) =
        (Vec::new(), if matches!(given, Payload::Bytes(_)) { users_form(plan) } else { Form::Text });
    match given {
        Payload::Text(json) | Payload::Json(json) if value_type == ValueType::Avro => {
            let encoded = encoder.ok_or_else(without_schema)?(
                json.as_bytes(),
                &mut bytes,
                &mut Scratch::new(plan.limits),
            );
            encoded.context("the input does not fit the source's schema")?;
        }
        Payload::Text(text) | Payload::Json(text) => bytes.extend(text.as_bytes()),
        Payload::Bytes(raw) if stream::takes_text(plan, value_type, form) => {
            stream::as_utf8(&raw[..]).read_to_end(&mut bytes)?;
        }
        Payload::Bytes(raw) => bytes.extend(raw),
    }
    Ok((bytes, form))
}

fn key(plan: &Service, input: &Input) -> Result<(Option<Vec<u8>>, ValueType), Error> {
    let (text, key_type) = match (&plan.source, &plan.framing) {
        (Source::Diffusion(_), _) => (Some(&input.topic), ValueType::String),
        (Source::Kafka(source), _) if source.key_type != ValueType::Avro => {
            (input.key.as_ref(), source.key_type)
        }
        (_, Framing::XmlMessages(XmlKey::Required(key_type))) => (input.key.as_ref(), *key_type),
        _ => (input.key.as_ref(), ValueType::String),
    };
    let key = text.map(|text| recode(plan, key_type, (Form::Text, Form::Kafka), text.as_bytes()));
    Ok((key.transpose()?, key_type))
}

fn output(plan: &Service, message: &Message<'_>, row: &Row<'_>) -> Result<Output, Error> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut output = Output { value: value(plan, message, row)?, ..Output::default() };
    let mut buffer = Vec::new();
    if let Some((template, target)) = plan.sink.destination() {
        kafka_record::render(template, message, row, target, &mut buffer)?;
        output.topic = Some(text(&buffer));
    }
    match &plan.sink {
        Sink::Kafka(sink) => {
            let mut own = kafka_record::Key::new(plan.limits);
            let sent = match own.write(sink, message, row)? {
                Some(key) => Message {
                    key: Some(key),
                    key_type: sink.key_type.unwrap_or(ValueType::String),
                    ..*message
                },
                None => *message,
            };
            buffer.clear();
            output.key = sent.key_text(&mut buffer)?.then(|| text(&buffer));
            kafka_record::headers(sink, message, row, (sent.key, row.value), &mut buffer, |name, value| {
                output.headers.push((name.to_owned(), text(value.unwrap_or_default())));
            })?;
        }
        Sink::Http(sink) => {
            for (name, template) in &sink.headers {
                kafka_record::render(template, message, row, Target::HttpHeader, &mut buffer)?;
                output.headers.push((name.clone(), text(&buffer)));
            }
        }
        Sink::Diffusion(_) | Sink::File(_) | Sink::Stdout => {}
    }
    Ok(output)
}

fn value(plan: &Service, message: &Message<'_>, row: &Row<'_>) -> Result<Option<Payload>, Error> {
    let mut json = Vec::new();
    if let Some(mut envelope) = stream::envelope_of(plan) {
        envelope.write(message, row, &mut json)?;
        return Ok(Some(Payload::Json(scalar::utf8(&json)?.to_owned())));
    }
    let Some(value) = row.value else { return Ok(None) };
    let text = recode(plan, row.value_type, (plan.sink_form, Form::Text), value)?;
    Ok(Some(match row.value_type {
        ValueType::Bytes => Payload::Bytes(text),
        ValueType::Avro => {
            let schema =
                plan.output_schema.as_deref().and_then(Schema::of_text).ok_or_else(without_schema)?;
            avro::to_json::<Text>(
                &schema,
                Default::default(),
                value,
                &mut json,
                &mut Scratch::new(plan.limits),
            )?;
            Payload::Json(scalar::utf8(&json)?.to_owned())
        }
        ValueType::Json => Payload::Json(scalar::utf8(&text)?.to_owned()),
        _ => Payload::Text(scalar::utf8(&text)?.to_owned()),
    }))
}
