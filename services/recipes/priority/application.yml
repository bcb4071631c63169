# Needs resilience4j-spring-boot4.
spring:
  threads:
    virtual:
      enabled: true # Otherwise the requests that wait here take all of Tomcat's threads.
resilience4j:
  bulkhead:
    instances:
      all:
        max-concurrent-calls: 20
        max-wait-duration: 250ms
      low:
        max-concurrent-calls: 15 # The other 5 are reserved.
        max-wait-duration: 50ms # Each bulkhead has its own wait, so browsing can wait for both.
