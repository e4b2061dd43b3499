//! One message through one service's chain, with no connection.

pub mod convert;
pub mod rehearse;

use std::sync::Arc;

use gateway_codec::avro::schema::Kind;
use gateway_codec::avro::{Datum, Schema};
use gateway_codec::batch::Batch;
use gateway_codec::chain::{AtStage, Fault, Stage};
use gateway_codec::json::Scratch;
use gateway_codec::message::Message;
use gateway_codec::registry::WriterSchemas;
use gateway_codec::rows::Rows;
use gateway_codec::wire::{self, Form};
use gateway_codec::{Error, ValueType};
use gateway_manifest::{Service, Setting, Source};

use crate::NewChain;
use crate::dead_letter::describe_stage;

/// What Diffusion holds for a null value.
const CBOR_NULL: [u8; 1] = [0xf6];

/// The payload's type: the one that is asked for, or else the likeliest.
fn input_type(plan: &Service, wanted: Option<ValueType>) -> anyhow::Result<ValueType> {
    let taken: Vec<ValueType> = plan.arms.iter().map(|arm| arm.input).collect();
    let names: Vec<_> = taken.iter().map(|it| it.name()).collect();
    anyhow::ensure!(wanted.is_none_or(|it| taken.contains(&it)), "this service takes {}", names.join(" or "));
    Ok(wanted.unwrap_or(taken[0]))
}

/// The form in which a user holds a payload. Only a source with `encoding: CBOR` has users who hold CBOR.
fn users_form(plan: &Service) -> Form {
    let is_cbor = !matches!(plan.source, Source::Diffusion(_)) && plan.source_form == Form::Diffusion;
    if is_cbor { Form::Diffusion } else { Form::Text }
}

/// The message's value is in `form`, and AVRO is a bare datum.
fn run_chain(
    plan: &Service,
    chain: NewChain,
    message: Message<'_>,
    form: Form,
) -> Result<(Batch, Rows), Fault> {
    let (mut batch, mut rows, mut value) = (Batch::default(), Rows::default(), Vec::new());
    if let Some(payload) = message.value {
        plan.limits.check_size(payload.len()).at(Stage::Source)?;
        value = recode(plan, message.value_type, (form, plan.source_form), payload).at(Stage::Source)?;
    }
    let is_null = matches!(plan.source, Source::Diffusion(_))
        && message.value_type != ValueType::Bytes
        && value == CBOR_NULL;
    if message.value_type == ValueType::Avro && plan.source_form == Form::Kafka {
        batch.writer_schemas = Some(as_if_registered(plan, &mut value));
    }
    batch.push(&Message { value: message.value.filter(|_| !is_null).map(|_| &value[..]), ..message });
    chain(plan.limits, &plan.settings.iter().map(Setting::text).collect::<Vec<_>>()).run(&batch, &mut rows);
    Ok((batch, rows))
}

pub fn recode(
    plan: &Service,
    value_type: ValueType,
    (from, to): (Form, Form),
    value: &[u8],
) -> Result<Vec<u8>, Error> {
    if from == to || value_type == ValueType::Json && from == Form::Text && to == Form::Kafka {
        return Ok(value.to_vec());
    }
    let mut out = Vec::new();
    wire::recode(value_type, from, to, value, &mut out, &mut Scratch::new(plan.limits)).map(|()| out)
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
    schemas.insert(0, schema.ok_or_else(without_schema));
    Arc::new(schemas)
}

fn without_schema() -> Error {
    Error::new("without a registry, only a source with a `schemaFilePath` can read AVRO")
}

fn describe_failures(plan: &Service, rows: &Rows) -> Vec<String> {
    let index = |origin| rows.element(origin).map(|element| element.index);
    rows.failures().iter().map(|failure| describe(plan, &failure.fault, index(failure.origin))).collect()
}

fn describe(plan: &Service, fault: &Fault, element: Option<usize>) -> String {
    let error = element.into_iter().fold(fault.error.clone(), Error::at_index);
    let path =
        Some(error.path()).filter(|path| !path.is_empty()).map_or(String::new(), |path| format!("{path}: "));
    format!("at {}: {path}{}", describe_stage(plan, fault.stage), error.full_reason())
}
