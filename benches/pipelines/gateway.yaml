x-from-json: &from-json {kafka: {topics: $FROM, valueType: JSON}}
x-from-diffusion: &from-diffusion {diffusion: {selector: "?data//", valueType: JSON}}
x-to-kafka: &to-kafka {kafka: {topic: $TO}}
x-flat: &flat {name: $JSON_to_Avro, parameters: {schemaFilePath: ../deployment/flat.avsc}}

kafka:
  bootstrapServers: $OPEN
  configuration:
    schema.registry.url: $REGISTRY
    compression.type: lz4
diffusion:
  url: $SOURCE
services:
  - {serviceName: flat-json-to-avro, from: *from-json, payloadConverters: [*flat], to: *to-kafka}
  - serviceName: flat-avro-to-json
    from: {kafka: {topics: $FROM, valueType: AVRO, schemaFilePath: ../deployment/flat.avsc}}
    payloadConverters: [$Avro_to_JSON]
    to: *to-kafka
  - serviceName: nested-json-to-avro
    from: *from-json
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: ../deployment/nested.avsc}}]
    to: *to-kafka
  - serviceName: nested-avro-to-json
    from: {kafka: {topics: $FROM, valueType: AVRO, schemaFilePath: ../deployment/nested.avsc}}
    payloadConverters: [$Avro_to_JSON]
    to: *to-kafka
  - serviceName: templates
    from: *from-json
    payloadConverters: [*flat]
    to: {kafka: {topic: $TO, key: "${value.venue}-${value.symbol}", headers: {origin: "${topic}/${partition}"}}}
  - {serviceName: custom-json, from: *from-json, payloadConverters: [widen, *flat], to: *to-kafka}
  - {serviceName: custom-avro, from: *from-json, payloadConverters: [*flat, widenRecord], to: *to-kafka}
  - {serviceName: to-a-far-broker, from: *from-json, to: {kafka: {bootstrapServers: $FAR, topic: far}}}
  - {serviceName: kafka-to-http, from: *from-json, to: {http: {url: $TO}}}
  - {serviceName: xml-to-kafka, from: {http: {listen: $LISTEN, format: XML_MESSAGES}}, to: *to-kafka}
  - {serviceName: diffusion-to-kafka, from: *from-diffusion, payloadConverters: [*flat], to: *to-kafka}
  - {serviceName: diffusion-to-diffusion, from: *from-diffusion, to: {diffusion: {url: $TO, topic: "copy/${topic}"}}}
