//! The schemas as derived structs that borrow their strings.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub trait Shape: 'static {
    type Borrowed<'a>: Serialize + Deserialize<'a>;
}

impl Shape for Flat<'static> {
    type Borrowed<'a> = Flat<'a>;
}

impl Shape for Nested<'static> {
    type Borrowed<'a> = Nested<'a>;
}

impl Shape for Wide<'static> {
    type Borrowed<'a> = Wide<'a>;
}

/// Serde borrows a `Cow` only as a field of its own, and not inside an `Option` or a `Vec`.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// A map that keeps its order and hashes nothing. Unlike ours, it does not look for repeated keys.
struct Entries<'a>(Vec<(Text<'a>, Text<'a>)>);

impl Serialize for Entries<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Entries<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(EntriesVisitor(PhantomData))
    }
}

struct EntriesVisitor<'a>(PhantomData<&'a ()>);

impl<'de: 'a, 'a> Visitor<'de> for EntriesVisitor<'a> {
    type Value = Entries<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of strings")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = map.next_entry()? {
            entries.push(entry);
        }
        Ok(Entries(entries))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Flat<'a> {
    #[serde(borrow)]
    symbol: Text<'a>,
    venue: Text<'a>,
    sequence: i64,
    timestamp: i64,
    bid: f64,
    ask: f64,
    size: i32,
    halted: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Nested<'a> {
    #[serde(borrow)]
    order_id: Text<'a>,
    placed_at: i64,
    status: Status,
    customer: Customer<'a>,
    items: Vec<Item<'a>>,
    attributes: Entries<'a>,
    total: f64,
    gift: bool,
    note: Option<Text<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Status {
    New,
    Paid,
    Shipped,
    Cancelled,
}

#[derive(Serialize, Deserialize)]
struct Customer<'a> {
    id: i64,
    #[serde(borrow)]
    name: Text<'a>,
    email: Option<Text<'a>>,
    address: Address<'a>,
}

#[derive(Serialize, Deserialize)]
struct Address<'a> {
    #[serde(borrow)]
    street: Text<'a>,
    city: Text<'a>,
    postcode: Text<'a>,
    country: Text<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Item<'a> {
    #[serde(borrow)]
    sku: Text<'a>,
    quantity: i32,
    unit_price: f64,
    discount: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct Wide<'a> {
    account_id: i64,
    #[serde(borrow)]
    account_code: Text<'a>,
    account_count: i32,
    account_price: f64,
    account_active: bool,
    account_updated_at: i64,
    account_label: Option<Text<'a>>,
    account_ratio: f64,
    account_limit: Option<i64>,
    account_description: Text<'a>,
    billing_id: i64,
    billing_code: Text<'a>,
    billing_count: i32,
    billing_price: f64,
    billing_active: bool,
    billing_updated_at: i64,
    billing_label: Option<Text<'a>>,
    billing_ratio: f64,
    billing_limit: Option<i64>,
    billing_description: Text<'a>,
    carrier_id: i64,
    carrier_code: Text<'a>,
    carrier_count: i32,
    carrier_price: f64,
    carrier_active: bool,
    carrier_updated_at: i64,
    carrier_label: Option<Text<'a>>,
    carrier_ratio: f64,
    carrier_limit: Option<i64>,
    carrier_description: Text<'a>,
    device_id: i64,
    device_code: Text<'a>,
    device_count: i32,
    device_price: f64,
    device_active: bool,
    device_updated_at: i64,
    device_label: Option<Text<'a>>,
    device_ratio: f64,
    device_limit: Option<i64>,
    device_description: Text<'a>,
    engine_id: i64,
    engine_code: Text<'a>,
    engine_count: i32,
    engine_price: f64,
    engine_active: bool,
    engine_updated_at: i64,
    engine_label: Option<Text<'a>>,
    engine_ratio: f64,
    engine_limit: Option<i64>,
    engine_description: Text<'a>,
    fleet_id: i64,
    fleet_code: Text<'a>,
    fleet_count: i32,
    fleet_price: f64,
    fleet_active: bool,
    fleet_updated_at: i64,
    fleet_label: Option<Text<'a>>,
    fleet_ratio: f64,
    fleet_limit: Option<i64>,
    fleet_description: Text<'a>,
    gateway_id: i64,
    gateway_code: Text<'a>,
    gateway_count: i32,
    gateway_price: f64,
    gateway_active: bool,
    gateway_updated_at: i64,
    gateway_label: Option<Text<'a>>,
    gateway_ratio: f64,
    gateway_limit: Option<i64>,
    gateway_description: Text<'a>,
    harbour_id: i64,
    harbour_code: Text<'a>,
    harbour_count: i32,
    harbour_price: f64,
    harbour_active: bool,
    harbour_updated_at: i64,
    harbour_label: Option<Text<'a>>,
    harbour_ratio: f64,
    harbour_limit: Option<i64>,
    harbour_description: Text<'a>,
}
