//! Topic selectors: a selector on the first line, and a path on each of the others.

#![no_main]

use gateway_diffusion::Selector;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut lines = input.split('\n');
    let Ok(selector) = Selector::parse(lines.next().unwrap_or_default()) else { return };
    // What a server is sent must select what the session expects.
    let sent = Selector::parse(selector.as_str()).unwrap();
    for path in lines.filter(|path| !path.split('/').any(str::is_empty)) {
        assert_eq!(sent.try_matches(path), selector.try_matches(path));
        assert!(Selector::parse(Selector::path(path).as_str()).unwrap().matches(path));
    }
});
