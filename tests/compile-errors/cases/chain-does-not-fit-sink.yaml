diffusion:
  url: ws://localhost:8080
kafka:
  bootstrapServers: localhost:9092
services:
  - serviceName: trades
    from:
      diffusion:
        selector: "?trades//"
    payloadConverters:
      - $JSON_to_String
    to:
      kafka:
        valueType: DOUBLE
