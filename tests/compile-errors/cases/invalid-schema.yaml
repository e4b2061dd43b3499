services:
  - serviceName: trades
    from:
      stdin:
        valueType: JSON
    payloadConverters:
      - name: $JSON_to_Avro
        parameters:
          schemaFilePath: invalid.avsc
    to:
      stdout: {}
