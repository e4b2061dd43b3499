# A filter for a shell or a nightly job: ./gateway <orders.jsonl >report.csv
id: report

services:
  - serviceName: report
    description: Makes a spreadsheet of JSON orders, with just three of their fields.
    from:
      stdin:
        valueType: JSON
    payloadConverters:
      - name: $JSON_to_CSV_String
        parameters:
          headers: [orderId, customer, total]
          ignoreUnknownJsonFields: true
    to:
      stdout:
