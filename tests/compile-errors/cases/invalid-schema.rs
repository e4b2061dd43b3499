gateway_macros::gateway!("cases/invalid-schema.yaml");
