//! The `convert` command: standard input through a chain, to standard output.

use std::io::{self, Read, Write};

use anyhow::Context;
use gateway_codec::ValueType;
use gateway_codec::chain::{AtStage, Stage};
use gateway_codec::message::Message;
use gateway_codec::wire::Form;
use gateway_manifest::Service;

use super::{describe, describe_failures, input_type, recode, run_chain, users_form};
use crate::{Deployment, NewChain, settings, stream};

/// Whether the payload converted.
pub fn run(deployment: Deployment, name: &str, wanted: Option<ValueType>) -> anyhow::Result<bool> {
    let (mut plan, chain) = settings::select_one(deployment, name)?;
    plan.resolve_settings(&settings::read)?;
    let value_type = input_type(&plan, wanted)?;
    let input: Box<dyn Read> = match stream::takes_text(&plan, value_type, users_form(&plan)) {
        true => Box::new(stream::as_utf8(io::stdin())),
        false => Box::new(io::stdin()),
    };
    let (mut input, mut payload) = (input.take(plan.limits.max_message_bytes as u64 + 1), Vec::new());
    input.read_to_end(&mut payload).context("cannot read standard input")?;
    let message = Message { topic: "stdin", value: Some(&payload), value_type, ..Message::default() };
    match convert(&plan, chain, message) {
        Ok(output) => stream::print(&output).context("cannot write standard output").map(|()| true),
        Err(reasons) => {
            let _ = reasons.iter().try_for_each(|reason| writeln!(io::stderr(), "error: {reason}"));
            Ok(false)
        }
    }
}

fn convert(plan: &Service, chain: NewChain, message: Message<'_>) -> Result<Vec<u8>, Vec<String>> {
    let failed = |fault| vec![describe(plan, &fault, None)];
    let (_, rows) = run_chain(plan, chain, message, users_form(plan)).map_err(failed)?;
    if !rows.failures().is_empty() {
        return Err(describe_failures(plan, &rows));
    }
    let mut output = Vec::new();
    for row in rows.iter() {
        let is_text = !stream::is_raw(row.value_type, Form::Text);
        match row.value.map(|value| recode(plan, row.value_type, (plan.sink_form, Form::Text), value)) {
            Some(text) => output.extend(text.at(Stage::Sink).map_err(failed)?),
            None if is_text => output.extend_from_slice(b"null"),
            None => {}
        }
        let ends_line = plan.csv_header.is_some() && output.ends_with(b"\n");
        output.extend((is_text && rows.len() > 1 && !ends_line).then_some(b'\n'));
    }
    Ok(output)
}
