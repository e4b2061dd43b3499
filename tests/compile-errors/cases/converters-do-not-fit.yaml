services:
  - serviceName: trades
    from:
      stdin:
        valueType: JSON
    payloadConverters:
      - name: $JSON_to_Avro
        parameters:
          schemaFilePath: trade.avsc
      - $JSON_to_String
    to:
      stdout: {}
