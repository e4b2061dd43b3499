//! Finds the id under which a sink writes a schema, as Confluent's serializers do.

use anyhow::{Context, anyhow, bail, ensure};
use gateway_codec::avro::Schema;
use gateway_manifest::Setting;

use super::registry::Registry;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Key,
    Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Strategy {
    Topic,
    Record,
    TopicRecord,
}

pub struct Subjects {
    registry: Registry,
    key_strategy: Strategy,
    value_strategy: Strategy,
    registers: bool,
    uses_latest: bool,
    pinned_value_id: Option<u32>,
}

impl Subjects {
    pub fn new(settings: &gateway_manifest::Registry) -> anyhow::Result<Self> {
        let text = |name: &str| settings.properties.get(name).map(Setting::text);
        let flag = |name, default| match text(name) {
            Some(text) => (text.trim().to_ascii_lowercase().parse())
                .map_err(|_| anyhow!("`{name}` must be true or false")),
            None => Ok(default),
        };
        let strategy = |name| {
            text(name).map_or(Some(Strategy::Topic), |text| Strategy::named(&text)).with_context(|| {
                format!("`{name}` must be TopicNameStrategy, RecordNameStrategy or TopicRecordNameStrategy")
            })
        };
        // Confluent's default is -1.
        let pinned = text("use.schema.id").filter(|id| id.trim() != "-1").map(|id| id.trim().parse());
        Ok(Self {
            registry: Registry::new(settings)?,
            key_strategy: strategy("key.subject.name.strategy")?,
            value_strategy: strategy("value.subject.name.strategy")?,
            registers: flag("auto.register.schemas", true)?,
            uses_latest: flag("use.latest.version", false)?,
            pinned_value_id: pinned.transpose().context("`use.schema.id` must be a schema's id")?,
        })
    }

    /// Every error is the registry's or the deployment's, and no message's.
    pub async fn id(&self, topic: &str, part: Part, schema: &Schema) -> anyhow::Result<u32> {
        let (setting, (id, stored)) = match self.pinned_value_id.filter(|_| part == Part::Value) {
            Some(id) => ("use.schema.id", (id, self.registry.schema(id).await?)),
            None => {
                let subject = self.subject(topic, part, schema)?;
                match (self.uses_latest, self.registers) {
                    (true, _) => ("use.latest.version", self.registry.latest(&subject).await?),
                    (false, true) => return self.registry.register(&subject, &schema.to_string()).await,
                    (false, false) => return self.registry.look_up(&subject, &schema.to_string()).await,
                }
            }
        };
        let stored =
            stored.map_err(|why| anyhow!("the schema with id {id} (`{setting}`) cannot be used: {why}"))?;
        ensure!(
            stored.encodes_like(schema),
            "the schema with id {id} (`{setting}`) has other fields or types than the one that this service writes"
        );
        Ok(id)
    }

    fn subject(&self, topic: &str, part: Part, schema: &Schema) -> anyhow::Result<String> {
        let (strategy, suffix) = match part {
            Part::Key => (self.key_strategy, "key"),
            Part::Value => (self.value_strategy, "value"),
        };
        Ok(match (strategy, schema[schema.root()].kind.named()) {
            (Strategy::Topic, _) => format!("{topic}-{suffix}"),
            (Strategy::Record, Some(name)) => name.full.clone(),
            (Strategy::TopicRecord, Some(name)) => format!("{topic}-{}", name.full),
            (_, None) => {
                bail!("`{suffix}.subject.name.strategy` needs a schema with a name, such as a record")
            }
        })
    }
}

impl Strategy {
    /// From a Java class's name, or its last part.
    fn named(class: &str) -> Option<Self> {
        match gateway_manifest::java_properties::simple_name(class) {
            "TopicNameStrategy" => Some(Self::Topic),
            "RecordNameStrategy" => Some(Self::Record),
            "TopicRecordNameStrategy" => Some(Self::TopicRecord),
            _ => None,
        }
    }
}
