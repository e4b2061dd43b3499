- name: an order is keyed by its id
  service: orders
  input:
    topic: orders/eu
    value: {orderId: A-1, status: NEW, items: []}
  expect:
    topic: diffusion.orders.eu
    key: A-1
    value: {orderId: A-1, status: NEW, items: [], currency: EUR, note: null}

- name: a null price is a tombstone
  service: prices
  input: {topic: prices/EURUSD, value: null}
  expect: {topic: prices, key: EURUSD, value: null}
