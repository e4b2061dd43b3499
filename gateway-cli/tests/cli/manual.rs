//! The manual's examples, built and run.

use std::fs;

use crate::commands::{assert_fits_the_editors_schema, new_repository};
use crate::{gatewayc, printed, said, shell};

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
    assert_fits_the_editors_schema(&pipeline);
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

/// Each page starts from a new repository. A block is the file that it names, or else the pipeline.
#[test]
fn every_pipeline_and_test_in_the_manual_compiles() {
    const SERVICE: &str =
        "services: [{serviceName: s, from: {stdin: {valueType: STRING}}, to: {kafka: {topic: t}}}]";
    let mut count = 0;
    for page in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs")).unwrap() {
        let path = page.unwrap().path();
        if path.extension().is_none_or(|it| it != "md") || path.to_str().unwrap().ends_with("converters.md") {
            continue;
        }
        let (page, folder) = (fs::read_to_string(&path).unwrap(), new_repository());
        for (heading, text) in blocks(&page) {
            let name = heading
                .split_once(' ')
                .map(|(_, name)| name)
                .or((heading == "yaml").then_some("gateway.yaml"));
            let Some(name) = name else { continue };
            let is_connection = name == "gateway.yaml" && !text.contains("services:");
            let text = format!("{text}{}", if is_connection { SERVICE } else { "" });
            fs::write(folder.path().join(name), &text).unwrap();
            let done = match name {
                "gateway.yaml" => {
                    assert_fits_the_editors_schema(&text);
                    gatewayc(folder.path(), &["build", "--debug"])
                }
                "tests/orders.yaml" => gatewayc(folder.path(), &["test"]),
                _ => continue,
            };
            assert!(done.status.success(), "{path:?}: {}{}", printed(&done), said(&done));
            count += 1;
        }
    }
    assert!(count > 10);
}

#[test]
fn the_tutorial_shows_what_a_new_repository_does() {
    let folder = new_repository();
    assert!(
        include_str!("../../../docs/tutorial.md").contains(&printed(&gatewayc(folder.path(), &["explain"])))
    );
    crate::commands::edit(&folder.path().join("gateway.yaml"), "${topic}", "${value.curency}");
    assert!(said(&gatewayc(folder.path(), &["check"])).contains("did you mean `currency`"));
}
