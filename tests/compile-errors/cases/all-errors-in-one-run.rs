gateway_macros::gateway!("cases/all-errors-in-one-run.yaml");
