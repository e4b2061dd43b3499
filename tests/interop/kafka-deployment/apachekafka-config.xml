<?xml version="1.0" encoding="UTF-8"?>
<ApacheKafkaConfiguration>
  <Cluster id="main" server="${env:SERVER}">
    <Client id="publisher"/>
    <SslConfiguration privateKeyPassword="${env:KEY_PASSWORD}">
      <KeyStore path="client.jks" password="${env:STORE_PASSWORD}"/>
      <TrustStore path="trust.jks" password="${env:STORE_PASSWORD}"/>
    </SslConfiguration>
  </Cluster>
</ApacheKafkaConfiguration>
