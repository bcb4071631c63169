minutes: 20
code: src/main/java/shop/Checkout.java
rules: [selling, room, pool]
drill: {buy_rate: 50, last_rate: 10, limit_within: 40, timeout_within: 3s, recover_within: 15s, skip_errors: true}
must_hold:
  - cause: no_limit
    text: The calls to payment have a limit
    hint: More threads, or virtual ones, only let more calls wait. All purchases must share one set of 40 permits.
  - cause: no_timeout
    text: A call that hangs is given up within 3 s
    hint: A hung call keeps its permit. Set spring.http.clients.read-timeout.
  - cause: unbounded_queue
    text: A purchase does not wait long for a permit
    hint: Semaphore.acquire waits without end, and so does @ConcurrencyLimit unless its policy is REJECT.
  - cause: workers_exhausted
    text: Other requests are answered while payment hangs
    hint: A purchase that waits for payment, or for a permit, keeps a thread. Refuse it before the threads run out.
  - cause: call_in_transaction
    text: No transaction is open while payment is called
    hint: Keep the call between the two short transactions.
  - cause: connection_held
    text: No connection is held while payment is called
    hint: Keep spring.jpa.open-in-view set to false.
rules_after: [shedding, saved-first]
hints:
  - You need three things. They are a limit that all purchases share, a 503 for those that find it full, and a timeout on the call.
  - Put the limit on buy, and not on the payment client. If you refuse a purchase after its order is saved, the 503 tells the client that nothing was written.
  - |
    Put @Bulkhead(name = "payment") on buy. Under resilience4j.bulkhead.instances.payment, set max-concurrent-calls to 40.
    Set spring.http.clients.read-timeout to 2s. Answer BulkheadFullException with a 503, in a @RestControllerAdvice.
