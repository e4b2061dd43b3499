gateway_macros::gateway!("cases/unknown-converter.yaml");
