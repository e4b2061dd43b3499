# Two listeners that hand Kafka's records to another runtime over HTTP.
kafka:
  bootstrapServers: ${env:KAFKA}
  configuration:
    schema.registry.url: ${env:REGISTRY}
services:
  # JSON, XML or binary, as each record's header says, with its key, headers and position.
  - serviceName: events
    from:
      kafka:
        topics: 'warehouse\..+'
        topicIsPattern: true
        consumerGroup: order-desk
        keyType: STRING
        contentType:
          header: Content-Type
    to:
      http:
        url: https://order-desk.example/events/${topic}
        headers:
          Authorization: Bearer ${env:ORDER_DESK_TOKEN}
        envelope: true

  # Avro, in whichever version of the schema it was written, as JSON of this version.
  - serviceName: shipments
    from:
      kafka:
        topics: shipments
        valueType: AVRO
        schemaFilePath: shipment.avsc
    payloadConverters:
      - $Avro_to_JSON
    to:
      http:
        url: https://order-desk.example/shipments/${value.id}
        headers:
          Authorization: Bearer ${env:ORDER_DESK_TOKEN}
