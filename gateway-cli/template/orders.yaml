- name: an order gets the default currency
  service: orders
  input:
    topic: eu
    value: {orderId: A-1, quantity: 2}
  expect:
    path: out/eu.avro
    value: {orderId: A-1, quantity: 2, currency: EUR}

- name: a quantity must be a number
  service: orders
  input:
    value: {orderId: A-2, quantity: some}
  fails: quantity
