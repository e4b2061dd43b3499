x-to-avro: &to-avro
  payloadConverters:
    - {name: $JSON_to_Avro, parameters: {schemaFilePath: numbered.avsc}}
  to:
    kafka:
      topic: $TO
      key: ${value.key}
      configuration:
        schema.registry.url: $REGISTRY
        message.timeout.ms: $MESSAGE_TIMEOUT
x-from-kafka: &from-kafka {topics: $FROM, valueType: JSON}
x-from-diffusion: &from-diffusion {selector: "?in/", valueType: JSON}

kafka:
  bootstrapServers: $OPEN
diffusion:
  url: $DIFFUSION
services:
  - {serviceName: Kafka-Kafka, from: {kafka: *from-kafka}, <<: *to-avro}
  - {serviceName: File-Kafka, from: {file: {path: $INBOX, valueType: JSON}}, <<: *to-avro}
  - {serviceName: Http-Kafka, from: {http: {listen: $LISTEN, valueType: JSON}}, <<: *to-avro}
  - {serviceName: Diffusion-Kafka, from: {diffusion: *from-diffusion}, <<: *to-avro}
  - {serviceName: Kafka-Http, from: {kafka: *from-kafka}, to: {http: {url: "http://${env:TARGET}/"}}}
  - {serviceName: Diffusion-Http, from: {diffusion: *from-diffusion}, to: {http: {url: "http://${env:TARGET}/"}}}
  - serviceName: Kafka-Diffusion
    from: {kafka: *from-kafka}
    to: {diffusion: {url: "ws://${env:TARGET}", topic: "out/${key}", reconnectIntervalMs: 500}}
