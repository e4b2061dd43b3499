# yaml-language-server: $schema=.vscode/gateway.schema.json
id: "@NAME@"

services:
  - serviceName: orders
    description: Takes orders as JSON over HTTP, and keeps those of each path in an Avro file.
    from:
      http:
        listen: ${env:ORDERS_LISTEN}
        token: ${env:ORDERS_TOKEN}
        valueType: JSON
    payloadConverters:
      - name: $JSON_to_Avro
        parameters:
          schemaFilePath: order.avsc
    to:
      file:
        path: out/${topic}.avro
