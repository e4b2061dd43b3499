//! The JSON Schema of a pipeline file. It is for editors, and passes whatever the compiler does.

use serde_json::{Map, Value, json};

use super::{Case, Keys, Outline};
use crate::syntax::{Deployment, Section};

pub fn json_schema() -> Value {
    let mut definitions = Definitions::default();
    let mut schema = definitions.section(&Deployment::keys());
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["patternProperties"] = json!({ "^(x-|\\$schema$)": {} });
    schema["definitions"] = definitions.0.into();
    schema
}

#[derive(Default)]
struct Definitions(Map<String, Value>);

impl Definitions {
    fn of(&mut self, outline: &Outline) -> Value {
        match outline {
            Outline::Any => json!({}),
            Outline::Text => json!({ "type": ["string", "number", "boolean", "null"] }),
            Outline::Number => {
                json!({ "type": ["integer", "string", "null"], "minimum": 0, "pattern": "^[0-9]+$" })
            }
            Outline::Flag => {
                json!({ "anyOf": [{ "type": ["boolean", "null"] }, in_any_case(&["true", "false"])] })
            }
            Outline::Words(words) => {
                json!({ "anyOf": [{ "enum": words }, in_any_case(words), { "type": "null" }] })
            }
            Outline::List(item) => json!({ "type": ["array", "null"], "items": self.of(item) }),
            Outline::Map(value) => {
                json!({ "type": ["object", "null"], "additionalProperties": self.of(value) })
            }
            Outline::Either(all) => json!({ "anyOf": all.iter().map(|it| self.of(it)).collect::<Value>() }),
            Outline::OneKey(keys) => json!({
                "type": "object",
                "properties": keys.iter().map(|(key, value)| (*key, self.of(value))).collect::<Value>(),
                "additionalProperties": false,
                "minProperties": 1,
                "maxProperties": 1,
            }),
            Outline::Keys(keys) => {
                let name = heck::AsUpperCamelCase(keys.name()).to_string();
                if !self.0.contains_key(&name) {
                    let section = self.section(keys);
                    self.0.insert(name.clone(), section);
                }
                // In draft 7, a description beside a bare `$ref` is ignored.
                json!({ "allOf": [{ "$ref": format!("#/definitions/{name}") }] })
            }
        }
    }

    fn section(&mut self, keys: &Keys) -> Value {
        let (mut properties, mut cases) = (Map::new(), Vec::new());
        for part in keys.with_parts() {
            for key in &part.own {
                for (index, spelling) in key.spellings.iter().enumerate() {
                    let mut value = self.of(&key.value);
                    value["description"] = key.meaning.trim().into();
                    if index > 0 {
                        value["doNotSuggest"] = true.into();
                    }
                    properties.insert((*spelling).to_owned(), value);
                }
            }
            properties.extend(
                part.ignored
                    .iter()
                    .map(|key| ((*key).to_owned(), json!({ "description": "Has no effect." }))),
            );
            cases.extend(part.cases.iter().map(|case| self.case(case)));
        }
        let mut schema =
            json!({ "type": ["object", "null"], "properties": properties, "additionalProperties": false });
        if !cases.is_empty() {
            schema["allOf"] = cases.into();
        }
        schema
    }

    fn case(&mut self, Case { when: (key, word), path, value }: &Case) -> Value {
        let then = path.iter().rfold(self.of(value), |inner, key| json!({ "properties": { *key: inner } }));
        json!({ "if": { "properties": { *key: { "const": word } }, "required": [key] }, "then": then })
    }
}

fn in_any_case(words: &[&str]) -> Value {
    let letter = |letter: char| format!("[{}{}]_?", letter.to_ascii_uppercase(), letter.to_ascii_lowercase());
    let patterns: Vec<String> =
        words.iter().map(|word| word.replace('_', "").chars().map(letter).collect()).collect();
    json!({ "type": "string", "pattern": format!("^({})$", patterns.join("|")) })
}
