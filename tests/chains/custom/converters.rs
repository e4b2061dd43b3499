//! One function for each thing that a converter can do.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
pub struct Line<'a> {
    #[serde(borrow)]
    sku: Cow<'a, str>,
    quantity: u32,
}

pub fn total(lines: &[Line]) -> i64 {
    lines.iter().map(|line| i64::from(line.quantity)).sum()
}

pub fn judge(text: String) -> Result<Option<String>, String> {
    match text.as_str() {
        "drop" => Ok(None),
        "refuse" => Err(format!("{text} is not allowed")),
        "panic" => panic!("{text} was sent"),
        _ => Ok(Some(text)),
    }
}

pub fn label(metadata: &Metadata, bytes: Vec<u8>) -> Xml {
    let (key, header) = (metadata.key_text(), metadata.header_text("trace"));
    Xml(format!("<r>{} {key:?} {header:?} {}</r>", metadata.topic(), bytes.len()))
}

pub fn describe(id: &Uuid, text: &str, salt: Option<&str>, scale: f32, steps: &[i8], names: &HashMap<String, bool>) -> String {
    format!("{} {text} {salt:?} {scale} {steps:?} {names:?}", id.as_u128())
}

pub fn double(mut payment: schemas::Payment) -> schemas::Payment {
    payment.amount = payment.amount.double();
    payment.r#type = schemas::Method::BankTransfer;
    payment.reference = schemas::PaymentReference::String(payment.payment_id.simple().to_string());
    payment
}
