use serde_json::{Value, json};

use crate::support::{Compiled, ORDER, files, yaml};

fn vendor(application: Value, framework: Value) -> Compiled {
    let file = json!({
        "id": "g", "framework-version": 1, "application-version": 1,
        "diffusion": {"url": "ws://a", "password": "$PW", "maximumQueueSize": 5},
        "global": {"framework": {"threadPoolSize": 4, "metrics": {"enabled": true}}},
        "sharedConfigs": [{"sharedConfigName": "k", "sharedConfigType": "KAFKA_CLUSTER",
            "config": {"application": {"cluster": {"servers": ["b:1"]}}}}],
        "services": [{"serviceName": "s", "serviceType": "PUBLISHING_SERVICE", "description": "\"{}\n",
            "config": {"sharedConfigName": "k", "state": "ACTIVE", "framework": framework, "application": application}}]
    });
    files(&[("a.json", &*format!("{file:#}")), ("order.avsc", ORDER)])
}

#[test]
fn both_shapes_lower_to_one_plan() {
    let converter = json!({"name": "$JSON_to_Avro", "parameters": {"schemaFilePath": "order.avsc"}});
    let theirs = vendor(
        json!({"kafkaTopicPattern": "d.${topic}", "keyValue": "k", "valueType": "AVRO", "configuration": {"schema.registry.url": "http://r"}}),
        json!({"diffusionTopicSelector": "?a//", "payloadConverters": [converter]}),
    );
    let ours = yaml(&format!(
        "id: g
diffusion: {{url: 'ws://a', password: '${{env:PW}}'}}
kafka: {{bootstrapServers: 'b:1', configuration: {{schema.registry.url: 'http://r'}}}}
services:
- serviceName: s
  from: {{diffusion: {{selector: '?a//'}}}}
  payloadConverters: [{converter}]
  to: {{kafka: {{topic: 'd.${{topic}}', key: k}}}}"
    ));
    assert_eq!(theirs.services(), ours.services());
}

#[test]
fn errors_use_the_words_of_the_file() {
    vendor(json!({}), json!({})).fails_with(&["`diffusionTopicSelector` is missing"]);
    vendor(json!({"keyvalue": "k"}), json!({"diffusionTopicSelector": "a"}))
        .fails_with(&["did you mean `keyValue`", "a.json:"]);
}
