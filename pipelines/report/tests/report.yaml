- name: a formula stays text
  input:
    value: {orderId: A-3, customer: =1+1, total: 5.50}
  expect:
    value: |
      orderId,customer,total
      A-3,'=1+1,5.50
