services:
  - serviceName: httpToKafka
    from: {http: {listen: "0", token: "${env:TOKEN}", valueType: JSON}}
    limits: {maxMessageBytes: 1000}
    to: {kafka: {topic: "web.${topic}"}}
  - serviceName: httpEnvelope
    from: {http: {listen: "${env:LISTEN}", valueType: STRING}}
    to: {stdout: {envelope: true}}
  - serviceName: httpCsv
    from: {http: {listen: "0", valueType: STRING}}
    payloadConverters:
      - $CSV_to_JSON
      - $Split
      - {name: $JSON_to_Avro, parameters: {schemaFilePath: order.avsc}}
    to: {file: {path: orders.jsonl, envelope: true}}
  - serviceName: httpAvro
    from: {http: {listen: "0", valueType: AVRO, schemaFilePath: order.avsc}}
    payloadConverters: [$Avro_to_JSON]
    to: {stdout: {}}
  - serviceName: httpMutual
    from: {http: {listen: "0", valueType: JSON, tls: {cert: "${env:CERT}", key: "${env:KEY}", ca: "${env:CA}"}}}
    to: {stdout: {}}
  - serviceName: httpRelay
    from: {http: {listen: "0", valueType: BYTES}}
    to: {http: {url: "${env:URL}/${topic}"}}

  - serviceName: httpPost
    from: {stdin: {valueType: JSON}}
    to:
      http:
        url: "${env:URL}/items/${value.id}?secret=${env:SECRET}"
        headers: {X-Id: "${value.id}"}
  - serviceName: httpPostCsv
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_CSV_String, parameters: {headers: [id]}}]
    to: {http: {url: "${env:URL}", tls: {ca: "${env:CA}"}}}
  - serviceName: httpPostTyped
    from: {stdin: {valueType: STRING}}
    to: {http: {url: "${env:URL}", headers: {content-type: text/x-note}}}
  - serviceName: httpPostEnvelope
    from: {stdin: {valueType: LONG}}
    to: {http: {url: "${env:URL}", envelope: true}}
  - serviceName: httpPostMutual
    from: {stdin: {valueType: JSON}}
    to: {http: {url: "${env:URL}", tls: {cert: "${env:CERT}", key: "${env:KEY}", ca: "${env:CA}"}}}
