# Needs resilience4j-spring-boot4, spring-boot-starter-aspectj and httpclient5.
# Put @Retry(name = "shipping") on the method that makes the call, and call it from another bean.
spring:
  http:
    clients:
      connect-timeout: 1s
      read-timeout: 1s # For each attempt.
resilience4j:
  retry:
    instances:
      shipping: # Set no retry-exceptions: those are retried even when the budget is spent.
        max-attempts: 3
        wait-duration: 25ms # Without it, the next four lines do nothing.
        enable-exponential-backoff: true
        exponential-backoff-multiplier: 2
        enable-randomized-wait: true
        randomized-wait-factor: 0.5
  ratelimiter:
    instances:
      shipping-retries:
        limit-for-period: 10 # A tenth of the usual calls a second. A failed last attempt also uses one.
        limit-refresh-period: 1s
        timeout-duration: 0
