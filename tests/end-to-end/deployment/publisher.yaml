services:
  - serviceName: publish
    from: {stdin: {format: XML_MESSAGES}}
    to: {kafka: {topic: published}}
  - serviceName: publishNoKeys
    from: {stdin: {format: XML_MESSAGES, keyDataType: NONE}}
    to: {kafka: {topic: published}}
  - serviceName: publishConverted
    from: {stdin: {format: XML_MESSAGES}}
    payloadConverters: [$Object_to_JSON]
    to: {stdout: {}}
  - serviceName: publishOverHttp
    from: {http: {listen: "0", format: XML_MESSAGES, messageDataType: LONG}}
    to: {kafka: {topic: published}}
  - serviceName: publishFolder
    from: {file: {path: in/, moveTo: done, format: XML_MESSAGES, messageDataType: LONG}}
    to: {stdout: {}}
  - serviceName: publishBYTES
    from: {stdin: {format: XML_MESSAGES, messageDataType: BYTES, keyDataType: BYTES}}
    to: {kafka: {topic: published}}
  - serviceName: publishBYTEARRAY
    from: {stdin: {format: XML_MESSAGES, messageDataType: BYTEARRAY, keyDataType: BYTEARRAY}}
    to: {kafka: {topic: published}}
  - serviceName: publishDOUBLE
    from: {stdin: {format: XML_MESSAGES, messageDataType: DOUBLE, keyDataType: DOUBLE}}
    to: {kafka: {topic: published}}
  - serviceName: publishFLOAT
    from: {stdin: {format: XML_MESSAGES, messageDataType: FLOAT, keyDataType: FLOAT}}
    to: {kafka: {topic: published}}
  - serviceName: publishINTEGER
    from: {stdin: {format: XML_MESSAGES, messageDataType: INTEGER, keyDataType: INTEGER}}
    to: {kafka: {topic: published}}
  - serviceName: publishLONG
    from: {stdin: {format: XML_MESSAGES, messageDataType: LONG, keyDataType: LONG}}
    to: {kafka: {topic: published}}
  - serviceName: publishSHORT
    from: {stdin: {format: XML_MESSAGES, messageDataType: SHORT, keyDataType: SHORT}}
    to: {kafka: {topic: published}}
  - serviceName: publishSTRING
    from: {stdin: {format: XML_MESSAGES, messageDataType: STRING, keyDataType: STRING}}
    to: {kafka: {topic: published}}
  - serviceName: publishUUID
    from: {stdin: {format: XML_MESSAGES, messageDataType: UUID, keyDataType: UUID}}
    to: {kafka: {topic: published}}
