pub fn same(value: serde_json::Value) -> serde_json::Value {
    value
}
