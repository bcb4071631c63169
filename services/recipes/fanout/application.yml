# Needs resilience4j-spring-boot4 and spring-boot-starter-aspectj.
summary:
  timeout: 2s
resilience4j:
  bulkhead:
    instances:
      summary:
        max-concurrent-calls: 20 # What the narrowest dependency can serve at once.
        max-wait-duration: 75ms
