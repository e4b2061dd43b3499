//! Seeded messages whose lengths, numbers, nulls and counts all vary, as real ones do.

mod foreign;

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub use foreign::FOREIGN;

pub struct Shape {
    pub name: &'static str,
    pub schema: &'static str,
    pub message: fn(&mut Rng) -> Value,
    /// Enough that a processor cannot learn their branches.
    pub count: usize,
}

impl Shape {
    pub fn values(&self, seed: u64, scale: usize) -> Vec<Value> {
        let mut random = Rng::with_seed(seed);
        (0..self.count * scale).map(|_| (self.message)(&mut random)).collect()
    }

    pub fn texts(&self, seed: u64) -> Vec<Vec<u8>> {
        self.values(seed, 1).iter().map(|value| value.to_string().into_bytes()).collect()
    }
}

pub const SHAPES: [Shape; 3] = [
    Shape { name: "flat", schema: include_str!("../../deployment/flat.avsc"), message: flat, count: 32_768 },
    Shape {
        name: "nested",
        schema: include_str!("../../deployment/nested.avsc"),
        message: nested,
        count: 8192,
    },
    Shape { name: "wide", schema: include_str!("../../deployment/wide.avsc"), message: wide, count: 2048 },
];

const ENGLISH: &str = "please leave the parcel at door with neighbour before noon fragile call on arrival";
const WORLD: &str = "größe entrée señal año доставка заказ 配送 注文 状態 livraison über order status route";

fn pick(random: &mut Rng, words: &'static str) -> &'static str {
    random.choice(words.split(' ').collect::<Vec<_>>()).unwrap_or_default()
}

fn words(random: &mut Rng, words: &'static str, count: std::ops::Range<usize>) -> String {
    (0..random.usize(count)).map(|_| pick(random, words)).collect::<Vec<_>>().join(" ")
}

fn code(random: &mut Rng, length: std::ops::Range<usize>) -> String {
    (0..random.usize(length)).map(|_| random.uppercase()).collect()
}

/// Each number of digits up to `most` is as likely as any other.
fn integer(random: &mut Rng, most: u32) -> i64 {
    let digits = random.u32(1..=most);
    random.i64(0..10_i64.pow(digits))
}

fn price(random: &mut Rng) -> f64 {
    (integer(random, 4) * 100 + random.i64(1..100)) as f64 / 100.0
}

fn millis(random: &mut Rng) -> i64 {
    random.i64(1_700_000_000_000..1_800_000_000_000)
}

fn sometimes<T>(random: &mut Rng, value: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    (random.u8(..10) < 7).then(|| value(random))
}

fn flat(random: &mut Rng) -> Value {
    json!({
        "symbol": code(random, 2..7),
        "venue": pick(random, "XNAS XNYS XLON BATS IEX CHIX"),
        "sequence": random.i64(1..2_000_000_000),
        "timestamp": millis(random),
        "bid": price(random),
        "ask": price(random),
        "size": integer(random, 5),
        "halted": random.u8(..20) == 0,
    })
}

fn nested(random: &mut Rng) -> Value {
    let item = |random: &mut Rng| {
        json!({
            "sku": format!("{}-{}", code(random, 3..6), integer(random, 6)),
            "quantity": 1 + integer(random, 2),
            "unitPrice": price(random),
            "discount": sometimes(random, |random| random.i32(1..50) as f64 / 100.0),
        })
    };
    let mut keys = ["channel", "campaign", "warehouse", "priority", "locale", "referrer"];
    random.shuffle(&mut keys);
    let keys = &keys[..random.usize(1..5)];
    let attributes: Map<_, _> =
        keys.iter().map(|key| (key.to_string(), code(random, 3..14).into())).collect();
    let surname = pick(random, "Smith Okafor Müller Nguyen Johansson Rossi Kowalski Fernandez Li Patel");
    json!({
        "orderId": format!("{:016x}", random.u64(..)),
        "placedAt": millis(random),
        "status": pick(random, "NEW PAID SHIPPED CANCELLED"),
        "customer": {
            "id": integer(random, 9),
            "name": format!("{} {surname}", pick(random, "Ada Benjamin Chidi Dolores Eve Francesca")),
            "email": sometimes(random, |random| format!("{}@example.com", code(random, 4..16).to_lowercase())),
            "address": {
                "street": format!("{} {} Street", integer(random, 3), words(random, ENGLISH, 1..3)),
                "city": pick(random, "London Lagos Philadelphia Oslo Melbourne Rome Singapore"),
                "postcode": code(random, 4..9),
                "country": code(random, 2..3),
            },
        },
        "items": (0..random.usize(1..8)).map(|_| item(random)).collect::<Value>(),
        "attributes": attributes,
        "total": price(random),
        "gift": random.u8(..5) == 0,
        "note": sometimes(random, |random| words(random, ENGLISH, 2..14)),
    })
}

/// Eight groups of the same ten fields. Ratios use all of a double's digits, and descriptions are not ASCII.
fn wide(random: &mut Rng) -> Value {
    let mut fields = Map::new();
    for group in ["account", "billing", "carrier", "device", "engine", "fleet", "gateway", "harbour"] {
        let values = [
            ("id", json!(integer(random, 12))),
            ("code", json!(code(random, 4..13))),
            ("count", json!(integer(random, 5))),
            ("price", json!(price(random))),
            ("active", json!(random.bool())),
            ("updated_at", json!(millis(random))),
            ("label", json!(sometimes(random, |random| words(random, ENGLISH, 1..5)))),
            ("ratio", json!(random.f64())),
            ("limit", json!(sometimes(random, |random| integer(random, 7) - 100))),
            ("description", json!(words(random, WORLD, 4..20))),
        ];
        fields.extend(values.map(|(name, value)| (format!("{group}_{name}"), value)));
    }
    fields.into()
}
