services:
  - serviceName: trades
    from:
      stdin:
        valueType: JSON
    payloadConverters:
      - $JSON_to_Strng
    to:
      stdout: {}
