# Four services for each schema: to Avro and back, in each encoding of JSON.
x-json: &json {from: {stdin: {valueType: JSON}}, to: {stdout: {}}}
x-cbor: &cbor {from: {stdin: {valueType: JSON, encoding: CBOR}}, to: {stdout: {}}}
x-to-json: &to-json {from: {stdin: {valueType: BYTES}}, to: {stdout: {}}}
x-to-cbor: &to-cbor {from: {stdin: {valueType: BYTES}}, to: {stdout: {encoding: CBOR}}}
services:
  - {<<: *json, serviceName: flat-json-to-avro, payloadConverters: &to-flat [{name: $JSON_to_Avro, parameters: &flat {schemaFilePath: flat.avsc}}]}
  - {<<: *cbor, serviceName: flat-cbor-to-avro, payloadConverters: *to-flat}
  - {<<: *to-json, serviceName: flat-avro-to-json, payloadConverters: &from-flat [{name: $Avro_bytes_to_JSON, parameters: *flat}]}
  - {<<: *to-cbor, serviceName: flat-avro-to-cbor, payloadConverters: *from-flat}
  - {<<: *json, serviceName: nested-json-to-avro, payloadConverters: &to-nested [{name: $JSON_to_Avro, parameters: &nested {schemaFilePath: nested.avsc}}]}
  - {<<: *cbor, serviceName: nested-cbor-to-avro, payloadConverters: *to-nested}
  - {<<: *to-json, serviceName: nested-avro-to-json, payloadConverters: &from-nested [{name: $Avro_bytes_to_JSON, parameters: *nested}]}
  - {<<: *to-cbor, serviceName: nested-avro-to-cbor, payloadConverters: *from-nested}
  - {<<: *json, serviceName: wide-json-to-avro, payloadConverters: &to-wide [{name: $JSON_to_Avro, parameters: &wide {schemaFilePath: wide.avsc}}]}
  - {<<: *cbor, serviceName: wide-cbor-to-avro, payloadConverters: *to-wide}
  - {<<: *to-json, serviceName: wide-avro-to-json, payloadConverters: &from-wide [{name: $Avro_bytes_to_JSON, parameters: *wide}]}
  - {<<: *to-cbor, serviceName: wide-avro-to-cbor, payloadConverters: *from-wide}
  - {<<: *json, serviceName: trip-json-to-avro, payloadConverters: &to-trip [{name: $JSON_to_Avro, parameters: &trip {schemaFilePath: trip.avsc}}]}
  - {<<: *cbor, serviceName: trip-cbor-to-avro, payloadConverters: *to-trip}
  - {<<: *to-json, serviceName: trip-avro-to-json, payloadConverters: &from-trip [{name: $Avro_bytes_to_JSON, parameters: *trip}]}
  - {<<: *to-cbor, serviceName: trip-avro-to-cbor, payloadConverters: *from-trip}
  - {<<: *json, serviceName: change-json-to-avro, payloadConverters: &to-change [{name: $JSON_to_Avro, parameters: &change {schemaFilePath: change.avsc}}]}
  - {<<: *cbor, serviceName: change-cbor-to-avro, payloadConverters: *to-change}
  - {<<: *to-json, serviceName: change-avro-to-json, payloadConverters: &from-change [{name: $Avro_bytes_to_JSON, parameters: *change}]}
  - {<<: *to-cbor, serviceName: change-avro-to-cbor, payloadConverters: *from-change}
  - {<<: *json, serviceName: edit-json-to-avro, payloadConverters: &to-edit [{name: $JSON_to_Avro, parameters: &edit {schemaFilePath: edit.avsc}}]}
  - {<<: *cbor, serviceName: edit-cbor-to-avro, payloadConverters: *to-edit}
  - {<<: *to-json, serviceName: edit-avro-to-json, payloadConverters: &from-edit [{name: $Avro_bytes_to_JSON, parameters: *edit}]}
  - {<<: *to-cbor, serviceName: edit-avro-to-cbor, payloadConverters: *from-edit}
