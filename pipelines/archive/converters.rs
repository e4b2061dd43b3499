use serde_json::Value;

/// Leaves out rehearsals.
pub fn without_card(mut payment: Value) -> Option<Value> {
    payment.as_object_mut().map(|fields| fields.shift_remove("card"));
    (payment["test"] != true).then_some(payment)
}
