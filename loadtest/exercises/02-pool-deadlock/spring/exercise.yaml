minutes: 10
code: src/main/java/shop/OrderEvents.java
rules: [selling, pool]
drill: {recover_within: 15s, only_pool: true}
must_hold:
  - cause: pool_deadlock
    text: Purchases that arrive together do not deadlock the pool
    hint: Look for a method that leaves its caller's transaction, with REQUIRES_NEW or NOT_SUPPORTED. A larger pool or a shorter wait does not mend that.
rules_after: [room, saved-first]
hints:
  - A transaction keeps its connection until it ends. Which call inside it needs a connection of its own?
  - OrderEvents writes in a new transaction. Its caller's transaction waits meanwhile, and keeps its connection.
  - In OrderEvents, use @Transactional with its default propagation. Or call events.placed after transaction.execute has returned.
