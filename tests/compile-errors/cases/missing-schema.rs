gateway_macros::gateway!("cases/missing-schema.yaml");
