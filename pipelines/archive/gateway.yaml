# Keeps every real payment, without its card's number, in a file for each partition.
id: archive

kafka:
  bootstrapServers: ${env:KAFKA}

services:
  - serviceName: payments
    from:
      kafka:
        topics: payments
        valueType: JSON
    payloadConverters:
      - withoutCard
    to:
      file:
        path: archive/${topic}-${partition}.jsonl
        envelope: true
