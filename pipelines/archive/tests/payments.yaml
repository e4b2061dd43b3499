- name: the card is left out
  input:
    topic: payments
    partition: 3
    offset: 17
    key: "1"
    value: {id: 1, card: "4111111111111111"}
  expect:
    path: archive/payments-3.jsonl
    value:
      MSG: {id: 1}
      KEY: "1"
      HEADERS: {}
      TIMESTAMP: 0
      TOPIC: payments
      PARTITION: 3
      OFFSET: 17
      CONTENT_TYPE: application/json

- name: a rehearsal is filtered
  input:
    value: {id: 2, test: true}
  expect: []
