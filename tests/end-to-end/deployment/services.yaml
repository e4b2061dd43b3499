diffusion:
  url: ${env:DIFFUSION_URL}
  principal: gateway
  password: ${env:DIFFUSION_PASSWORD}
  reconnectIntervalMs: 100
kafka:
  bootstrapServers: ${env:KAFKA}
  configuration:
    reconnect.backoff.max.ms: 200
services:
  - serviceName: orders
    from: {diffusion: {selector: "?orders//"}}
    payloadConverters:
      - name: $JSON_to_Avro
        parameters: {schemaFilePath: order.avsc}
    to:
      kafka:
        topic: orders
        configuration:
          schema.registry.url: ${env:REGISTRY}

  - serviceName: secureRegistry
    from: {diffusion: {selector: "?orders//"}}
    payloadConverters:
      - name: $JSON_to_Avro
        parameters: {schemaFilePath: order.avsc}
    to:
      kafka:
        topic: d.${topic}
        configuration:
          schema.registry.url: ${env:REGISTRY}
          basic.auth.credentials.source: USER_INFO
          basic.auth.user.info: ${file:registry-login}
          schema.registry.ssl.ca.location: ${env:REGISTRY_CA}

  - serviceName: templates
    from: {diffusion: {selector: "?orders//"}}
    payloadConverters:
      - name: $JSON_to_Avro
        parameters: {schemaFilePath: order.avsc}
    to:
      kafka:
        topic: by.<path(1,1)>
        key: ${value.id}
        keyType: LONG
        headers:
          path: ${topic}
          site: ${env:SITE}
        configuration:
          schema.registry.url: ${env:REGISTRY}

  - serviceName: avroBytes
    from: {diffusion: {selector: "?blobs//"}}
    payloadConverters:
      - name: $JSON_to_Avro
        parameters: {schemaFilePath: bytes.avsc}
    to:
      kafka:
        topic: blobs
        configuration:
          schema.registry.url: ${env:REGISTRY}

  - serviceName: dynamic
    from: {diffusion: {selector: "?data//"}}
    to:
      kafka:
        topic: data

  - serviceName: withoutNulls
    from: {diffusion: {selector: "?data//"}}
    to:
      kafka:
        topic: present
        onNull: SKIP

  - serviceName: smallQueue
    from: {diffusion: {selector: "?data//"}}
    to:
      kafka:
        topic: data
        configuration:
          queue.buffering.max.messages: 3
          message.max.bytes: 1000

  - serviceName: skipping
    from: {diffusion: {selector: "?numbers//"}}
    onError: SKIP
    to:
      kafka:
        topic: skipping
        valueType: LONG

  - serviceName: stopping
    from: {diffusion: {selector: "?numbers//"}}
    onError: STOP
    to:
      kafka:
        topic: stopping
        valueType: LONG

  - serviceName: asBytes
    from: {diffusion: {selector: "?BYTES//"}}
    to:
      kafka:
        topic: BYTES
        valueType: BYTES

  - serviceName: asString
    from: {diffusion: {selector: "?STRING//"}}
    to:
      kafka:
        topic: STRING
        valueType: STRING

  - serviceName: asShort
    from: {diffusion: {selector: "?SHORT//"}}
    to:
      kafka:
        topic: SHORT
        valueType: SHORT

  - serviceName: asInteger
    from: {diffusion: {selector: "?INTEGER//"}}
    to:
      kafka:
        topic: INTEGER
        valueType: INTEGER

  - serviceName: asLong
    from: {diffusion: {selector: "?LONG//"}}
    to:
      kafka:
        topic: LONG
        valueType: LONG

  - serviceName: asFloat
    from: {diffusion: {selector: "?FLOAT//"}}
    to:
      kafka:
        topic: FLOAT
        valueType: FLOAT

  - serviceName: asDouble
    from: {diffusion: {selector: "?DOUBLE//"}}
    to:
      kafka:
        topic: DOUBLE
        valueType: DOUBLE

  - serviceName: asUuid
    from: {diffusion: {selector: "?UUID//"}}
    to:
      kafka:
        topic: UUID
        valueType: UUID

  - serviceName: asJson
    from: {diffusion: {selector: "?JSON//"}}
    to:
      kafka:
        topic: JSON
        valueType: JSON

  - serviceName: lines
    from: {stdin: {valueType: JSON}}
    limits: {maxMessageBytes: 100}
    payloadConverters: [$JSON_to_String]
    to: {stdout: {}}

  - serviceName: deep
    from: {diffusion: {selector: "?deep//"}}
    limits: {maxDepth: 4096}
    payloadConverters:
      - name: $JSON_to_Avro
        parameters: {schemaFilePath: node.avsc}
    to: {stdout: {}}

  - serviceName: lingering
    from: {diffusion: {selector: "?data//"}}
    to:
      kafka:
        topic: data
        configuration:
          linger.ms: 200

  - serviceName: watch
    from: {diffusion: {selector: "?data//"}}
    payloadConverters: [$Object_to_String]
    to: {stdout: {}}

  - serviceName: tickers
    from: {diffusion: {selector: "?TT.*"}}
    to:
      kafka:
        topic: ${topic}

  - serviceName: linesToKafka
    from: {stdin: {valueType: STRING}}
    to:
      kafka:
        topic: lines
        key: k
