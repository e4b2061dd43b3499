# Four services for each schema: to Avro and back, in each encoding of JSON.
services:
  - serviceName: flat-json-to-avro
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: flat.avsc}}]
    to: {stdout: {}}
  - serviceName: flat-avro-to-json
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: flat.avsc}}]
    to: {stdout: {}}
  - serviceName: flat-cbor-to-avro
    from: {stdin: {valueType: JSON, encoding: CBOR}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: flat.avsc}}]
    to: {stdout: {}}
  - serviceName: flat-avro-to-cbor
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: flat.avsc}}]
    to: {stdout: {encoding: CBOR}}
  - serviceName: nested-json-to-avro
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: nested.avsc}}]
    to: {stdout: {}}
  - serviceName: nested-avro-to-json
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: nested.avsc}}]
    to: {stdout: {}}
  - serviceName: nested-cbor-to-avro
    from: {stdin: {valueType: JSON, encoding: CBOR}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: nested.avsc}}]
    to: {stdout: {}}
  - serviceName: nested-avro-to-cbor
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: nested.avsc}}]
    to: {stdout: {encoding: CBOR}}
  - serviceName: wide-json-to-avro
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: wide.avsc}}]
    to: {stdout: {}}
  - serviceName: wide-avro-to-json
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: wide.avsc}}]
    to: {stdout: {}}
  - serviceName: wide-cbor-to-avro
    from: {stdin: {valueType: JSON, encoding: CBOR}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: wide.avsc}}]
    to: {stdout: {}}
  - serviceName: wide-avro-to-cbor
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: wide.avsc}}]
    to: {stdout: {encoding: CBOR}}
