//! The `convert` command: one payload through one service's chain, with no connection.

use std::io::{self, Read, Write};
use std::sync::Arc;

use anyhow::{Context, ensure};
use gateway_codec::avro::schema::Kind;
use gateway_codec::avro::{Datum, Schema};
use gateway_codec::batch::Batch;
use gateway_codec::chain::{Chain, Fault, Stage};
use gateway_codec::json::Scratch;
use gateway_codec::message::Message;
use gateway_codec::registry::WriterSchemas;
use gateway_codec::rows::Rows;
use gateway_codec::wire::{self, Form};
use gateway_codec::{Error, ValueType};
use gateway_manifest::{Service, Setting, Source};

use crate::dead_letter::describe_stage;
use crate::{Deployment, settings, stream};

/// What Diffusion holds for a null value.
const CBOR_NULL: [u8; 1] = [0xf6];

/// Whether the payload converted.
pub fn run(deployment: Deployment, name: String, wanted: Option<ValueType>) -> anyhow::Result<bool> {
    let (manifest, chains) = settings::select(deployment, &[name])?;
    let mut plan = manifest.services.into_iter().next().context("there is no such service")?;
    plan.settings = gateway_manifest::resolve(&plan.settings, settings::read)?;
    let taken: Vec<ValueType> = plan.arms.iter().map(|arm| arm.input).collect();
    let value_type = wanted.unwrap_or(taken[0]);
    ensure!(
        taken.contains(&value_type),
        "this service takes {}",
        taken.iter().map(|it| it.name()).collect::<Vec<_>>().join(" or ")
    );

    // Only a source with `encoding: CBOR` has users who hold CBOR.
    let is_cbor = !matches!(plan.source, Source::Diffusion(_)) && plan.source_form == Form::Diffusion;
    let form = if is_cbor { Form::Diffusion } else { Form::Text };
    let mut input: Box<dyn Read> = match stream::takes_text(&plan, value_type, form) {
        true => Box::new(stream::as_utf8(io::stdin())),
        false => Box::new(io::stdin()),
    };
    let mut payload = Vec::new();
    input
        .by_ref()
        .take(plan.limits.max_message_bytes as u64 + 1)
        .read_to_end(&mut payload)
        .context("cannot read standard input")?;

    let mut chain = chains[0](plan.limits, &plan.settings.iter().map(Setting::text).collect::<Vec<_>>());
    match convert(&plan, &mut *chain, value_type, form, payload) {
        Ok(output) => {
            let mut stdout = io::stdout().lock();
            stdout
                .write_all(&output)
                .and_then(|()| stdout.flush())
                .context("cannot write standard output")
                .map(|()| true)
        }
        Err(reasons) => {
            let _ = writeln!(io::stderr(), "{}", reasons.join("\n"));
            Ok(false)
        }
    }
}

fn convert(
    plan: &Service,
    chain: &mut dyn Chain,
    value_type: ValueType,
    form: Form,
    payload: Vec<u8>,
) -> Result<Vec<u8>, Vec<String>> {
    let mut scratch = Scratch::new(plan.limits);
    let failure_at = |stage| move |error| vec![describe(plan, &Fault { stage, error }, None)];
    let is_same = |value_type, from, to| {
        from == to || value_type == ValueType::Json && from == Form::Text && to == Form::Kafka
    };
    let mut recode =
        |value_type, from, to, value: &[u8], out: &mut Vec<u8>| match is_same(value_type, from, to) {
            true => {
                out.extend_from_slice(value);
                Ok(())
            }
            false => wire::recode(value_type, from, to, value, out, &mut scratch),
        };
    let mut value = Vec::new();
    let read = plan
        .limits
        .check_size(payload.len())
        .and_then(|()| recode(value_type, form, plan.source_form, &payload, &mut value));
    read.map_err(failure_at(Stage::Source))?;
    let is_null =
        matches!(plan.source, Source::Diffusion(_)) && value_type != ValueType::Bytes && value == CBOR_NULL;

    let (mut batch, mut rows) = (Batch::default(), Rows::default());
    if value_type == ValueType::Avro && plan.source_form == Form::Kafka {
        batch.writer_schemas = Some(as_if_registered(plan, &mut value));
    }
    batch.push(&Message {
        topic: "stdin",
        value: (!is_null).then_some(&value),
        value_type,
        ..Message::default()
    });
    chain.run(&batch, &mut rows);
    if !rows.failures().is_empty() {
        let index = |origin| rows.element(origin).map(|element| element.index);
        return Err(rows
            .failures()
            .iter()
            .map(|failure| describe(plan, &failure.fault, index(failure.origin)))
            .collect());
    }
    let mut output = Vec::new();
    for row in rows.iter() {
        let is_text = !stream::is_raw(row.value_type, Form::Text);
        match row.value {
            Some(value) => recode(row.value_type, plan.sink_form, Form::Text, value, &mut output)
                .map_err(failure_at(Stage::Sink))?,
            None if is_text => output.extend_from_slice(b"null"),
            None => {}
        }
        let ends_line = plan.csv_header.is_some() && output.ends_with(b"\n");
        output.extend((is_text && rows.len() > 1 && !ends_line).then_some(b'\n'));
    }
    Ok(output)
}

/// Gives a bare datum the prefix of a schema id, under which the source's own schema is found.
fn as_if_registered(plan: &Service, datum: &mut Vec<u8>) -> Arc<WriterSchemas> {
    let schema = plan.input_schema.as_deref().and_then(Schema::of_text);
    let is_bytes = schema.as_ref().is_some_and(|schema| schema[schema.root()].kind == Kind::Bytes);
    // A registered `bytes` has no length of its own.
    let length =
        Datum::new(datum).bytes().ok().filter(|_| is_bytes).map_or(0, |bytes| datum.len() - bytes.len());
    datum.splice(..length, [0; 5]);
    let schemas = WriterSchemas::default();
    schemas.insert(
        0,
        schema.ok_or_else(|| {
            Error::new("without a registry, only a source with a `schemaFilePath` can read AVRO")
        }),
    );
    Arc::new(schemas)
}

fn describe(plan: &Service, fault: &Fault, element: Option<usize>) -> String {
    let error = element.into_iter().fold(fault.error.clone(), Error::at_index);
    let path =
        Some(error.path()).filter(|path| !path.is_empty()).map_or(String::new(), |path| format!("{path}: "));
    format!("error: at {}: {path}{}", describe_stage(plan, fault.stage), error.full_reason())
}
