# A service's name is its schema, any option, and the way in which it converts.
services:
  - serviceName: everything-from-text
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: everything.avsc}}]
    to: {stdout: {}}
  - serviceName: everything-to-text
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: everything.avsc}}]
    to: {stdout: {}}
  - serviceName: everything-from-cbor
    from: {stdin: {valueType: JSON, encoding: CBOR}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: everything.avsc}}]
    to: {stdout: {}}
  - serviceName: everything-to-cbor
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: everything.avsc}}]
    to: {stdout: {encoding: CBOR}}
  - serviceName: logical-from-text
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: logical.avsc}}]
    to: {stdout: {}}
  - serviceName: logical-to-text
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: logical.avsc}}]
    to: {stdout: {}}
  - serviceName: logical-from-cbor
    from: {stdin: {valueType: JSON, encoding: CBOR}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: logical.avsc}}]
    to: {stdout: {}}
  - serviceName: logical-to-cbor
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: logical.avsc}}]
    to: {stdout: {encoding: CBOR}}
  - serviceName: order-from-text
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: order.avsc}}]
    to: {stdout: {}}
  - serviceName: order-to-text
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: order.avsc}}]
    to: {stdout: {}}
  - serviceName: unions-from-text
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: unions.avsc}}]
    to: {stdout: {}}
  - serviceName: unions-to-text
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: unions.avsc}}]
    to: {stdout: {}}
  - serviceName: tree-from-text
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: tree.avsc}}]
    to: {stdout: {}}
  - serviceName: tree-to-text
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: tree.avsc}}]
    to: {stdout: {}}
  - serviceName: order-from-cbor
    from: {stdin: {valueType: JSON, encoding: CBOR}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: order.avsc}}]
    to: {stdout: {}}
  - serviceName: orders-from-text
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: orders.avsc}}]
    to: {stdout: {}}
  - serviceName: nulls-to-text
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: nulls.avsc}}]
    to: {stdout: {}}
  - serviceName: order-lenient-from-text
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: order.avsc, ignoreUnknownJsonFields: true}}]
    to: {stdout: {}}
  - serviceName: unions-lenient-from-text
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: unions.avsc, ignoreUnknownJsonFields: true}}]
    to: {stdout: {}}
  - serviceName: unions-wrapped-from-text
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: unions.avsc, unions: WRAPPED}}]
    to: {stdout: {}}
  - serviceName: unions-wrapped-to-text
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: unions.avsc, unions: WRAPPED}}]
    to: {stdout: {}}
  - serviceName: tree-wrapped-from-text
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: tree.avsc, unions: WRAPPED}}]
    to: {stdout: {}}
  - serviceName: tree-wrapped-to-text
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: tree.avsc, unions: WRAPPED}}]
    to: {stdout: {}}
  - serviceName: logical-iso-from-text
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: logical.avsc, bytes: BASE64}}]
    to: {stdout: {}}
  - serviceName: logical-iso-to-text
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: logical.avsc, bytes: BASE64, logicalTypes: ISO}}]
    to: {stdout: {}}
  - serviceName: wide-from-text
    from: {stdin: {valueType: JSON}}
    payloadConverters: [{name: $JSON_to_Avro, parameters: {schemaFilePath: wide.avsc}}]
    to: {stdout: {}}
  - serviceName: wide-to-text
    from: {stdin: {valueType: BYTES}}
    payloadConverters: [{name: $Avro_bytes_to_JSON, parameters: {schemaFilePath: wide.avsc}}]
    to: {stdout: {}}
