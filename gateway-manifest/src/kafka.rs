//! The settings of Kafka's source and sink.

use gateway_codec::ValueType;
use gateway_codec::template::Template;
use serde::{Deserialize, Serialize};

use crate::{KafkaConnection, OnNull, Setting};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KafkaSource {
    pub connection: KafkaConnection,
    /// Each is a name, or else a Java regular expression for whole names. A look-up's text may hold several names, with commas between.
    pub topics: Vec<Setting>,
    pub topic_is_pattern: bool,
    pub consumer_group: Setting,
    /// Where the group has no offset yet.
    pub start_from: StartFrom,
    /// Whether an offset is committed only once the sink has confirmed.
    pub synchronous: bool,
    pub key_type: ValueType,
    /// What each message is pushed as. It is BYTES where the chain finds each one's type.
    pub value_type: ValueType,
}

impl KafkaSource {
    /// Splits at the commas that are not part of a pattern, as that of `a{1,3}` is.
    pub fn split_topics(text: &str) -> impl Iterator<Item = &str> {
        let (mut depth, mut is_escaped) = (0_usize, false);
        let is_separator = move |character| {
            match character {
                _ if is_escaped => is_escaped = false,
                '\\' => is_escaped = true,
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth = depth.saturating_sub(1),
                ',' => return depth == 0,
                _ => {}
            }
            false
        };
        text.split(is_separator).map(str::trim).filter(|part| !part.is_empty())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum StartFrom {
    #[default]
    Earliest,
    Latest,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DeadLetterTopic {
    pub connection: KafkaConnection,
    pub name: Setting,
    /// The consumer group whose offsets say how far it has been replayed.
    pub replay_group: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KafkaSink {
    pub connection: KafkaConnection,
    pub topic: Template,
    /// `None` passes on the message's key.
    pub key: Option<Template>,
    /// The type as which the key's text is read and written. `None` leaves the key as it is.
    pub key_type: Option<ValueType>,
    /// `None` passes on the message's headers.
    pub headers: Option<Vec<(String, Template)>>,
    pub on_null: OnNull,
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comma_inside_a_pattern_does_not_split_it() {
        let parts: Vec<_> = super::KafkaSource::split_topics(r" a\(, b\d{1,3} ,[,x],").collect();
        assert_eq!(parts, [r"a\(", r"b\d{1,3}", "[,x]"]);
    }
}
