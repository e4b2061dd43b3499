services:
  - serviceName: dormant
    state: PAUSED
    from: {stdin: {valueType: LONG}}
    to: {stdout: {}}
  - serviceName: copy
    from: {kafka: {topics: in, valueType: STRING}}
    payloadConverters: [withoutSkips, $Object_to_Long]
    to: {kafka: {topic: out}}
