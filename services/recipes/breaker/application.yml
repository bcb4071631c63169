# Needs resilience4j-spring-boot4 and spring-boot-starter-aspectj.
spring:
  http:
    clients:
      connect-timeout: 1s
      read-timeout: 1s
      imperative:
        factory: jdk # Apache's client would send a charge again after a 429 or 503.
resilience4j:
  circuitbreaker:
    instances:
      payment:
        # Opens when half of the last 20 calls failed. A TIME_BASED window never opens in traffic
        # that is too thin to put minimum-number-of-calls into it.
        sliding-window-type: COUNT_BASED
        sliding-window-size: 20 # In heavy traffic, raise it to a few seconds' calls, or a brief fault opens it.
        minimum-number-of-calls: 10
        failure-rate-threshold: 50
        wait-duration-in-open-state: 5s
        permitted-number-of-calls-in-half-open-state: 1
        max-wait-duration-in-half-open-state: 5s # Or a trial call that throws an Error keeps all others out for good.
        ignore-exceptions:
          - io.github.resilience4j.bulkhead.BulkheadFullException
          - org.springframework.web.client.HttpClientErrorException
