kafka: {bootstrapServers: $KAFKA, configuration: {schema.registry.url: $REGISTRY}}
x-json: &json {payloadConverters: [$Avro_to_JSON], to: {stdout: {}}}
services:
  - {<<: *json, serviceName: flat-registered, from: {kafka: {topics: a, valueType: AVRO, schemaFilePath: flat.avsc}}}
  - {<<: *json, serviceName: nested-registered, from: {kafka: {topics: a, valueType: AVRO, schemaFilePath: nested.avsc}}}
  - {<<: *json, serviceName: wide-registered, from: {kafka: {topics: a, valueType: AVRO, schemaFilePath: wide.avsc}}}
