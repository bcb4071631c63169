# Needs resilience4j-spring-boot4.
spring:
  jpa:
    open-in-view: false # Otherwise a request that has read keeps its connection until its stream ends.
  mvc:
    async:
      request-timeout: 2m # Covers the whole answer, so set it above the longest.
resilience4j:
  bulkhead:
    instances:
      streams:
        max-concurrent-calls: 40 # This replica's share of what the model can stream at once.
        max-wait-duration: 0
