//! The usual library for each of the other converters' jobs.

use std::io::Write;

use anyhow::{Result, bail};
use cbor4ii::core::utils::{IoWriter, SliceReader};
use serde::ser::{SerializeSeq, Serializer};
use serde::{Deserialize, Serialize};
use serde_avro_fast::ser::SerializerConfig;
use serde_json::value::RawValue;

use crate::shapes::Flat;
use crate::{Peer, peer};

/// The flat shape with every value as text, which is what CSV and XML give.
#[derive(Serialize, Deserialize)]
struct Cells<'a> {
    symbol: &'a str,
    venue: &'a str,
    sequence: &'a str,
    timestamp: &'a str,
    bid: &'a str,
    ask: &'a str,
    size: &'a str,
    halted: &'a str,
}

#[derive(Serialize, Deserialize)]
struct Ticks<'a> {
    #[serde(borrow)]
    tick: Vec<Cells<'a>>,
}

/// The peer of the service of this name. `schema` is the flat one.
pub fn of(service: &str, schema: &str) -> Result<Peer> {
    Ok(match service {
        "csv-to-json" => csv_to_json(),
        "csv-rows-to-avro" => csv_to_avro(schema)?,
        "json-to-csv" => peer("rust-sonic-rs+csv", |json, out| {
            let mut writer = csv::WriterBuilder::new().buffer_capacity(1024).from_writer(out);
            sonic_rs::from_slice::<Vec<Flat<'_>>>(json)?.iter().try_for_each(|row| writer.serialize(row))?;
            Ok(writer.flush()?)
        }),
        "xml-to-json" => peer("rust-quick-xml+sonic-rs", |xml, out| {
            Ok(sonic_rs::to_writer(out, &quick_xml::de::from_str::<Ticks<'_>>(str::from_utf8(xml)?)?)?)
        }),
        "cbor-to-string" => peer("rust-serde-transcode", |cbor, out| {
            let mut reader = cbor4ii::serde::Deserializer::new(SliceReader::new(cbor));
            Ok(serde_transcode::transcode(&mut reader, &mut serde_json::Serializer::new(out))?)
        }),
        "string-to-cbor" => peer("rust-serde-transcode", |json, out| {
            let mut writer = cbor4ii::serde::Serializer::new(IoWriter::new(out));
            Ok(serde_transcode::transcode(&mut serde_json::Deserializer::from_slice(json), &mut writer)?)
        }),
        "split" => peer("rust-serde_json", |json, out| {
            let elements = serde_json::from_slice::<Vec<&RawValue>>(json)?;
            Ok(elements.iter().try_for_each(|element| out.write_all(element.get().as_bytes()))?)
        }),
        "custom" => peer("rust-serde_json", |json, out| {
            Ok(serde_json::to_writer(out, &serde_json::from_slice::<serde_json::Value>(json)?)?)
        }),
        "string-to-double" => peer("rust-std", |text, out| {
            Ok(write!(out, "{:?}", str::from_utf8(text)?.trim().parse::<f64>()?)?)
        }),
        "string-to-long" => {
            peer("rust-std", |text, out| Ok(write!(out, "{}", str::from_utf8(text)?.parse::<i64>()?)?))
        }
        _ => bail!("no peer for `{service}`"),
    })
}

type TakeRow<'a> = dyn FnMut(&csv::StringRecord, &csv::StringRecord) -> Result<()> + 'a;

/// Calls `take` with each row and the header. Building a reader costs more than a short text, so one is kept.
fn csv_rows() -> impl FnMut(&[u8], &mut TakeRow<'_>) -> Result<()> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).from_reader(std::io::Cursor::new(Vec::new()));
    let (mut header, mut row) = (csv::StringRecord::new(), csv::StringRecord::new());
    move |text, take| {
        text.clone_into(reader.get_mut().get_mut());
        reader.seek_raw(std::io::SeekFrom::Start(0), csv::Position::new())?;
        reader.read_record(&mut header)?;
        while reader.read_record(&mut row)? {
            take(&row, &header)?;
        }
        Ok(())
    }
}

fn csv_to_json() -> Peer {
    struct Row<'a>(&'a csv::StringRecord, &'a csv::StringRecord);
    impl Serialize for Row<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map(self.1.iter().zip(self.0))
        }
    }
    let mut rows = csv_rows();
    peer("rust-csv+sonic-rs", move |text, out| {
        let mut writer = sonic_rs::Serializer::new(out);
        let mut array = writer.serialize_seq(None)?;
        rows(text, &mut |row, header| Ok(array.serialize_element(&Row(row, header))?))?;
        Ok(array.end()?)
    })
}

fn csv_to_avro(schema: &str) -> Result<Peer> {
    let (mut rows, mut config) = (csv_rows(), SerializerConfig::new(Box::leak(Box::new(schema.parse()?))));
    Ok(peer("rust-csv+serde_avro_fast", move |text, out| {
        rows(text, &mut |row, header| {
            serde_avro_fast::to_datum(&row.deserialize::<Flat<'_>>(Some(header))?, &mut *out, &mut config)?;
            Ok(())
        })
    }))
}
