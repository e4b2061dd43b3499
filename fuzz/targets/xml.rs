//! `$XML_to_JSON` gives valid JSON, and `<Messages>` valid messages.

#![no_main]

use std::cell::RefCell;

use gateway_codec::ValueType;
use gateway_codec::json::Text;
use gateway_codec::xml::messages::{Document, Types};
use gateway_codec::xml::{Options, Reader};
use gateway_fuzz::json::assert_valid;
use gateway_fuzz::{LIMITS, output};

thread_local! {
    /// Kept, as a lane keeps them, so that one document can spoil the next.
    static READERS: RefCell<[Reader; 2]> = RefCell::new([
        Options { arrays: vec!["a".into(), "b/c".into()], ..Options::default() },
        Options { schema: Some(include_str!("../deployment/rich.avsc").into()), ..Options::default() },
    ].map(|options| Reader::new(options, LIMITS)));
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    READERS.with_borrow_mut(|readers| {
        for reader in readers {
            if let Ok(json) = output(|out, _| reader.convert::<Text>(input, out)) {
                assert_valid(&json);
            }
        }
    });
    let Ok(text) = str::from_utf8(input) else { return };
    for value in [ValueType::String, ValueType::Json, ValueType::Xml, ValueType::Bytes, ValueType::Long] {
        let types = Types { value, key: ValueType::String, needs_key: false };
        let Ok(document) = Document::read(text, types, LIMITS) else { continue };
        for message in document.messages() {
            str::from_utf8(message.key.unwrap_or_default()).unwrap();
            message.headers.iter().for_each(|(name, _)| _ = str::from_utf8(name).unwrap());
            if matches!(value, ValueType::String | ValueType::Json | ValueType::Xml) {
                str::from_utf8(message.value.unwrap_or_default()).unwrap();
            }
        }
    }
});
