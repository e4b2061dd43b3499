//! Deltas: any bytes can be applied, and applying a diff gives the new value.

#![no_main]

use gateway_diffusion::protocol::delta::{apply, diff};

const LIMIT: usize = 8192;

libfuzzer_sys::fuzz_target!(|input: (&[u8], &[u8])| {
    let (old, other) = input;
    // As a delta, `other` gives a value that has much in common with the old one.
    let mut edited = Vec::new();
    apply(old, other, LIMIT, &mut edited).ok();
    assert!(edited.len() <= LIMIT);
    for new in [other, &edited] {
        let Some(delta) = diff(old, new) else { continue };
        assert!((2..new.len()).contains(&delta.len()));
        let mut rebuilt = Vec::new();
        apply(old, &delta, new.len(), &mut rebuilt).unwrap();
        assert_eq!(rebuilt, new);
    }
});
