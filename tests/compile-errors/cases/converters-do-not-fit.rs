gateway_macros::gateway!("cases/converters-do-not-fit.yaml");
