//! The `dev` command.

use std::fs;

use crate::world::Launch;

#[tokio::test(flavor = "multi_thread")]
async fn dev_shows_what_arrives_and_leaves_nothing_behind() {
    let mut gateway =
        Launch::new(&["orders", "dynamic", "lines", "avroBytes"]).env("TMPDIR", ".").args(&["dev"]).spawn();
    assert_eq!(gateway.exit_code().await, 0);
    let output = gateway.output();
    for (shown, times) in [
        (r#"AVRO {"id":1,"items":[{"quantity":2}]}"#, 1),
        ("dead  orders/eu, kept as a dead letter at $JSON_to_Avro\n        items[0].quantity: ", 1),
        (r#"JSON {"a":1}"#, 2),
        ("BYTES ff 00", 2),
        ("STRING one\n", 2),
        ("out   stdout\n        STRING [1,2]", 1),
        ("no samples in \"samples/avroBytes\"", 1),
    ] {
        assert!(output.matches(shown).count() == times, "{shown} in {output}");
    }
    assert_eq!(fs::read_dir(gateway.work_folder()).unwrap().count(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn keep_prints_the_addresses_and_runs_until_a_signal() {
    let mut gateway = Launch::new(&["orders"]).args(&["dev", "--keep"]).spawn();
    gateway.prints("registry   http://127.0.0.1:").await;
    assert_eq!(gateway.terminate().await, 0);
}
