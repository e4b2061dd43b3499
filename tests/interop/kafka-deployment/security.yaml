# Each connection is written as a user of Java or X4 has it.
sharedConfigs:
  - sharedConfigName: trust-store
    kafka:
      bootstrapServers: $SERVER
      configuration:
        security.protocol: SSL
        ssl.truststore.location: $TRUST_STORE
        ssl.truststore.password: $STORE_PASSWORD
        ssl.cipher.suites: TLS_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384
  - sharedConfigName: any-host
    kafka:
      bootstrapServers: $SERVER
      configuration:
        security.protocol: SSL
        ssl.truststore.location: $TRUST_STORE
        ssl.endpoint.identification.algorithm:
  - sharedConfigName: system-trust
    kafka:
      bootstrapServers: $SERVER
      configuration: {security.protocol: SSL}
  - sharedConfigName: key-store
    kafka:
      bootstrapServers: $SERVER
      trustStorePath: $TRUST_STORE
      trustStorePassword: $STORE_PASSWORD
      keyStorePath: $KEY_STORE
      keystorePassword: $STORE_PASSWORD
      privateKeyPassword: $KEY_PASSWORD
  - sharedConfigName: pem-text
    kafka:
      bootstrapServers: $SERVER
      configuration:
        security.protocol: SSL
        ssl.truststore.type: PEM
        ssl.truststore.certificates: ${file:root.crt}
        ssl.keystore.type: PEM
        ssl.keystore.key: $KEY
        ssl.keystore.certificate.chain: ${file:client-chain.crt}
        ssl.key.password: $KEY_PASSWORD
  - sharedConfigName: pasted
    kafka:
      configuration:
        bootstrap.servers: $SERVER
        security.protocol: SASL_SSL
        sasl.mechanism: $MECHANISM
        sasl.jaas.config: >
          org.apache.kafka.common.security.scram.ScramLoginModule required
          username="${env:LOGIN}" password="${env:PASSWORD}";
        ssl.truststore.location: $TRUST_STORE
        ssl.truststore.password: $STORE_PASSWORD
        ssl.enabled.protocols: TLSv1.2,TLSv1.3
        client.dns.lookup: use_all_dns_ips
        session.timeout.ms: 45000
        acks: all
        buffer.memory: 33554432
        max.request.size: 1048576
        metadata.max.age.ms: 300000
        send.buffer.bytes: -1
        receive.buffer.bytes: 65536
        fetch.max.wait.ms: 100
        max.poll.records: 500
        enable.auto.commit: false
        partitioner.class: org.apache.kafka.clients.producer.internals.DefaultPartitioner
        partition.assignment.strategy:
          - org.apache.kafka.clients.consumer.RangeAssignor
          - org.apache.kafka.clients.consumer.CooperativeStickyAssignor
        key.serializer: org.apache.kafka.common.serialization.StringSerializer
        value.deserializer: org.apache.kafka.common.serialization.StringDeserializer
  - sharedConfigName: whole-jaas
    kafka:
      bootstrapServers: $SERVER
      configuration:
        security.protocol: SASL_SSL
        sasl.mechanism: PLAIN
        sasl.jaas.config: $JAAS
        ssl.truststore.location: $TRUST_STORE
        ssl.truststore.password: $STORE_PASSWORD
  - sharedConfigName: x4
    kafka: {configFile: apachekafka-config.xml, clusterId: main, ClientId: publisher}
  - sharedConfigName: x4-login
    kafka: {configFile: apachekafka-config.xml, username: $LOGIN, password: $PASSWORD}
services:
  - serviceName: trust-store
    from: {kafka: {sharedConfigName: trust-store, topics: $FROM, valueType: STRING}}
    to: {kafka: {sharedConfigName: trust-store, topic: $TO}}
  - serviceName: any-host
    from: {kafka: {sharedConfigName: any-host, topics: $FROM, valueType: STRING}}
    to: {kafka: {sharedConfigName: any-host, topic: $TO}}
  - serviceName: system-trust
    from: {kafka: {sharedConfigName: system-trust, topics: $FROM, valueType: STRING}}
    to: {kafka: {sharedConfigName: system-trust, topic: $TO}}
  - serviceName: key-store
    from: {kafka: {sharedConfigName: key-store, topics: $FROM, valueType: STRING}}
    to: {kafka: {sharedConfigName: key-store, topic: $TO}}
  - serviceName: pem-text
    from: {kafka: {sharedConfigName: pem-text, topics: $FROM, valueType: STRING}}
    to: {kafka: {sharedConfigName: pem-text, topic: $TO}}
  - serviceName: pasted
    from: {kafka: {sharedConfigName: pasted, topics: $FROM, valueType: STRING}}
    to: {kafka: {sharedConfigName: pasted, topic: $TO}}
  - serviceName: whole-jaas
    from: {kafka: {sharedConfigName: whole-jaas, topics: $FROM, valueType: STRING}}
    to: {kafka: {sharedConfigName: whole-jaas, topic: $TO}}
  - serviceName: x4
    from: {kafka: {sharedConfigName: x4, topics: $FROM, valueType: STRING}}
    to: {kafka: {sharedConfigName: x4, topic: $TO}}
  - serviceName: x4-login
    from: {kafka: {sharedConfigName: x4-login, topics: $FROM, valueType: STRING}}
    to: {kafka: {sharedConfigName: x4-login, topic: $TO}}
  - serviceName: into-trust-store
    from: {kafka: {topics: $FROM, valueType: STRING}}
    to: {kafka: {sharedConfigName: trust-store, topic: $TO}}
  - serviceName: into-pasted
    from: {kafka: {topics: $FROM, valueType: STRING}}
    to: {kafka: {sharedConfigName: pasted, topic: $TO}}
  - serviceName: registry
    from: {stdin: {valueType: JSON}}
    payloadConverters:
      - {name: $JSON_to_Avro, parameters: {schemaFilePath: count.avsc}}
    to:
      kafka:
        topic: $TO
        configuration:
          schema.registry.url: $SERVER
          schema.registry.ssl.truststore.location: $TRUST_STORE
          schema.registry.ssl.truststore.password: $STORE_PASSWORD
          schema.registry.ssl.keystore.location: $KEY_STORE
          schema.registry.ssl.keystore.password: $STORE_PASSWORD
          schema.registry.ssl.key.password: $KEY_PASSWORD
