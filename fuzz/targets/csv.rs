//! The CSV reader against the `csv` crate.

#![no_main]

use gateway_codec::Result;
use gateway_codec::csv::{ReadOptions, Reader};
use gateway_codec::json::Text;
use gateway_fuzz::json::assert_valid;
use gateway_fuzz::{LIMITS, is_over_limit, output};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for skip_rows in [0, 1] {
        if let Ok(json) = read(ReadOptions { skip_rows, ..ReadOptions::default() }, input) {
            assert_valid(&json);
        }
    }
    let options = ReadOptions { headers: Some(Vec::new()), delimiter: Some(b','), ..ReadOptions::default() };
    let ours = read(options, input);
    let Ok(text) = str::from_utf8(input) else { return };
    // Only we obey a `sep=` line, may count a space as part of the delimiter, and drop one after a quote.
    if ["sep=", ", ", "\" ", "\"\t"].iter().any(|it| text.contains(it)) {
        return;
    }
    let ours: Vec<Vec<String>> = match ours {
        Ok(json) => serde_json::from_slice(&json).unwrap(),
        // `csv` makes the best of stray and unclosed quotes.
        Err(error) => return assert!(is_over_limit(&error) || error.reason().contains("quote"), "{error}"),
    };
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(input);
    let theirs = reader.records().map(|row| row.unwrap().iter().map(str::to_owned).collect());
    // We skip blank rows unless a cell is quoted, which `csv` does not tell.
    let is_filled = |row: &Vec<String>| row.iter().any(|cell| !cell.trim_matches([' ', '\t']).is_empty());
    assert_eq!(Vec::from_iter(ours.into_iter().filter(is_filled)), Vec::from_iter(theirs.filter(is_filled)));
});

fn read(options: ReadOptions, input: &[u8]) -> Result<Vec<u8>> {
    output(|out, _| Reader::<Text>::new(options, LIMITS).convert(input, out))
}
