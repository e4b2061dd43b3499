//! The shapes of other people's messages, as derived structs.

#![expect(non_snake_case, reason = "the fields are named as their authors have them")]

use serde::{Deserialize, Serialize};

use crate::shapes::{Shape, Text};

#[derive(Serialize, Deserialize)]
pub struct Trip<'a> {
    VendorID: Option<i32>,
    tpep_pickup_datetime: Option<i64>,
    tpep_dropoff_datetime: Option<i64>,
    passenger_count: Option<i64>,
    trip_distance: Option<f64>,
    RatecodeID: Option<i64>,
    #[serde(borrow)]
    store_and_fwd_flag: Option<Text<'a>>,
    PULocationID: Option<i32>,
    DOLocationID: Option<i32>,
    payment_type: Option<i64>,
    fare_amount: Option<f64>,
    extra: Option<f64>,
    mta_tax: Option<f64>,
    tip_amount: Option<f64>,
    tolls_amount: Option<f64>,
    improvement_surcharge: Option<f64>,
    total_amount: Option<f64>,
    congestion_surcharge: Option<f64>,
    Airport_fee: Option<f64>,
}

impl Shape for Trip<'static> {
    type Borrowed<'a> = Trip<'a>;
}

#[derive(Serialize, Deserialize)]
pub struct Change<'a> {
    #[serde(borrow)]
    before: Option<Customer<'a>>,
    after: Option<Customer<'a>>,
    source: Source<'a>,
    op: Text<'a>,
    ts_ms: Option<i64>,
    transaction: Option<Transaction<'a>>,
}

impl Shape for Change<'static> {
    type Borrowed<'a> = Change<'a>;
}

#[derive(Serialize, Deserialize)]
struct Customer<'a> {
    id: i32,
    #[serde(borrow)]
    first_name: Text<'a>,
    last_name: Text<'a>,
    email: Text<'a>,
}

#[derive(Serialize, Deserialize)]
struct Source<'a> {
    #[serde(borrow)]
    version: Text<'a>,
    connector: Text<'a>,
    name: Text<'a>,
    ts_ms: i64,
    snapshot: Option<Text<'a>>,
    db: Text<'a>,
    sequence: Option<Text<'a>>,
    schema: Text<'a>,
    table: Text<'a>,
    txId: Option<i64>,
    lsn: Option<i64>,
    xmin: Option<i64>,
}

#[derive(Serialize, Deserialize)]
struct Transaction<'a> {
    #[serde(borrow)]
    id: Text<'a>,
    total_order: i64,
    data_collection_order: i64,
}

#[derive(Serialize, Deserialize)]
pub struct Edit<'a> {
    #[serde(borrow)]
    meta: Meta<'a>,
    id: Option<i64>,
    r#type: Text<'a>,
    namespace: i32,
    title: Text<'a>,
    comment: Text<'a>,
    timestamp: i64,
    user: Text<'a>,
    bot: bool,
    minor: Option<bool>,
    length: Option<Pair>,
    revision: Option<Pair>,
    server_url: Text<'a>,
    server_name: Text<'a>,
    server_script_path: Text<'a>,
    wiki: Text<'a>,
    parsedcomment: Text<'a>,
}

impl Shape for Edit<'static> {
    type Borrowed<'a> = Edit<'a>;
}

#[derive(Serialize, Deserialize)]
struct Meta<'a> {
    #[serde(borrow)]
    uri: Text<'a>,
    request_id: Text<'a>,
    id: Text<'a>,
    dt: Text<'a>,
    domain: Text<'a>,
    stream: Text<'a>,
}

#[derive(Serialize, Deserialize)]
struct Pair {
    old: Option<i64>,
    new: i64,
}
