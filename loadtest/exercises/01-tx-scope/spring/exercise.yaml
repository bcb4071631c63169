minutes: 15
code: src/main/java/shop/Checkout.java
rules: [selling, pool]
drill: {buy_rate: 25, last_rate: 10, limit_within: 25, timeout_within: 3s, recover_within: 15s, skip_errors: true}
must_hold:
  - cause: call_in_transaction
    text: No transaction is open while payment is called
    hint: Look for @Transactional on the method that calls payment, and on each of its callers.
  - cause: connection_held
    text: No connection is held while payment is called
    hint: Short transactions are not enough while spring.jpa.open-in-view is on, as it is by default.
rules_after: [room, saved-first]
hints:
  - The connection is held for as long as the @Transactional method runs. Which line in it is slow, and does not need the database?
  - Save the order and its event in one transaction. Charge while none is open, and then save the answer. By default, Spring also keeps the connection until the request ends.
  - |
    Take @Transactional off buy, and inject a TransactionTemplate. Save the order and its event inside transaction.execute.
    After the charge, return orders.save(order). In application.yml, set spring.jpa.open-in-view to false.
