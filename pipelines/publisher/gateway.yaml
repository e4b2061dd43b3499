# `GATEWAY_PIPELINES=pipelines/publisher cargo run -- dev` runs this on an embedded Kafka, fed from samples/.
id: publisher

kafka:
  bootstrapServers: ${env:KAFKA}

services:
  - serviceName: publisher
    description: Each <Messages> document that is posted goes to Kafka, and comes back once Kafka has it.
    from:
      http:
        listen: 8080
        token: ${env:PUBLISHER_TOKEN}
        format: XML_MESSAGES
        messageDataType: STRING
    to:
      kafka:
        topic: shipments
