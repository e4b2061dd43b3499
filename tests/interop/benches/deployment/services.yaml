kafka:
  bootstrapServers: $OPEN
services:
  - serviceName: xml-to-kafka
    from: {stdin: {format: XML_MESSAGES}}
    to: {kafka: {topic: $TO}}
  - serviceName: kafka-to-kafka
    from: {kafka: {topics: $FROM, valueType: JSON, consumerGroup: kafka-to-kafka}}
    payloadConverters:
      - {name: $JSON_to_Avro, parameters: {schemaFilePath: order.avsc}}
    to: {kafka: {topic: avro, configuration: {schema.registry.url: $URL}}}
  - serviceName: kafka-to-http
    from: {kafka: {topics: $FROM, valueType: JSON, consumerGroup: kafka-to-http}}
    to: {http: {url: $URL}}
