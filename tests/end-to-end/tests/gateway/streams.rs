//! Standard input and output.

use gateway_diffusion::DataType;

use crate::world::{Launch, World, texts};

#[tokio::test(flavor = "multi_thread")]
async fn lines_as_windows_saves_them_need_no_setting() {
    let mut gateway = Launch::new(&["lines"]).spawn();
    gateway.write(b"\xef\xbb\xbf{\"a\": 1}\r\n\r\n{oops\r\n[2]");
    assert_eq!(gateway.finish().await, 0);
    assert_eq!(gateway.output(), "{\"a\":1}\n[2]\n");
    let letter = &gateway.dead_letters("lines", 1).await[0];
    assert_eq!((&letter["value"], &letter["offset"]), (&"{oops".into(), &3.into()));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_line_over_the_limit_fails_alone() {
    let mut gateway = Launch::new(&["lines"]).spawn();
    let string = |length: usize| format!("\"{}\"\n", "x".repeat(length - 2));
    gateway.write([string(101), string(1 << 20), string(100)].concat().as_bytes());
    assert_eq!(gateway.finish().await, 0);
    assert_eq!(gateway.output().lines().count(), 1);
    let letters = gateway.dead_letters("lines", 2).await;
    assert!(letters.iter().all(|letter| letter["reason"].to_string().contains("maxMessageBytes")));
    assert_eq!((letters[0].get("truncated"), letters[1].get("truncated")), (None, Some(&true.into())));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_deepest_value_allowed_fits_the_stack() {
    let world = World::new().await;
    let mut gateway = world.run(&["deep"]).await;
    for levels in [4096, 100_000] {
        // `{"next": {"next": … null}}`, as CBOR.
        world.set("deep", DataType::Json, [b"\xa1\x64next".repeat(levels), vec![0xf6]].concat()).await;
    }
    assert!(gateway.dead_letters("deep", 1).await[0]["reason"].to_string().contains("maxDepth"));
    assert_eq!(gateway.terminate().await, 0);
    assert_eq!(gateway.output(), "\x02".repeat(4095) + "\0");
}

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_does_not_take_half_a_line_for_a_whole_one() {
    let mut gateway = Launch::new(&["lines"]).spawn();
    gateway.write(b"1\n23");
    gateway.prints("1\n").await;
    gateway.terminate().await;
    assert_eq!(gateway.output(), "1\n");
    assert_eq!(gateway.dead_letters("lines", 1).await[0]["value"], "23");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_process_exits_only_once_kafka_has_every_line() {
    let mut world = World::new().await;
    let mut gateway = world.launch(&["linesToKafka"]).spawn();
    gateway.write(b"a\n\nb\n");
    assert_eq!(gateway.finish().await, 0);
    assert_eq!(texts(&world.new_records()), ["lines k a", "lines k ", "lines k b"]);
}
