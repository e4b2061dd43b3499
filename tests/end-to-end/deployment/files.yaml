services:
  - serviceName: inbox
    from: {file: {path: "${env:IN}", pattern: "*.csv", valueType: STRING}}
    payloadConverters:
      - $CSV_to_JSON
      - $Split
      - {name: $JSON_to_Avro, parameters: {schemaFilePath: order.avsc}}
      - $Avro_to_JSON
    to: {stdout: {}}
  - serviceName: sort
    from: {file: {path: in/, moveTo: done, valueType: JSON}}
    payloadConverters:
      - {name: $JSON_to_CSV_String, parameters: {headers: [kind, note]}}
    to: {file: {path: "out/${value.kind}.csv"}}
  - serviceName: toAvroFile
    from: {stdin: {valueType: JSON}}
    payloadConverters:
      - {name: $JSON_to_Avro, parameters: {schemaFilePath: order.avsc}}
    to: {file: {path: "${env:OUT}"}}
  - serviceName: fromAvroFile
    from: {file: {path: "${env:IN}", valueType: AVRO, schemaFilePath: order.avsc}}
    payloadConverters: [$Avro_to_JSON]
    to: {stdout: {}}
