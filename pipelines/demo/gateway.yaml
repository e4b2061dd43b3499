# `cargo run -- dev` runs this on embedded servers, fed from samples/.
id: demo

diffusion:
  url: ${env:DIFFUSION_URL}
  principal: gateway
  password: ${env:DIFFUSION_PASSWORD}

kafka:
  bootstrapServers: ${env:KAFKA}
  configuration:
    schema.registry.url: ${env:REGISTRY}

services:
  - serviceName: orders
    description: JSON orders become Avro. One of the samples does not fit, and becomes a dead letter.
    from:
      diffusion:
        selector: "?orders//"
    payloadConverters:
      - name: $JSON_to_Avro
        parameters:
          schemaFilePath: order.avsc
    to:
      kafka:
        topic: diffusion.${topic}
        key: ${value.orderId}

  - serviceName: prices
    description: Every price goes to one Kafka topic, keyed by its currency pair.
    from:
      diffusion:
        selector: "?prices/"
        valueType: DOUBLE
    to:
      kafka:
        topic: prices
        key: <path(1)>
