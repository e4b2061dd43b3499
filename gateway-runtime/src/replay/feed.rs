//! Makes of a letter what its source once gave the chain.

use std::sync::Arc;

use anyhow::{bail, ensure};
use gateway_codec::ValueType;
use gateway_codec::avro::container::MAGIC;
use gateway_codec::batch::Resumption;
use gateway_codec::message::Message;
use gateway_codec::wire::Form;
use gateway_manifest::Framing;

use crate::dead_letter::{Letter, LetterStage};
use crate::offline::recode;
use crate::spine::{Inlet, Service};
use crate::stream::Feed;

pub struct Feeder<'a> {
    service: &'a Arc<Service>,
    headers: Vec<u8>,
    #[cfg(feature = "kafka")]
    schemas: Option<crate::kafka::Schemas>,
}

impl<'a> Feeder<'a> {
    pub fn new(service: &'a Arc<Service>) -> anyhow::Result<Self> {
        Ok(Self {
            service,
            headers: Vec::new(),
            #[cfg(feature = "kafka")]
            schemas: match &service.plan.source {
                gateway_manifest::Source::Kafka(settings) => crate::kafka::Schemas::new(service, settings)?,
                _ => None,
            },
        })
    }

    /// How many messages the line has become. `None` if the service began to end first.
    pub fn push(&mut self, line: &[u8], inlet: &mut Inlet) -> anyhow::Result<Option<u64>> {
        let line = String::from_utf8_lossy(line);
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            return Ok(Some(0));
        }
        let (plan, letter) = (&self.service.plan, Letter::parse(line)?);
        ensure!(!letter.truncated, "it has only the start of its message");
        let mut message = letter.message(&mut self.headers);
        if is_whole_input(&plan.framing, &letter, &message)? {
            let body = message.value.unwrap_or_default();
            let mut feed = Feed::of_body(self.service, inlet, message.topic, message.headers, body);
            return Ok(feed.cut().ok().map(|()| feed.count));
        }
        let recoded;
        if let Some(value) =
            message.value.filter(|_| letter.element.is_none() && letter.form != plan.source_form)
        {
            ensure!(letter.value_type != ValueType::Avro, "it is Avro from another kind of source");
            recoded = recode(plan, letter.value_type, (letter.form, plan.source_form), value)?;
            message.value = Some(&recoded);
        }
        #[cfg(feature = "kafka")]
        if let Some(schemas) = &mut self.schemas
            && !schemas.wait_for(&message)?
        {
            return Ok(None);
        }
        match &letter.element {
            Some(place) => {
                let is_cbor = letter.form == Form::Diffusion;
                inlet.push_element(
                    &message,
                    Resumption { index: place.index, next_converter: place.next_converter, is_cbor },
                );
            }
            None => inlet.push(&message),
        }
        Ok(Some(1))
    }
}

/// Whether its source refused a file or a document before cutting it into messages.
fn is_whole_input(framing: &Framing, letter: &Letter, message: &Message<'_>) -> anyhow::Result<bool> {
    Ok(match framing {
        _ if letter.stage != LetterStage::Source => false,
        Framing::XmlMessages(_) | Framing::CsvRows(_) => letter.offset.is_none() && letter.row.is_none(),
        Framing::AvroValues if message.value.unwrap_or_default().starts_with(MAGIC) => true,
        Framing::AvroValues => bail!("it is a part of an Avro file, without that file's schema"),
        _ => false,
    })
}
