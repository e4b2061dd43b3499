diffusion:
  url: ${env:DIFFUSION_URL}
  principal: ${env:DIFFUSION_PRINCIPAL}
  password: ${env:DIFFUSION_PASSWORD}
kafka:
  bootstrapServers: ${env:KAFKA}
  configuration:
    schema.registry.url: ${env:REGISTRY}
services:
  - serviceName: orders
    from:
      diffusion:
        selector: "?orders//"
    payloadConverters:
      - name: $JSON_to_Avro
        parameters:
          schemaFilePath: order.avsc
    to:
      kafka:
        topic: orders
