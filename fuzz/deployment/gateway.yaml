# `targets/avro_generated.rs` knows these by their order.
services:
  - serviceName: from-text
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: rich.avsc}}]
    to: {stdout: {}}
  - serviceName: from-cbor
    from: {stdin: {valueType: JSON, encoding: CBOR}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: rich.avsc}}]
    to: {stdout: {}}
  - serviceName: to-text
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: rich.avsc}}]
    to: {stdout: {}}
  - serviceName: to-cbor
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: rich.avsc}}]
    to: {stdout: {encoding: CBOR}}
