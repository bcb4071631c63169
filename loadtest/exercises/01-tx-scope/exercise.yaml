minutes: 10
code: services/order/exercises/txscope/checkout.go
rules: [checkout]
hints:
  - The connection is held while the function that you pass to Tx runs. Which line in that function is slow, and does not need the database?
  - End the transaction after Reserve. Charge while no transaction is open. Then store the answer in a second transaction.
  - |
    After Tx returns: if err != nil || !fresh, return order and settle.IgnoreUnknownCommit(err).
    Otherwise call permit.Charge, and return settle.Record(ctx, c.db, order, status) and nil.
