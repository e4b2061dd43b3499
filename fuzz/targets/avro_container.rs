//! Avro's container files: those that `apache-avro` writes, whole and damaged, and any bytes.

#![no_main]

use apache_avro::{Codec, Writer};
use gateway_codec::avro::container::{Block, Header};
use gateway_codec::avro::{self, Options};
use gateway_codec::json::{Scratch, Text};
use gateway_fuzz::{LIMITS, apache, output, schemas};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

const MOST_VALUES: usize = 8;
const SNAPPY_HEADER: &[u8] = b"Obj\x01\x02\x14avro.codec\x0csnappy\x000123456789abcdef";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    read(input);
    Header::read(SNAPPY_HEADER).unwrap().0.decompress(input, LIMITS).ok();
    check_written_file(Unstructured::new(input)).ok();
});

fn check_written_file(mut input: Unstructured<'_>) -> Result<()> {
    let schema = schemas::arbitrary(&mut input)?;
    let (is_compressed, place, damage): (bool, u16, u8) = input.arbitrary()?;
    let codec = if is_compressed { Codec::Deflate(Default::default()) } else { Codec::Null };
    let builder = Writer::builder().schema(&schema.theirs).writer(Vec::new());
    let mut writer = builder.codec(codec).marker([7; 16]).block_size(20).build().unwrap();
    let (mut rest, mut values) = (input.take_rest(), Vec::new());
    while values.len() < MOST_VALUES
        && let Some((_, length)) = first_value(&schema.ours, rest)
    {
        let value = apache::read(&schema.theirs, &mut rest.split_off(..length).unwrap()).unwrap();
        writer.append_value_ref(&value).unwrap();
        values.push(value);
    }
    let mut file = writer.into_inner().unwrap();
    let texts = read(&file).unwrap();
    assert_eq!(texts.len(), values.len());
    texts.iter().zip(&values).for_each(|(text, value)| apache::assert_is(text, value));

    let place = usize::from(place) % file.len();
    file[place] ^= damage;
    read(&file);
    Ok(())
}

/// Each value's JSON.
fn read(file: &[u8]) -> Option<Vec<Vec<u8>>> {
    let (header, length) = Header::read(file)?;
    let (schema, mut rest, mut texts) = (header.schema()?, &file[length..], Vec::new());
    while !rest.is_empty() {
        let block = Block::read(rest)?;
        let bytes = rest.split_off(..block.length()).filter(|bytes| bytes.ends_with(&header.marker))?;
        let mut values = &header.decompress(&bytes[block.start..block.end], LIMITS).ok()?[..];
        for _ in 0..block.count.min(MOST_VALUES as u64) {
            let (text, length) = first_value(&schema, values)?;
            texts.push(text);
            values = &values[length..];
        }
    }
    Some(texts)
}

fn first_value(schema: &avro::Schema, bytes: &[u8]) -> Option<(Vec<u8>, usize)> {
    let length = avro::first_length(schema, bytes, &mut Scratch::new(LIMITS)).ok()?;
    let datum = &bytes[..length];
    let text = output(|out, scratch| avro::to_json::<Text>(schema, Options::default(), datum, out, scratch));
    Some((text.ok()?, length))
}
