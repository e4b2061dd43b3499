//! What a step, or a stream, learns from the steps around it.

use gateway_codec::avro::schema::{Kind, NodeId, Schema};
use gateway_codec::wire::Form;
use gateway_codec::{ValueType, csv};
use gateway_manifest::{Framing, Sink, Source};

use crate::converter::Operation;
use crate::plan::{Arm, Step};

pub fn inform_steps(arm: &mut Arm, fields: &[Vec<String>], sink: &Sink) {
    let mut has_only_text = false;
    for index in 0..arm.steps.len() {
        let Some((step, later)) = arm.steps[index..].split_first_mut() else { break };
        match &mut step.operation {
            Operation::JsonToAvro(_, options) => options.empty_is_absent = has_only_text,
            Operation::CsvToJson(options) => options.expected_names = expected_names(later, fields),
            Operation::XmlToJson(options) => {
                if let Some(Operation::JsonToAvro(file, _)) = later.first().map(|next| &next.operation) {
                    options.schema = Some(file.schema.to_string());
                }
            }
            Operation::JsonToCsv(options) => {
                // Only there is a spreadsheet likely to open the text.
                options.escape_formulas.get_or_insert(matches!(sink, Sink::File(_) | Sink::Stdout));
            }
            _ => {}
        }
        has_only_text = step.output.shape().is_csv() || matches!(step.operation, Operation::XmlToJson(_));
    }
}

/// The keys that the next reader of CSV's rows knows, which a header may spell in another case.
fn expected_names(later: &[Step], fields: &[Vec<String>]) -> Vec<String> {
    let passes_rows_on = |step: &&Step| {
        matches!(step.operation, Operation::Split | Operation::To(ValueType::Json | ValueType::String))
    };
    match later.iter().find(|step| !passes_rows_on(step)).map(|step| &step.operation) {
        Some(Operation::JsonToAvro(file, _)) => field_names(&file.schema, file.schema.root()),
        Some(Operation::JsonToCsv(options)) => options.headers.clone().unwrap_or_default(),
        Some(_) => Vec::new(),
        None => fields.iter().filter_map(|path| path.first().cloned()).collect(),
    }
}

fn field_names(schema: &Schema, node: NodeId) -> Vec<String> {
    match &schema[node].kind {
        Kind::Record { fields, .. } => fields.iter().map(|field| field.name.clone()).collect(),
        Kind::Array(items) => field_names(schema, *items),
        Kind::Union(branches) => branches.iter().flat_map(|branch| field_names(schema, *branch)).collect(),
        _ => Vec::new(),
    }
}

/// The first steps say what one message of a stream is.
pub fn framing(arm: &Arm, source: &Source, form: Form) -> Framing {
    if !matches!(source, Source::File(_) | Source::Http(_) | Source::Stdin) || form != Form::Text {
        return Framing::Whole;
    }
    let mut operations = arm.steps.iter().map(|step| &step.operation);
    match (arm.input.value_type(), operations.next(), operations.next()) {
        (_, Some(Operation::CsvToJson(options)), Some(Operation::Split)) => Framing::CsvRows(options.clone()),
        (_, Some(Operation::CsvToJson(_) | Operation::XmlToJson(_)), _) | (ValueType::Xml, ..) => {
            Framing::Document
        }
        (ValueType::Bytes, ..) => Framing::Whole,
        (ValueType::Avro, ..) => Framing::AvroValues,
        (ValueType::Json, ..) | (ValueType::String, Some(Operation::To(ValueType::Json)), _) => {
            Framing::JsonValues
        }
        _ => Framing::Lines,
    }
}

/// If the chain ends in CSV, the header that it writes, which may be empty.
pub fn csv_header(arm: &Arm) -> Option<String> {
    let mut operations = arm.steps.iter().rev().map(|step| &step.operation);
    match operations.find(|operation| !matches!(operation, Operation::To(ValueType::String)))? {
        Operation::JsonToCsv(options) => {
            Some(String::from_utf8_lossy(csv::Writer::new(options.clone()).header_line()).into_owned())
        }
        _ => None,
    }
}
