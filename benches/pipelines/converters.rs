pub fn widen(mut tick: serde_json::Value) -> serde_json::Value {
    tick["ask"] = (tick["ask"].as_f64().unwrap_or_default() + 0.5).into();
    tick
}

pub fn widen_record(mut tick: schemas::Flat) -> schemas::Flat {
    tick.ask += 0.5;
    tick
}
