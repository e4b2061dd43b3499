services:
  - serviceName: listenCopy
    from: {kafka: {topics: "${env:TOPICS}", consumerGroup: copy}}
    to: {kafka: {topic: copied}}

  # A registry that is down blocks the sinks of these two.
  - serviceName: listenRelay
    from:
      kafka:
        topics: in
        consumerGroup: relay
        valueType: JSON
        configuration:
          session.timeout.ms: 4000
          heartbeat.interval.ms: 200
          max.poll.interval.ms: 4000
          partition.assignment.strategy: ${env:ASSIGNOR}
    payloadConverters:
      - name: $JSON_to_Avro
        parameters: {schemaFilePath: bytes.avsc}
    to:
      kafka:
        topic: relayed
        onNull: SKIP
        configuration: {schema.registry.url: "${env:REGISTRY}", compression.type: zstd}

  - serviceName: listenHasty
    from: {kafka: {topics: in, consumerGroup: hasty, valueType: JSON, synchronous: false}}
    payloadConverters:
      - name: $JSON_to_Avro
        parameters: {schemaFilePath: bytes.avsc}
    to: {kafka: {topic: relayed, configuration: {schema.registry.url: "${env:REGISTRY}"}}}

  - serviceName: listenLatest
    from:
      kafka:
        topics: in
        consumerGroup: latest
        startFrom: LATEST
        valueType: STRING
        configuration: {session.timeout.ms: 2000, heartbeat.interval.ms: 200}
    to: {stdout: {}}

  - serviceName: listenPattern
    from:
      kafka:
        topics: 'orders-\d{1,3}'
        topicIsPattern: true
        valueType: STRING
        configuration: {session.timeout.ms: 2000, heartbeat.interval.ms: 200}
    to: {stdout: {}}

  - serviceName: listenFixed
    from: {kafka: {topics: in, contentType: XML}}
    payloadConverters: [$XML_to_JSON]
    to: {kafka: {topic: fixed}}

  - serviceName: listenHeader
    from: {kafka: {topics: in, keyType: STRING, contentType: {header: Content-Type}}}
    to: {stdout: {envelope: true}}

  - serviceName: listenFunction
    from: {kafka: {topics: in, contentType: {function: byEventType}}}
    to: {stdout: {envelope: true}}

  - serviceName: listenHttp
    from: {kafka: {topics: "${env:TOPICS}", topicIsPattern: true, keyType: STRING}}
    to: {http: {url: "${env:URL}/${topic}/${key}"}}

  - serviceName: listenEvolve
    from:
      kafka:
        topics: in
        valueType: AVRO
        schemaFilePath: listener-trade.avsc
        configuration: {schema.registry.url: "${env:REGISTRY}"}
    payloadConverters: [$Avro_to_JSON]
    to: {stdout: {}}

  - serviceName: listenAnyAvro
    from: {kafka: {topics: in, valueType: AVRO, configuration: {schema.registry.url: "${env:REGISTRY}"}}}
    payloadConverters: [$Avro_to_JSON]
    to: {stdout: {}}

  - serviceName: listenMirror
    from:
      kafka:
        topics: in
        keyType: AVRO
        valueType: AVRO
        configuration: {schema.registry.url: "${env:REGISTRY}"}
    to: {kafka: {topic: mirrored, configuration: {schema.registry.url: "${env:SINK_REGISTRY}"}}}

  - serviceName: listenSubjects
    from: {kafka: {topics: in, valueType: JSON}}
    payloadConverters:
      - name: $JSON_to_Avro
        parameters: {schemaFilePath: listener-trade.avsc}
    to:
      kafka:
        topic: d.${topic}
        configuration:
          schema.registry.url: ${env:REGISTRY}
          value.subject.name.strategy: ${env:STRATEGY}
          auto.register.schemas: ${env:REGISTER}
          use.latest.version: ${env:LATEST}
          use.schema.id: ${env:SCHEMA_ID}
