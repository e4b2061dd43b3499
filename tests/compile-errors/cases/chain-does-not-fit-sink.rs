gateway_macros::gateway!("cases/chain-does-not-fit-sink.yaml");
