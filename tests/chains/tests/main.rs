//! Chains, driven as a lane drives them.

mod custom;
mod matrix;
mod random_schemas;

use gateway_manifest::{Manifest, Service};
use gateway_runtime::Deployment;
use gateway_runtime::codec::ValueType;
use gateway_runtime::codec::avro::Schema;
use gateway_runtime::codec::batch::Batch;
use gateway_runtime::codec::chain::Chain;
use gateway_runtime::codec::message::Message;
use gateway_runtime::codec::registry::WriterSchemas;
use gateway_runtime::codec::rows::Rows;

struct Runner {
    plan: Service,
    chain: Box<dyn Chain>,
}

/// Every setting reads as `set`.
fn runners(deployment: &Deployment) -> Vec<Runner> {
    let manifest: Manifest = serde_json::from_str(deployment.manifest).unwrap();
    let runner = |(plan, new): (Service, &gateway_runtime::NewChain)| Runner {
        chain: new(plan.limits, &vec!["set".to_owned(); plan.settings.len()]),
        plan,
    };
    manifest.services.into_iter().zip(deployment.chains).map(runner).collect()
}

impl Runner {
    /// The registry holds one schema, with the id 1.
    fn run(&mut self, message: &Message<'_>) -> Rows {
        let (mut batch, mut rows) = (Batch::default(), Rows::default());
        batch.push(message);
        let (schemas, item) = (
            WriterSchemas::default(),
            r#"{"type": "record", "name": "Item", "fields": [{"name": "id", "type": "int"}]}"#,
        );
        schemas.insert(1, Ok(Schema::of_text(item).unwrap()));
        batch.writer_schemas = Some(schemas.into());
        self.chain.run(&batch, &mut rows);
        rows
    }

    fn convert(&mut self, value_type: ValueType, value: &[u8]) -> Rows {
        self.run(&Message { value: Some(value), value_type, ..Message::default() })
    }

    /// The one result of a value that must convert.
    #[track_caller]
    fn result(&mut self, value: &[u8]) -> Vec<u8> {
        let rows = self.convert(self.plan.arms[0].input, value);
        assert_eq!((rows.failures(), rows.len()), (&[][..], 1), "{}", self.plan.name);
        rows.get(0).value.unwrap().to_vec()
    }
}
