gateway_macros::gateway!("cases/missing-feature.yaml");
