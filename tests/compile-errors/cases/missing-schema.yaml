services:
  - serviceName: trades
    from:
      stdin:
        valueType: JSON
    payloadConverters:
      - name: $JSON_to_Avro
        parameters:
          schemaFilePath: trades.avsc
    to:
      stdout: {}
