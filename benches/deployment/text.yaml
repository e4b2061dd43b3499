x-text: &text {from: {stdin: {valueType: STRING}}, to: {stdout: {}}}
x-json: &json {from: {stdin: {valueType: JSON}}, to: {stdout: {}}}
services:
  - {<<: *text, serviceName: csv-to-json, payloadConverters: [$CSV_to_JSON]}
  - <<: *text
    serviceName: csv-rows-to-avro
    payloadConverters: [$CSV_to_JSON, $Split, {name: $JSON_to_Avro, parameters: {schemaFilePath: flat.avsc}}]
  - <<: *json
    serviceName: json-to-csv
    payloadConverters:
      - {name: $JSON_to_CSV_String, parameters: {headers: [symbol, venue, sequence, timestamp, bid, ask, size, halted]}}
  - {<<: *text, serviceName: xml-to-json, payloadConverters: [{name: $XML_to_JSON, parameters: {arrays: [tick]}}]}
  - {<<: *json, serviceName: cbor-to-string, from: {stdin: {valueType: JSON, encoding: CBOR}}, payloadConverters: [$JSON_to_String]}
  - {<<: *text, serviceName: string-to-cbor, payloadConverters: [$Object_to_JSON], to: {stdout: {encoding: CBOR}}}
  - {<<: *json, serviceName: split, payloadConverters: [$Split]}
  - {<<: *json, serviceName: custom, payloadConverters: [same]}
  - {<<: *text, serviceName: string-to-double, payloadConverters: [$Object_to_Double, $Object_to_String]}
  - {<<: *text, serviceName: string-to-long, payloadConverters: [$Object_to_Long, $Object_to_String]}
