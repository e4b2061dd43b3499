kafka:
  bootstrapServers: ${env:OPEN}
services:
  - serviceName: write-STRING
    from: {stdin: {format: XML_MESSAGES, messageDataType: STRING, keyDataType: STRING}}
    to: {kafka: {topic: $TO}}
  - serviceName: read-STRING
    from: {kafka: {topics: $FROM, keyType: STRING, valueType: STRING}}
    to: {stdout: {envelope: true}}
  - serviceName: write-SHORT
    from: {stdin: {format: XML_MESSAGES, messageDataType: SHORT, keyDataType: SHORT}}
    to: {kafka: {topic: $TO}}
  - serviceName: read-SHORT
    from: {kafka: {topics: $FROM, keyType: SHORT, valueType: SHORT}}
    to: {stdout: {envelope: true}}
  - serviceName: write-INTEGER
    from: {stdin: {format: XML_MESSAGES, messageDataType: INTEGER, keyDataType: INTEGER}}
    to: {kafka: {topic: $TO}}
  - serviceName: read-INTEGER
    from: {kafka: {topics: $FROM, keyType: INTEGER, valueType: INTEGER}}
    to: {stdout: {envelope: true}}
  - serviceName: write-LONG
    from: {stdin: {format: XML_MESSAGES, messageDataType: LONG, keyDataType: LONG}}
    to: {kafka: {topic: $TO}}
  - serviceName: read-LONG
    from: {kafka: {topics: $FROM, keyType: LONG, valueType: LONG}}
    to: {stdout: {envelope: true}}
  - serviceName: write-FLOAT
    from: {stdin: {format: XML_MESSAGES, messageDataType: FLOAT, keyDataType: FLOAT}}
    to: {kafka: {topic: $TO}}
  - serviceName: read-FLOAT
    from: {kafka: {topics: $FROM, keyType: FLOAT, valueType: FLOAT}}
    to: {stdout: {envelope: true}}
  - serviceName: write-DOUBLE
    from: {stdin: {format: XML_MESSAGES, messageDataType: DOUBLE, keyDataType: DOUBLE}}
    to: {kafka: {topic: $TO}}
  - serviceName: read-DOUBLE
    from: {kafka: {topics: $FROM, keyType: DOUBLE, valueType: DOUBLE}}
    to: {stdout: {envelope: true}}
  - serviceName: write-UUID
    from: {stdin: {format: XML_MESSAGES, messageDataType: UUID, keyDataType: UUID}}
    to: {kafka: {topic: $TO}}
  - serviceName: read-UUID
    from: {kafka: {topics: $FROM, keyType: UUID, valueType: UUID}}
    to: {stdout: {envelope: true}}
  - serviceName: write-BYTES
    from: {stdin: {format: XML_MESSAGES, messageDataType: BYTES, keyDataType: BYTES}}
    to: {kafka: {topic: $TO}}
  - serviceName: read-BYTES
    from: {kafka: {topics: $FROM, keyType: BYTES, valueType: BYTES}}
    to: {stdout: {envelope: true}}
  - serviceName: write-BYTEARRAY
    from: {stdin: {format: XML_MESSAGES, messageDataType: BYTEARRAY, keyDataType: BYTEARRAY}}
    to: {kafka: {topic: $TO}}
  - serviceName: read-BYTEARRAY
    from: {kafka: {topics: $FROM, keyType: BYTEARRAY, valueType: BYTEARRAY}}
    to: {stdout: {envelope: true}}
  - serviceName: publish
    from: {stdin: {format: XML_MESSAGES}}
    to: {kafka: {topic: $TO}}
  - serviceName: recompress
    from: {kafka: {topics: $FROM, valueType: STRING}}
    to: {kafka: {topic: $TO, configuration: {compression.type: $CODEC}}}
  - serviceName: restart
    from: {kafka: {topics: $FROM, valueType: STRING, consumerGroup: restarting}}
    to: {kafka: {topic: $TO}}
