//! Input that is deep, large or doubtful. Work that grew faster than the input would not end here.

use gateway_runtime::codec::Limits;

use crate::{Service, convert};

/// A quarter of what the runtime gives a lane in a debug build.
const STACK: usize = Limits::DEEPEST * (16 << 10);

/// A chain of `Right` records under one `Left`. Only a record's last key tells which it is.
fn tree(levels: usize, innermost: &str) -> String {
    let (open, close) = ("{\"next\":".repeat(levels - 1), ",\"right\":1}".repeat(levels - 2));
    format!("{open}{innermost}{close},\"left\":1}}")
}

fn on_a_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(STACK).spawn(test).unwrap().join().unwrap();
}

#[test]
fn nesting_stops_at_the_limit() {
    on_a_large_stack(|| {
        for max_depth in [Limits::default().max_depth, Limits::DEEPEST] {
            let limits = Limits { max_depth, ..Limits::default() };
            let [mut encoder, mut decoder] =
                ["tree-from-text", "tree-to-text"].map(|name| Service::with_limits(name, limits));
            let datum = encoder.run(tree(max_depth - 1, r#"{"right":1}"#).as_bytes()).unwrap();
            assert!(decoder.run(datum).is_ok());
            for error in
                [encoder.run(tree(max_depth + 1, r#"{"right":1}"#).as_bytes()), decoder.run(&[2; 100_000])]
            {
                assert!(error.unwrap_err().reason().contains("maxDepth"));
            }
        }
        let unknown = format!("{{\"x\":{}", "[".repeat(100_000));
        assert!(convert("order-lenient-from-text", unknown).unwrap_err().reason().contains("maxDepth"));
    });
}

#[test]
fn unions_within_unions_are_settled_once() {
    on_a_large_stack(|| {
        let limits = Limits { max_depth: Limits::DEEPEST, ..Limits::default() };
        let [mut encoder, mut decoder] =
            ["tree-from-text", "tree-wrapped-to-text"].map(|name| Service::with_limits(name, limits));
        let load = format!("{{\"load\":[{}7],\"right\":1}}", "7,".repeat(300_000));
        let text = String::from_utf8(
            decoder.run(encoder.run(tree(4000, &load).as_bytes()).unwrap()).unwrap().to_vec(),
        )
        .unwrap();
        assert_eq!((text.matches("Right").count(), text.matches('7').count()), (3999, 300_001));
        assert!(convert("tree-wrapped-from-text", r#"{"next":{"Right":{"left":1}},"left":1}"#).is_err());

        let error = encoder.run(tree(20, r#"{"load":[1,true],"right":1}"#).as_bytes()).unwrap_err();
        assert_eq!(error.path(), format!("{}load[1]", "next.".repeat(19)));
        assert!(encoder.run(tree(4000, &load.replace("right", "neither")).as_bytes()).is_err());
    });
}

#[test]
fn a_large_value_is_put_in_order_under_many_levels() {
    on_a_large_stack(|| {
        let load = format!("\"load\":[{}7]", "7,".repeat(5000));
        let levels = |open: &str, close: &str| format!("{}null{}", open.repeat(100), close.repeat(100));
        let tidy = levels("{\"next\":", &format!(",{load},\"left\":1}}"));
        let datum =
            convert("tree-from-text", levels("{\"left\":1,\"next\":", &format!(",{load}}}"))).unwrap();
        assert_eq!(convert("tree-to-text", &datum).unwrap(), tidy.as_bytes());
        assert_eq!(convert("tree-from-text", tidy).unwrap(), datum);
    });
}

#[test]
fn output_stops_at_the_limit() {
    let limits = Limits { max_message_bytes: 1000, ..Limits::default() };
    let countless = b"\x02\xfe\xff\xff\xff\xff\xff\xff\xff\x7f\x00\x00";
    let defaults = format!("[{}{{\"id\":1}}]", "{\"id\":1},".repeat(105));
    for (service, input) in [
        ("nulls-to-text", &countless[..]),
        ("nulls-to-text", b"\x02\x84\x07\x00\x00"),
        ("orders-from-text", defaults.as_bytes()),
    ] {
        let error = Service::with_limits(service, limits).run(input).unwrap_err();
        assert!(error.reason().contains("maxMessageBytes"), "{error}");
    }
}
