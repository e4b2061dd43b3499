//! Types every chain, and turns a draft without errors into the plan.

mod context;
mod loops;
mod mend;
mod report;
mod typing;

use std::path::PathBuf;

use gateway_codec::ValueType;
use gateway_codec::wire::Form;
use gateway_manifest::{self as manifest, Framing, Manifest, Sink};

use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::kafka::REGISTRY_URL;
use crate::plan::{Arm, Chain, Draft, DraftService, Plan};
use typing::Route;

pub fn check(draft: Draft, folder: PathBuf, diagnostics: &mut Diagnostics) -> Option<Plan> {
    loops::check_groups(&draft.services, diagnostics);
    let services: Vec<_> =
        draft.services.into_iter().map(|service| check_service(service, diagnostics)).collect();
    let (services, chains) = services.into_iter().collect::<Option<_>>()?;
    (!diagnostics.has_errors()).then_some(Plan {
        manifest: Manifest { id: draft.id, services },
        chains,
        custom: draft.custom,
        folder,
    })
}

fn check_service(service: DraftService, diagnostics: &mut Diagnostics) -> Option<(manifest::Service, Chain)> {
    loops::check(&service, diagnostics);
    let mut arms = arms(&service, diagnostics)?;
    let (source, sink) = (service.source?, service.sink?);
    let fields: Vec<_> = service.fields.into_iter().map(|field| field.value).collect();
    for arm in &mut arms {
        context::inform_steps(arm, &fields, sink.manifest.as_ref()?);
    }
    let framing = source
        .framing
        .or_else(|| Some(context::framing(arms.first()?, source.manifest.as_ref()?, source.form)))?;
    let takes_lone_rows = matches!(framing, Framing::CsvRows(_));
    let output_schema = arms.iter().find_map(|arm| arm.output().schema()).map(|file| file.schema.to_string());
    let gives_avro = arms.iter().any(|arm| arm.output().value_type() == ValueType::Avro);
    if gives_avro && output_schema.is_none() && matches!(sink.manifest, Some(Sink::File(_))) && !sink.envelope
    {
        let error = Diagnostic::error("an Avro file has one schema, so its source needs a `schemaFilePath`");
        diagnostics
            .push(error.label(sink.span, "").label(source.span, "each of these values may have its own"));
    }
    if matches!(&source.manifest, Some(manifest::Source::Diffusion(it)) if it.trigger.is_some())
        && !sink.is_topic
    {
        let error = Diagnostic::error(
            "`onDemandPublication` needs a `diffusion` sink, whose clients make the demand",
        );
        diagnostics.push(error.label(sink.span, "").label(source.span, "this source waits for a demand"));
    }
    if sink.envelope && sink.form != Form::Text {
        diagnostics.push(
            Diagnostic::error("an `envelope` is JSON text, so it cannot have `encoding: CBOR`")
                .label(sink.span, ""),
        );
    }
    if sink.lacks_registry && gives_avro {
        let error = Diagnostic::error(format!("AVRO goes to Kafka through a schema registry, but `{REGISTRY_URL}` is not set"))
            .label(sink.span, "this sink is given AVRO")
            .help(format!("set `{REGISTRY_URL}` under `configuration`, or end the chain with `$Avro_to_Avro_bytes` for bare Avro"));
        diagnostics.push(error);
    }
    let types =
        |arm: &Arm| manifest::Arm { input: arm.input.value_type(), output: arm.output().value_type() };
    let manifest = manifest::Service {
        name: service.name,
        source: source.manifest?,
        source_form: source.form,
        framing,
        input_schema: arms.iter().find_map(|arm| arm.input.schema()).map(|file| file.schema.to_string()),
        settings: service.settings,
        csv_header: context::csv_header(arms.first()?),
        sink_form: sink.form,
        converters: service.converters.into_iter().flatten().map(|converter| converter.name).collect(),
        arms: arms.iter().map(types).collect(),
        output_schema,
        sink: sink.manifest?,
        envelope: sink.envelope,
        on_error: service.on_error,
        dead_letter_topic: service.dead_letter_topic,
        starts_paused: service.starts_paused,
        limits: service.limits,
    };
    Some((
        manifest,
        Chain {
            source_form: source.form,
            sink_form: sink.form,
            classifier: source.classifier,
            arms,
            fields,
            takes_lone_rows,
        },
    ))
}

/// One arm for each of the source's types that fits. If none does, the nearest miss is reported.
fn arms(service: &DraftService, diagnostics: &mut Diagnostics) -> Option<Vec<Arm>> {
    let route = Route::of(service);
    let inputs: Vec<_> = match service.source.as_ref().filter(|source| !source.types.is_empty()) {
        Some(source) => source.types.iter().map(Some).collect(),
        None => vec![None],
    };
    let typings = inputs.into_iter().map(|input| route.follow(input));
    let (fits, misses): (Vec<_>, Vec<_>) = typings.partition(|typing| typing.mismatches.is_empty());
    if !fits.is_empty() {
        return fits.into_iter().map(|typing| typing.arm).collect();
    }
    let nearest = misses.into_iter().rev().max_by_key(|typing| typing.mismatches[0].at)?;
    for mismatch in &nearest.mismatches {
        report::mismatch(service, &route, nearest.input.as_ref(), mismatch)
            .into_iter()
            .for_each(|error| diagnostics.push(error));
    }
    None
}

/// Such as `JSON, STRING or a number`.
fn describe_types(types: &[ValueType]) -> String {
    let numbers = types.iter().filter(|found| found.is_number()).count();
    let mut names: Vec<&str> =
        types.iter().filter(|found| numbers < 2 || !found.is_number()).map(|found| found.name()).collect();
    names.extend((numbers >= 2).then_some("a number"));
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}
