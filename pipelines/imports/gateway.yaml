# Suppliers drop price lists into a folder, and each row becomes an Avro record.
id: imports

kafka:
  bootstrapServers: ${env:KAFKA}
  configuration:
    schema.registry.url: ${env:REGISTRY}

services:
  - serviceName: prices
    from:
      file:
        path: inbox/
        pattern: "*.csv"
        moveTo: done
        valueType: STRING
    payloadConverters:
      - $CSV_to_JSON
      - $Split
      - name: $JSON_to_Avro
        parameters:
          schemaFilePath: price.avsc
    to:
      kafka:
        topic: prices
        key: ${value.sku}
        headers:
          file: ${topic}
