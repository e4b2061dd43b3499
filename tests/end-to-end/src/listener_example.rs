gateway_macros::gateway!("../../pipelines/listener");
