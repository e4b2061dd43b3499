//! Made-up messages in shapes that other people have designed. Each schema's `doc` says whose it is.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{ENGLISH, Shape, WORLD, code, integer, millis, pick, price, sometimes, words};

/// `change` and `edit` are kept aside: no profile of them guides the code.
pub const FOREIGN: [Shape; 3] = [
    Shape { name: "trip", schema: include_str!("../../deployment/trip.avsc"), message: trip, count: 16_384 },
    Shape {
        name: "change",
        schema: include_str!("../../deployment/change.avsc"),
        message: change,
        count: 8192,
    },
    Shape { name: "edit", schema: include_str!("../../deployment/edit.avsc"), message: edit, count: 8192 },
];

fn trip(random: &mut Rng) -> Value {
    let (start, is_complete) = (millis(random) / 1000 * 1_000_000, random.u8(..20) > 0);
    let (fare, tip) = (random.u32(300..7000), sometimes(random, |random| random.u32(100..1500)).unwrap_or(0));
    let dollars = |cents: u32| f64::from(cents) / 100.0;
    json!({
        "VendorID": random.u8(1..3),
        "tpep_pickup_datetime": start,
        "tpep_dropoff_datetime": start + random.i64(60..4000) * 1_000_000,
        "passenger_count": is_complete.then(|| random.u8(1..5)),
        "trip_distance": price(random),
        "RatecodeID": is_complete.then(|| random.u8(1..3)),
        "store_and_fwd_flag": is_complete.then(|| pick(random, "N N N Y")),
        "PULocationID": random.u16(1..266),
        "DOLocationID": random.u16(1..266),
        "payment_type": random.u8(1..5),
        "fare_amount": dollars(fare),
        "extra": dollars(50 * random.u32(..8)),
        "mta_tax": 0.5,
        "tip_amount": dollars(tip),
        "tolls_amount": dollars(694 * u32::from(random.u8(..12) == 0)),
        "improvement_surcharge": 1.0,
        "total_amount": dollars(fare + tip + 400),
        "congestion_surcharge": is_complete.then_some(2.5),
        "Airport_fee": is_complete.then(|| dollars(175 * u32::from(random.u8(..12) == 0))),
    })
}

fn change(random: &mut Rng) -> Value {
    let customer = |random: &mut Rng| {
        let [first, last] = [3..9, 4..12].map(|length| code(random, length).to_lowercase());
        json!({ "id": integer(random, 7), "first_name": first, "last_name": last, "email": format!("{first}.{last}@example.org") })
    };
    let (operation, time) = (pick(random, "c c u u u d"), millis(random));
    let (place, number) = (random.i64(20_000_000..90_000_000_000), integer(random, 8));
    let transaction = |random: &mut Rng| json!({ "id": format!("{number}:{place}"), "total_order": integer(random, 2), "data_collection_order": integer(random, 1) });
    json!({
        "before": (operation != "c").then(|| customer(random)),
        "after": (operation != "d").then(|| customer(random)),
        "source": {
            "version": "3.0.8.Final",
            "connector": "postgresql",
            "name": "shop",
            "ts_ms": time,
            "snapshot": "false",
            "db": "inventory",
            "sequence": format!(r#"["{}","{place}"]"#, place - integer(random, 4)),
            "schema": "public",
            "table": "customers",
            "txId": number,
            "lsn": place,
            "xmin": null,
        },
        "op": operation,
        "ts_ms": time + integer(random, 3),
        "transaction": sometimes(random, transaction),
    })
}

fn edit(random: &mut Rng) -> Value {
    let uuid = |random: &mut Rng| {
        [8, 4, 4, 4, 12].map(|length| format!("{:016x}", random.u64(..))[..length].to_owned()).join("-")
    };
    let (language, kind) =
        (pick(random, "en en de ru ja fr"), pick(random, "edit edit edit new categorize log"));
    let vocabulary = if language == "en" { ENGLISH } else { WORLD };
    let (title, remark) = (words(random, vocabulary, 1..5), words(random, vocabulary, 0..12));
    let (host, page) = (format!("{language}.wiki.example"), title.replace(' ', "_"));
    let is_edit = matches!(kind, "edit" | "new");
    let pair = |random: &mut Rng, digits| {
        is_edit.then(|| json!({ "old": (kind == "edit").then(|| integer(random, digits)), "new": integer(random, digits) }))
    };
    json!({
        "meta": {
            "uri": format!("https://{host}/wiki/{page}"),
            "request_id": uuid(random),
            "id": uuid(random),
            "dt": format!("2026-03-{}T{}:{}:{}Z", random.u8(10..29), random.u8(10..24), random.u8(10..60), random.u8(10..60)),
            "domain": host,
            "stream": "mediawiki.recentchange",
        },
        "id": (kind != "log").then(|| random.i64(1..3_000_000_000)),
        "type": kind,
        "namespace": random.u8(..15),
        "title": title,
        "comment": format!("[[{title}]] {remark}"),
        "timestamp": millis(random) / 1000,
        "user": code(random, 4..16),
        "bot": random.u8(..3) == 0,
        "minor": is_edit.then(|| random.bool()),
        "length": pair(random, 6),
        "revision": pair(random, 10),
        "server_url": format!("https://{host}"),
        "server_name": host,
        "server_script_path": "/w",
        "wiki": format!("{language}wiki"),
        "parsedcomment": format!(r#"<a href="/wiki/{page}" title="{title}">{title}</a> {remark}"#),
    })
}
