x-ends: &ends
  from: { stdin: { valueType: JSON } }
  to: { stdout: {} }
services:
  - { <<: *ends, serviceName: total, payloadConverters: [total] }
  - { <<: *ends, serviceName: judge, from: { stdin: { valueType: STRING } }, payloadConverters: [judge] }
  - { <<: *ends, serviceName: label, from: { stdin: { valueType: BYTES } }, payloadConverters: [label] }
  - <<: *ends
    serviceName: describe
    from: { stdin: { valueType: UUID } }
    payloadConverters:
      - name: describe
        parameters: { text: "\"{}\\", salt: "${env:SALT}", scale: 2, steps: [-128, 1], names: { a: true } }
  - <<: *ends
    serviceName: double
    payloadConverters:
      - { name: $JSON_to_Avro, parameters: { schemaFilePath: payment.avsc } }
      - double
      - $Avro_to_JSON
  - { <<: *ends, serviceName: split, payloadConverters: [$Split, $Split, $Object_to_Long] }
