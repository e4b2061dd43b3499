- name: each row succeeds or fails alone
  input:
    path: spring.csv
    file: ../samples/prices/spring.csv
  expect:
    - key: kettle
      headers: {file: spring.csv}
      value: {sku: kettle, price: 39.90, stock: 12}
    - key: mug
      value: {sku: mug, price: 4.50, stock: null}
  fails: price
