//! Each case is a deployment, a `main.rs` that names it, and what rustc says.
//! `TRYBUILD=overwrite cargo test -p gateway-compile-error-tests` rewrites the last.

use std::path::Path;

use gateway_compiler::{Style, compile};

#[test]
fn cargo_build_points_into_the_yaml() {
    // The macro resolves paths from the crate being built, and trybuild builds a crate of its own.
    let project =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild").join(env!("CARGO_PKG_NAME"));
    std::fs::create_dir_all(&project).unwrap();
    let _ = std::fs::remove_file(project.join("cases"));
    std::os::unix::fs::symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases"), project.join("cases"))
        .unwrap();
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}

#[test]
fn gatewayc_check_says_the_same() {
    let base = Path::new(env!("CARGO_MANIFEST_DIR"));
    let without_indent = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let mut compared = 0;
    for entry in base.join("cases").read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "yaml") {
            let from_rustc = without_indent(&std::fs::read_to_string(path.with_extension("stderr")).unwrap());
            for message in
                compile(&path, base).reports(Style::Plain).into_iter().map(|report| report.rendered)
            {
                assert!(from_rustc.contains(&without_indent(&message)), "{message}");
                compared += 1;
            }
        }
    }
    assert!(compared >= 5);
}
