- name: a shipment is posted to its own URL
  service: shipments
  env: {ORDER_DESK_TOKEN: t}
  input:
    value: {id: S/2, parcels: 1}
  expect:
    url: https://order-desk.example/shipments/S%2F2
    headers: {Authorization: Bearer t}
    value: {id: S/2, parcels: 1, carrier: null}

- name: a record must be what its header says
  service: events
  input:
    headers: {Content-Type: application/json}
    value: "<receipt>"
  fails: the source
