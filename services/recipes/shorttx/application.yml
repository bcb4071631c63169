spring:
  jpa:
    open-in-view: false # Otherwise a request keeps its connection between the two transactions.
  transaction:
    default-timeout: 5s
