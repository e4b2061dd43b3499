diffusion:
  url: ws://localhost:8080
kafka:
  bootstrapServers: localhost:9092
  configuration:
    lingr.ms: 5
services:
  - serviceName: trades
    from:
      diffusion:
        selecter: "?trades//"
    payloadConverters:
      - name: $JSON_to_Avro
        parameters:
          schemaFilePath: trade.avsc
    to:
      kafka:
        topic: trades.${partition}
        key: ${value.symbl}
