//! The manual's examples, built and run.

use std::fs;

use crate::{gatewayc, said, shell};

/// Each fenced block's heading, and its text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

#[test]
fn the_converters_do_what_the_manual_shows() {
    let pages =
        [include_str!("../../../docs/converters.md"), include_str!("../../../docs/custom-converters.md")]
            .concat();
    let folder = tempfile::tempdir().unwrap();
    let (mut pipeline, mut console) = ("services:\n".to_owned(), "\n".to_owned());
    for (heading, text) in blocks(&pages) {
        match heading.split_once(' ') {
            Some((_, name)) => fs::write(folder.path().join(name), text).unwrap(),
            None if heading == "yaml" => pipeline += text,
            None => console += text,
        }
    }
    for name in pages.split('`').filter(|it| it.starts_with('$') && it[1..].starts_with(char::is_uppercase)) {
        assert!(pipeline.contains(name), "{name} has no example");
    }
    fs::write(folder.path().join("gateway.yaml"), pipeline).unwrap();
    let built = gatewayc(folder.path(), &["build", ".", "-o", "gateway", "--debug"]);
    assert!(built.status.success(), "{}", said(&built));
    let examples: Vec<_> =
        console.split("\n$ ").skip(1).map(|it| it.split_once('\n').unwrap_or((it, ""))).collect();
    assert!(examples.len() > 10);
    for (command, shown) in examples {
        assert_eq!(shell(folder.path(), command).trim_end(), shown.trim_end(), "{command}");
    }
}
