services:
  - serviceName: dormant
    state: PAUSED
    from: {stdin: {valueType: LONG}}
    to: {stdout: {}}
  - serviceName: copy
    from: {kafka: {topics: in, valueType: STRING}}
    payloadConverters: [withoutSkips, $Object_to_Long]
    to: {kafka: {topic: out}}
  - serviceName: picky
    from: {stdin: {valueType: STRING}}
    payloadConverters:
      - {name: allBut, parameters: {refused: "${env:REFUSED}"}}
    to: {http: {url: "${env:URL}"}}
  - serviceName: pickyRows
    from: {stdin: {valueType: STRING}}
    payloadConverters:
      - $CSV_to_JSON
      - $Split
      - $JSON_to_String
      - {name: allBut, parameters: {refused: "${env:REFUSED}"}}
    to: {stdout: {}}
  - serviceName: pickyTopics
    from: {diffusion: {selector: "?words//", valueType: STRING}}
    payloadConverters:
      - {name: allBut, parameters: {refused: "${env:REFUSED}"}}
    to: {diffusion: {topic: "copy/<path(1)>"}}
  - serviceName: pickyRecords
    from: {kafka: {topics: in, valueType: STRING}}
    payloadConverters:
      - {name: allBut, parameters: {refused: "${env:REFUSED}"}}
    to: {stdout: {envelope: true}}
    deadLetterTopic: letters
  - serviceName: pickyDocuments
    from: {file: {path: in.xml, format: XML_MESSAGES}}
    payloadConverters:
      - {name: allBut, parameters: {refused: "${env:REFUSED}"}}
    to: {stdout: {}}
